package printable

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var escapes = []struct{ name, in, want string }{
	{"colour", "\x1b[31mred", `\x1b[31mred`},
	{"clipboard", "\x1b]52;c;aGk=\a", `\x1b]52;c;aGk=\x07`},
	{"C1 as a rune", "\u009b2J", `\u009b2J`},
	{"C1 as a byte", "\x9b2J", `\x9b2J`},
	{"overwriting", "rm -rf\rls\b\x7f", `rm -rf\rls\x08\x7f`},
	{"final CR", "a\r", `a\r`},
	{"CRLF", "a\r\n\tb\n", "a\n\tb\n"},
	{"bidi", "a\u202eb\u2066", `a\u202eb\u2066`},
	{"invisible", "a\u200bb\u3164\ufeff\u2028\U000e0041", `a\u200bb\u3164\ufeff\u2028\U000e0041`},
	{"joiner in ASCII", "pay\u200dpal", `pay\u200dpal`},
	{"run of joiners", "é\u200d\u200c\u200d", "é\u200d" + `\u200c\u200d`},
	{"run of selectors", "❤\ufe0f\ufe0f\ufe01", "❤\ufe0f" + `\ufe0f\ufe01`},
	{"cut rune", "日\xe6\x9c", `日\xe6\x9c`},
}

func TestText(t *testing.T) {
	for _, c := range escapes {
		if got := Text(c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, s := range []string{"日本語 한국어", "👩\u200d👩\u200d👧 🇫🇷 👍🏽 1\ufe0f\u20e3 ❤\ufe0f\u200d🔥", "می\u200cخواهم", "e\u0301 \ufffd", `C:\new`} {
		if got := Line(s); got != s {
			t.Errorf("got %q, want %q", got, s)
		}
	}
}

func TestLine(t *testing.T) {
	if got, want := Line("a\r\nb\tc"), `a\r\nb\tc`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzText(f *testing.F) {
	for _, c := range escapes {
		f.Add(c.in, uint8(0))
	}
	f.Fuzz(func(t *testing.T, in string, cut uint8) {
		got := Text(in)
		unsafe := func(r rune) bool {
			return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
		}
		if !utf8.ValidString(got) || strings.ContainsFunc(got, unsafe) {
			t.Fatalf("unsafe text %q", got)
		}
		if line := Line(in); strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("unsafe line %q", line)
		}
		if again := Text(got); again != got {
			t.Fatalf("escaping twice gave %q, once %q", again, got)
		}
		var streamed strings.Builder
		w := NewWriter(&streamed)
		for rest := in; rest != ""; {
			n := min(len(rest), int(cut)+1)
			if _, err := w.Write([]byte(rest[:n])); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		if err := w.Close(); err != nil || streamed.String() != got {
			t.Fatalf("streamed %q (%v), want %q", streamed.String(), err, got)
		}
	})
}
