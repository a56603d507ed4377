//go:build unix

package terminal

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"cordon/internal/approval"
	"cordon/internal/dev/ptytest"
)

// write sends text a byte at a time, so that sequences and characters are cut.
func write(w io.WriteCloser, text string) {
	defer w.Close()
	for i := range len(text) {
		_, _ = io.WriteString(w, text[i:i+1])
	}
}

// TestNoTextReachesTheTerminalUnescaped tries each string that a caller can pass.
func TestNoTextReachesTheTerminalUnescaped(t *testing.T) {
	const (
		hostile = "<\x1b]0;t\a\u202e\u009b\xff\r>"
		shown   = `<\x1b]0;t\x07\u202e\u009b\xff\r>`
	)
	answer := func(w window, ask func() (int, error)) {
		done := start(ask)
		w.expectQuestion()
		w.person.Send(enter)
		_, _ = done()
	}
	for name, c := range map[string]struct {
		times int
		show  func(*testing.T, window)
	}{
		"streams": {5, func(_ *testing.T, w window) {
			write(w.Stdout(), hostile)
			write(w.Stderr(), hostile)
			write(w.Markdown(), "# "+hostile+"\n|"+hostile+"|\n|-|\n```\n"+hostile)
		}},
		"messages": {5, func(_ *testing.T, w window) {
			w.Note(hostile)
			w.Warn(hostile)
			w.Error(hostile)
			w.Activity(hostile, hostile)
		}},
		"spinner": {0, func(_ *testing.T, w window) {
			defer w.Spinner(hostile)()
			w.person.Expect(shown)
		}},
		"approval": {9, func(t *testing.T, w window) {
			answer(w, func() (int, error) {
				_, err := w.Approve(t.Context(), approval.Question{
					Skill: hostile, AskedBy: hostile, Action: hostile, Detail: []string{hostile}, Diff: hostile,
					Notes: []string{hostile}, Offer: []approval.Choice{approval.Always}, Rule: hostile,
				})
				return 0, err
			})
		}},
		"confirmation": {2, func(t *testing.T, w window) {
			answer(w, func() (int, error) {
				_, err := w.Confirm(t.Context(), hostile, hostile)
				return 0, err
			})
		}},
		"list": {2, func(t *testing.T, w window) {
			answer(w, func() (int, error) { return w.Pick(t.Context(), hostile, []string{hostile}) })
		}},
		"prompt": {1, func(t *testing.T, w window) {
			line := start(func() (string, error) {
				return w.ReadLine(t.Context(), hostile, func(string) (int, []Candidate) {
					return 0, []Candidate{{Text: hostile, Description: hostile}, {Text: "other"}}
				})
			})
			w.person.Expect(shown)
			if !w.stderr.plain() {
				w.person.Send(ptytest.Tab + ptytest.Tab)
				w.person.Expect("› " + shown)
			}
			w.person.Send(enter + enter)
			_, _ = line()
		}},
	} {
		for _, term := range []string{"xterm", "dumb"} {
			t.Run(name+"/"+term, func(t *testing.T) {
				w := newWindow(t, ptytest.Size{Cols: 200, Rows: 40}, "TERM="+term)
				c.show(t, w)
				if got := w.shown(); strings.Count(got, shown) < c.times {
					t.Errorf("want the text %d times:\n%s", c.times, got)
				}
				raw := w.person.Raw()
				for _, danger := range []string{"\x1b]", "\a", "\u202e", "\u009b", "\xff", `\xff` + "\r>"} {
					if strings.Contains(raw, danger) {
						t.Errorf("%q got through: %q", danger, raw)
					}
				}
				if term == "dumb" && strings.Contains(raw, "\x1b") {
					t.Errorf("a dumb terminal got an escape: %q", raw)
				}
			})
		}
	}
}

func TestReplyStreams(t *testing.T) {
	w := newWindow(t, ptytest.Size{Cols: 40, Rows: 6})
	reply := w.Markdown()
	_, _ = io.WriteString(reply, "- **bo")
	w.person.ExpectScreen("• **bo")
	w.person.ExpectScreen("the model is writing") // since the text has stopped
	_, _ = io.WriteString(reply, "ld** text")
	w.person.ExpectScreen("• bold text")
	w.Activity("file.read", "read "+strings.Repeat("long/", 20))
	// A draft that is taller than the window must not be left behind in the scrollback.
	write(reply, "|n|\n|-|\n"+strings.Repeat("|1|\n", 10)+"end")
	want := "• bold text\n* file.read read long/long/long/long/lo…\nn\n─\n" + strings.Repeat("1\n", 10) + "end"
	if got := w.shown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSpinnerShowsTheNewestWorkAndLeavesNothing(t *testing.T) {
	w := newWindow(t, ptytest.Size{})
	stopOuter, stopInner := w.Spinner("outer"), w.Spinner("inner")
	w.person.ExpectScreen("inner")
	stopInner()
	w.person.ExpectScreen("outer")
	write(w.Stdout(), "half a line")
	stopOuter()
	if got := w.shown(); got != "half a line" {
		t.Errorf("got %q", got)
	}
}

func TestNoColor(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[(\d+;)*([349]\d|10\d)[;m]`)
	for variable, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		w := newWindow(t, ptytest.Size{}, variable)
		w.Error("failed")
		write(w.Markdown(), "`code`")
		answer := w.approve(t.Context(), edit)
		w.person.Send(enter)
		_, _ = answer()
		w.shown()
		if colour.MatchString(w.person.Raw()) != want {
			t.Errorf("%s: %q", variable, w.person.Raw())
		}
	}
}

func TestOutputHeldBehindAQuestionIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		var written string
		release := s.hold()
		s.emit(maxHeld+1, func() { written += "a" })
		go s.emit(1, func() { written += "b" })
		synctest.Wait()
		if written != "" || len(s.held) != 1 {
			t.Errorf("%q written, %d writes held", written, len(s.held))
		}
		release()
		synctest.Wait()
		if written != "ab" {
			t.Errorf("%q written", written)
		}
	})
}
