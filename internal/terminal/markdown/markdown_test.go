package markdown

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

func render(palette style.Palette, width int, pieces ...string) []string {
	r := Renderer{Palette: palette, Width: width}
	var rows []string
	for _, piece := range pieces {
		rows = append(rows, r.Add(piece)...)
		r.Draft() // which must change nothing
	}
	return append(rows, r.Flush()...)
}

var blocks = []struct{ name, source, want string }{
	{"heading", "## Title\n#hashtag", "Title\n#hashtag"},
	{"paragraph", "one two three four five six seven", "one two three four five\nsix seven"},
	{"lists", "- a\n  * one two three four five\n10. b", "• a\n  • one two three four\n    five\n10. b"},
	{"quote", "> one two three four five six", "▎ one two three four\n▎ five six"},
	{"rule", "***", strings.Repeat("─", 24)},
	{"code is left alone", "```sh\n# not **bold**, and never wrapped\n\t- x\n```\n# a", "```sh\n# not **bold**, and never wrapped\n\t- x\n```\na"},
	{"fence in a longer fence", "````\n```\n*a*\n````\n*a*", "````\n```\n*a*\n````\na"},
	{"fence in a list", "  ```\n    x\n  ```", "```\n  x\n```"},
	{"table", "| a | b | c |\n|--|--:|:-:|\n| 你好 | 1\\|2 | xyz |", "a    │   b │  c\n─────┼─────┼────\n你好 │ 1|2 │ xyz"},
	{"squeezed table", "|k|v|\n|-|-|\n|a|one two three four five six|", "k │ v\n──┼─────────────────────\na │ one two three four\n  │ five six"},
	{"table too wide", "|a|b|c|d|\n|-|-|-|-|\n|111111|222222|333333|444444|", "a: 111111\nb: 222222\nc: 333333\nd: 444444"},
	{"short row", "|a|b|c|dddddd|\n|-|\n|111111|222222|333333|", "a: 111111\nb: 222222\nc: 333333\ndddddd: "},
	{"no table", "| just\n| pipes", "| just\n| pipes"},
}

func TestBlocks(t *testing.T) {
	for _, c := range blocks {
		if got := strings.Join(render(style.None, 24, c.source), "\n"); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestInline(t *testing.T) {
	tags := strings.NewReplacer("\x1b[0m", "}", "\x1b[1m", "b{", "\x1b[3m", "i{", "\x1b[1;3m", "bi{", "\x1b[4m", "u{", "\x1b[9m", "s{", "\x1b[36m", "code{")
	for source, want := range map[string]string{
		"**a** *b* _c_ ***d*** ~~e~~": "b{a} i{b} i{c} bi{d} s{e}",
		"**a *b* c**":                 "b{a }bi{b}b{ c}",
		"`*a*` and ``x ` y``":         "code{*a*} and code{x ` y}",
		"这是**重点**内容":                  "这是b{重点}内容",
		`\*a\*`:                       "*a*",
		// A label cannot hide where a link leads.
		"[good.com](https://bad.example/a_(b))": "u{good.com} (https://bad.example/a_(b))",
	} {
		if got := tags.Replace(render(style.Colour, 80, source)[0]); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
	for _, plain := range []string{"snake_case_name", "2*3*4", "a * b * c", "src/**/*.go", "~read and ~search", "**open", "`open", "x[0]", "[a](open"} {
		if got := render(style.Colour, 80, plain)[0]; got != plain {
			t.Errorf("%q became %q", plain, got)
		}
	}
	if got := render(style.Mono, 80, "`a`")[0]; got != "`a`" {
		t.Errorf("without colour, code must keep its marks: %q", got)
	}
}

func TestUnfinishedTextIsADraft(t *testing.T) {
	r := Renderer{Width: 20}
	if rows := r.Add("done\n|a|\n|-|\n|1|\n- ite"); !slices.Equal(rows, []string{"done"}) {
		t.Errorf("final rows: %q", rows)
	}
	draft := r.Draft()
	if want := []string{"a", "─", "1", "• ite"}; !slices.Equal(draft, want) || !slices.Equal(r.Flush(), want) || len(r.Draft()) > 0 {
		t.Errorf("draft: %q", draft)
	}
}

func TestTheDraftIsBounded(t *testing.T) {
	r := Renderer{Width: 80}
	long := strings.Repeat("你", 3*maxLine)
	rows := r.Add(long)
	if len(r.partial) > maxLine || strings.Join(append(rows, r.Flush()...), "") != long || !utf8.ValidString(rows[len(rows)-1]) {
		t.Error("a long line was held back, or damaged")
	}
	r.Add(strings.Repeat("|a|\n", 3*maxTableRows))
	if len(r.table) > maxTableRows {
		t.Errorf("%d rows of a table are held back", len(r.table))
	}
}

var tokens = rapid.SampledFrom([]string{
	"\n", "\n", "\n", " ", " ", "word", "你好", "*", "**", "_", "`", "~~", "\\", "[", "](", ")", "|", "\n|", "\n|-|-:|\n", "\n- ", "\n> ", "\n1. ", "\n# ", "---", "\t",
})

func TestRowsDoNotDependOnHowTheStreamIsCut(t *testing.T) {
	more := rapid.OneOf(tokens, tokens, tokens, tokens, rapid.SampledFrom([]string{"\n```\n", "\n~~~", strings.Repeat("long ", maxLine/9)}))
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(more, 10, 50).Draw(t, "source"), "")
		width := rapid.IntRange(1, 60).Draw(t, "width")
		var pieces []string
		for rest := []rune(source); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			pieces, rest = append(pieces, string(rest[:n])), rest[n:]
		}
		if got, want := render(style.Colour, width, pieces...), render(style.Colour, width, source); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestProseFitsTheWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(tokens, 10, 80).Draw(t, "source"), "")
		if strings.Contains(source, "```") || strings.Contains(source, "~~~") {
			t.Skip("code is not wrapped")
		}
		width := rapid.IntRange(16, 60).Draw(t, "width")
		for _, row := range render(style.Colour, width, source) {
			if ansi.StringWidth(row) > width {
				t.Fatalf("%q is too wide", row)
			}
		}
	})
}

var attributes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// FuzzRender checks that no letter is lost, and that only our attributes are added.
func FuzzRender(f *testing.F) {
	for _, c := range blocks {
		f.Add(c.source, uint8(24), uint(3))
	}
	f.Add("**a *b* `c`** [d](e)\x1b[2J\u202e", uint8(0), uint(5))
	f.Fuzz(func(t *testing.T, source string, width uint8, cut uint) {
		source = printable.Text(source)
		runes := []rune(source)
		cut %= uint(len(runes) + 1)
		rows := render(style.Colour, int(width)+1, source)
		if got := render(style.Colour, int(width)+1, string(runes[:cut]), string(runes[cut:])); !slices.Equal(got, rows) {
			t.Fatalf("cut at %d: %q, whole: %q", cut, got, rows)
		}
		shown := attributes.ReplaceAllString(strings.Join(rows, " "), "")
		if strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) || !utf8.ValidString(shown) {
			t.Fatalf("unsafe: %q", shown)
		}
		missing := map[rune]int{}
		for _, r := range source {
			missing[r]++
		}
		for _, r := range shown {
			missing[r]--
		}
		for r, n := range missing {
			if n > 0 && unicode.In(r, unicode.L, unicode.N) {
				t.Fatalf("%q is missing from %q", r, shown)
			}
		}
	})
}
