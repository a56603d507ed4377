package lineedit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"cordon/internal/terminal/style"
	"cordon/internal/terminal/tty"
)

// press types a script, in which a key's name stands in angle brackets.
func press(e *Editor, script string) (outcome Outcome) {
	for _, part := range regexp.MustCompile(`<[^>]+>|[^<]+`).FindAllString(script, -1) {
		key := tty.Key{Text: part}
		if part[0] == '<' {
			key = tty.Key{Name: strings.Trim(part, "<>")}
		}
		outcome = e.Press(key)
	}
	return outcome
}

// among completes the last word from names.
func among(names ...string) Completer {
	return func(before string) (from int, found []Candidate) {
		from = strings.LastIndexByte(before, ' ') + 1
		for _, name := range names {
			if strings.HasPrefix(name, before[from:]) {
				found = append(found, Candidate{name + " ", "about\n" + name})
			}
		}
		return from, found
	}
}

func TestEditing(t *testing.T) {
	for script, want := range map[string]string{
		"ac<left>b":                           "ab|c",
		"<left><backspace><right><delete>":    "|",
		"a👩‍💻e\u0301<backspace><left>":        "a|👩‍💻",
		"你好<home><ctrl+d>":                    "|好",
		"one src/two<alt+b>":                  "one src/|two",
		"one two<home><alt+f>":                "one| two",
		"one src/two <ctrl+w>":                "one |",
		"one src/two<alt+backspace>":          "one src/|",
		"one two<home><alt+d><end><ctrl+y>":   " twoone|",
		"a\nbc<left><ctrl+u>":                 "a\n|c",
		"ab\nc<up><ctrl+k>":                   "a|\nc",
		"a<alt+enter>b<ctrl+o><backspace>":    "a\nb|",
		"你好\nabc<up>":                         "你|好\nabc",
		"abc\nd<up><end><down>":               "abc\nd|",
		"<up>":                                "Second|",
		"<up><up><up><up>":                    "first one|",
		"draft<up><up><down><down><down>":     "draft|",
		"ONE<ctrl+r>":                         "another one|",
		"one<ctrl+r><ctrl+r><ctrl+r>":         "first one|",
		"absent<ctrl+r>":                      "absent|",
		"x q<tab>":                            "x quit |",
		"none<tab>":                           "none|",
		"r<tab>":                              "re|",
		"r<tab><tab><tab>":                    "reload |",
		"r<tab><shift+tab>":                   "reload |",
		"r<tab><down><esc>":                   "re|",
		"r<tab>l<tab>r<tab>":                  "reload re|",
		"r<tab>l<tab><tab>":                   "reload |",
		"q end<home><right><tab>":             "quit | end",
		"字<tab>":                              "字|", // 字符 and 字等 share two bytes more
		"tab\tand \x1b[2J stay as they are\n": "tab\tand \x1b[2J stay as they are\n|",
	} {
		e := New([]string{"first one", "another one", "Second"}, among("read", "reload", "quit", "字符", "字等"))
		if outcome := press(e, script); e.before+"|"+e.after != want || outcome != Editing {
			t.Errorf("%q: got %q, %v; want %q", script, e.before+"|"+e.after, outcome, want)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for script, want := range map[string]Outcome{
		"a<enter>": Submitted, "a<ctrl+c>": Abandoned, "<ctrl+d>": Ended, "a<ctrl+d>": Editing,
		"<tab><enter>": Submitted, "<tab><tab><enter>": Editing, "<tab><tab><enter><enter>": Submitted,
	} {
		if got := press(New(nil, among("one", "two")), script); got != want {
			t.Errorf("%q: got %v, want %v", script, got, want)
		}
	}
}

func TestInputIsBounded(t *testing.T) {
	for _, script := range []string{"kept<" + tty.HugePaste + ">", "kept<end>" + strings.Repeat("x", tty.MaxInput-3)} {
		e := New(nil, nil)
		press(e, script)
		if rows, _, _ := e.View("> ", style.None, 80, 24); !slices.Equal(rows, []string{"> kept", tooLong}) {
			t.Errorf("got %.80q", rows)
		}
	}
}

func TestView(t *testing.T) {
	var many []string
	for i := range 20 {
		many = append(many, fmt.Sprintf("n%02d", i))
	}
	for _, c := range []struct {
		script        string
		width, height int
		want          string
		row, column   int
	}{
		{"你好<left>", 20, 5, "> 你好", 0, 4},
		{"abcd你好", 8, 5, "> abcd\n  你好", 1, 6},
		{"abcd你好<left><left>", 8, 5, "> abcd\n  你好", 1, 2},
		{"a\n\x1b\u202e", 20, 5, "> a\n  \\x1b\\u202e", 1, 12},
		{"1\n2\n3\n4", 20, 2, "  3\n  4", 1, 3},
		{"1\n2\n3\n4<up><up><up>", 20, 2, "> 1\n  2", 0, 3},
		{"n<tab><tab><tab><tab>", 20, 4, "> n02 \n› n02  about n02\n  n03  about n03\n  3-4 of 20", 0, 6},
	} {
		e := New(nil, among(many...))
		press(e, c.script)
		rows, row, column := e.View("> ", style.None, c.width, c.height)
		if got := strings.Join(rows, "\n"); got != c.want || row != c.row || column != c.column {
			t.Errorf("%q: got %q at %d,%d; want %q at %d,%d", c.script, got, row, column, c.want, c.row, c.column)
		}
	}
}

var keyNames = strings.Fields(`left right up down home end backspace delete tab shift+tab esc enter alt+enter
	alt+b alt+f alt+d alt+backspace ctrl+w ctrl+u ctrl+k ctrl+y ctrl+r ctrl+d huge`)

const hostile = "a\x1b[2J\u202e\r\a"

// checkView fails unless the rows are safe to print and fit the window, with the cursor among them.
func checkView(fatalf func(string, ...any), e *Editor, width, height int) {
	rows, row, column := e.View("> ", style.None, width, height)
	if len(rows) > height || row < 0 || row >= len(rows) || column < 0 || column >= width {
		fatalf("cursor at %d,%d in %q", row, column, rows)
	}
	for _, text := range rows {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			fatalf("%q is not safe", text)
		}
		if ansi.StringWidth(text) > width {
			fatalf("%q is too wide", text)
		}
	}
}

func TestAnyKeysGiveASoundView(t *testing.T) {
	texts := []string{"a", " ", "some words", "你好", "👩‍💻", "e\u0301", "\n", "\t", hostile}
	key := rapid.OneOf(
		rapid.Map(rapid.SampledFrom(keyNames), func(name string) tty.Key { return tty.Key{Name: name} }),
		rapid.Map(rapid.SampledFrom(texts), func(text string) tty.Key { return tty.Key{Text: text} }),
	)
	rapid.Check(t, func(t *rapid.T) {
		e := New([]string{hostile, "two\nlines"}, among(hostile, "a/long/path/to/你好/file.txt", "abc"))
		width, height := rapid.IntRange(6, 50).Draw(t, "width"), rapid.IntRange(1, 12).Draw(t, "height")
		for _, k := range rapid.SliceOfN(key, 10, 40).Draw(t, "keys") {
			e.Press(k)
			if !utf8.ValidString(e.before) || !utf8.ValidString(e.after) {
				t.Fatalf("the cursor is inside a character: %q %q", e.before, e.after)
			}
			checkView(t.Fatalf, e, width, height)
		}
	})
}

func FuzzEditor(f *testing.F) {
	f.Add("one 你好\n\xff👩‍💻", []byte{0, 2, 6, 255, 8, 8, 13, 17, 20})
	f.Add(strings.Repeat("\ud7cb", 40), []byte{255})
	f.Add(strings.Repeat("\ud7cb", 40)+"end", []byte{8})
	f.Add(".\x97\xf0\x9f\xf0\x92", []byte("0000000\x000000\x000"))
	f.Fuzz(func(t *testing.T, text string, keys []byte) {
		e := New([]string{text}, among(text, hostile))
		for _, k := range keys[:min(len(keys), 32)] {
			key := tty.Key{Text: text}
			if int(k) < len(keyNames) {
				key = tty.Key{Name: keyNames[k]}
			}
			e.Press(key)
		}
		checkView(t.Fatalf, e, 30, 6)
	})
}
