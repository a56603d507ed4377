package words

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func texts(list []Word) (all []string) {
	for _, word := range list {
		all = append(all, word.Text)
	}
	return all
}

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		" \t":                  nil,
		"a \n b\u3000c":        {"a", "b", "c"},
		`"a b" 'c "d"' ""`:     {"a b", `c "d"`, ""},
		`“中 文” ‘a b’`:          {"中 文", "a b"},
		`it's Bob's`:           {"it's", "Bob's"},
		`'it's here' x`:        {"it's here", "x"},
		`f("x y")`:             {`f("x`, `y")`},
		`D:\new#2$x "C:\a b\"`: {`D:\new#2$x`, `C:\a b\`},
		`--to="a b" c="d e"`:   {"--to=a b", `c="d`, `e"`},
		`"a b" "c`:             {`"a`, `b"`, `"c`},
		`a -- b`:               {"a", "--", "b"},
	} {
		if got := texts(Split(text)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCut(t *testing.T) {
	before, after := Cut(`"a b" "--" --x -- it's  "open -- more `)
	if want := []Word{{"a b", true}, {"--", true}, {"--x", false}}; !slices.Equal(before, want) || after != `it's  "open -- more` {
		t.Errorf("got %v and %q", before, after)
	}
}

func TestQuotingRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.StringMatching(`[-a' \\$#=中\n]*`), 1, 8).Draw(t, "words")
		before, after := Cut(`"` + strings.Join(want, `" "`) + `"`)
		if !slices.Equal(texts(before), want) || after != "" {
			t.Fatalf("got %v and %q", before, after)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add(`a "b c" --d='e f' -- “g`)
	f.Add("-= \xff' '")
	f.Fuzz(func(t *testing.T, text string) {
		letters := func(text string) string {
			return strings.Join(strings.FieldsFunc(strings.Join(strings.Fields(text), " "), func(c rune) bool { return strings.ContainsRune(` "'“”‘’`, c) }), "")
		}
		if got := strings.Join(texts(Split(text)), " "); letters(got) != letters(text) {
			t.Fatalf("more than quotes and spaces changed: %q", got)
		}
		if _, after := Cut(text); !strings.Contains(text, after) {
			t.Fatalf("the follow-up changed: %q", after)
		}
	})
}
