//go:build unix

package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/term"

	"cordon/internal/approval"
	"cordon/internal/dev/ptytest"
)

// window is a Terminal on a pseudo-terminal, and the person's side of it.
type window struct {
	*Terminal
	person *ptytest.Session
}

// newWindow takes variables as NAME=value.
func newWindow(t *testing.T, size ptytest.Size, variables ...string) window {
	for _, variable := range append([]string{"TERM=xterm", "NO_COLOR="}, variables...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	person, device := ptytest.Open(t, size)
	w := window{New(Options{device, device, device}), person}
	t.Cleanup(w.Close)
	return w
}

// shown is the screen once all output so far has arrived.
func (w window) shown() string {
	w.Note("THE END")
	w.person.Expect("THE END\n")
	screen := w.person.Screen()
	return strings.TrimSuffix(screen[:strings.LastIndex(screen, "THE END")], "\n")
}

// start runs ask beside the test, and returns a function that waits for it.
func start[T any](ask func() (T, error)) func() (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = ask()
		done <- err
	}()
	return func() (T, error) {
		err := <-done
		return value, err
	}
}

func (w window) readLine(t *testing.T) func() (string, error) {
	return start(func() (string, error) { return w.ReadLine(t.Context(), "> ", nil) })
}

func TestReadLine(t *testing.T) {
	w := newWindow(t, ptytest.Size{})
	history := filepath.Join(t.TempDir(), "history")
	w.SaveHistory(history)
	first := w.readLine(t)
	w.person.Expect("> ")
	// All in one write: what one prompt does not use must reach the next.
	w.person.Send("dropped" + ptytest.CtrlC + ptytest.CtrlC + ptytest.Paste("a\n\tb") + ptytest.Enter + ptytest.Up + "c" + ptytest.Enter + ptytest.CtrlD)
	if line, err := first(); line != "a\n\tb" || err != nil {
		t.Errorf("got %q, %v", line, err)
	}
	if line, err := w.readLine(t)(); line != "a\n\tbc" || err != nil {
		t.Errorf("got %q, %v", line, err)
	}
	if _, err := w.readLine(t)(); !errors.Is(err, io.EOF) {
		t.Errorf("Ctrl-D gave %v", err)
	}
	if got, want := w.shown(), "> dropped^C\n> ^C (Ctrl-D leaves)\n> a\n        b\n> a\n        bc\n>"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if saved, _ := os.ReadFile(history); strings.Count(string(saved), "\n") != 2 {
		t.Errorf("history: %s", saved)
	}
}

func TestKeysTypedBeforeTheFirstPrompt(t *testing.T) {
	w := newWindow(t, ptytest.Size{})
	w.person.Send("early" + ptytest.Enter + ptytest.CtrlD)
	w.person.Expect("early\n")
	if line, err := w.readLine(t)(); line != "early" || err != nil {
		t.Errorf("got %q, %v", line, err)
	}
	if _, err := w.readLine(t)(); !errors.Is(err, io.EOF) {
		t.Errorf("Ctrl-D gave %v", err)
	}
}

func TestPromptFollowsTheWindow(t *testing.T) {
	w := newWindow(t, ptytest.Size{Cols: 10, Rows: 10})
	w.readLine(t)
	w.person.Expect("> ")
	w.person.Send("你好世界 and more")
	w.person.ExpectScreen("> 你好世\n  界 and\n  more")
	w.person.Resize(ptytest.Size{Cols: 40, Rows: 10})
	w.person.ExpectScreen("> 你好世界 and more")
	w.Warn("meanwhile")
	w.person.ExpectScreen("warning: meanwhile\n> 你好世界 and more")
	if rows := strings.Count(w.person.Screen(), "\n") + 1; rows != 2 {
		t.Errorf("old rows are left:\n%s", w.person.Screen())
	}
}

func TestCloseEndsAPromptAndRestoresTheTerminal(t *testing.T) {
	w := newWindow(t, ptytest.Size{})
	state := func() *term.State {
		state, err := term.GetState(int(w.stdin.Fd()))
		if err != nil {
			t.Fatal(err)
		}
		return state
	}
	before, line := state(), w.readLine(t)
	w.person.Expect("> ")
	during := state()
	w.Close()
	if _, err := line(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if reflect.DeepEqual(during, before) || !reflect.DeepEqual(state(), before) {
		t.Errorf("modes before, during and after: %v, %v, %v", before, during, state())
	}
	w.shown()
	if raw := w.person.Raw(); strings.LastIndex(raw, "\x1b[?2004l") < strings.LastIndex(raw, "\x1b[?2004h") {
		t.Errorf("bracketed paste is still on: %q", raw)
	}
}

func TestWithoutATerminal(t *testing.T) {
	file := func(name string) *os.File {
		f, err := os.Create(filepath.Join(t.TempDir(), name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.Close() })
		return f
	}
	o := Options{file("in"), file("out"), file("err")}
	piped := New(o)
	defer piped.Close()
	if choice, err := piped.Approve(t.Context(), edit); choice != approval.No || !errors.Is(err, approval.ErrNobodyToAsk) {
		t.Errorf("Approve: %v, %v", choice, err)
	}
	if _, err := piped.ReadLine(t.Context(), "> ", nil); !errors.Is(err, approval.ErrNobodyToAsk) {
		t.Errorf("ReadLine: %v", err)
	}
	write(piped.Stdout(), "\x1b[1m\xff\r\n")
	write(piped.Markdown(), "**a**\x1b")
	write(piped.Stderr(), "\x1b\n")
	piped.Error("one\nerror: two")
	for f, want := range map[*os.File]string{o.Stdout: "\x1b[1m\xff\r\n**a**\\x1b", o.Stderr: "\\x1b\nerror: one\n  error: two\n"} {
		if got, _ := os.ReadFile(f.Name()); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
