package format

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

// exactly also tells a date from a string, and spells what JSON cannot.
func exactly(documents []Value) string { return string(WriteYAML(documents...)) }

// agreeWithTheLibrary reports whether text was read in pieces.
func agreeWithTheLibrary(t rapid.TB, text string) bool {
	var large, whole yamlReader
	got, done, err := large.readLarge(text)
	if !done {
		return false
	}
	want, wantErr := whole.readWhole(text)
	if (err == nil) != (wantErr == nil) || exactly(got) != exactly(want) {
		t.Fatalf("%q was read as\n%s(%v), and whole as\n%s(%v)", text, exactly(got), err, exactly(want), wantErr)
	}
	if err == nil && whole.tagged != nil && (large.tagged == nil || large.lineInFile(large.tagged.Line) != whole.tagged.Line) {
		t.Fatalf("in %q the tag of line %d was missed", text, whole.tagged.Line)
	}
	return true
}

var yamlWords = []string{
	"a", "b", "two words", "é", "1", "-2.50", "007", "0x1F", "1e999", ".inf", "2024-01-02", "true", "False", "null", "~", "", "-", "-x", "<<", "a:b", "a #c", "a#c", "a ",
	`"q"`, `""`, `"a\nb"`, `'it''s'`, `'a\'`, `"<<"`, `"open`, `shut"`, "[]", "{}", "[a, b]", "{k: v}", "[a,", "b]", "|", "|+", ">-", "|2", "&x", "&x v", "&y {k: v}", "*x", "*y",
	"!tag v", "!!str 1", "? k", "# c", "a\tb", "\t", "---", "...", "%", "\u2028",
}

func TestLargeYAMLAgreesWithTheLibrary(t *testing.T) {
	word := rapid.OneOf(rapid.SampledFrom(yamlWords), rapid.StringMatching(`[a-z]{1,7}`))
	var block func(r *rapid.T, indent string, depth int) string
	block = func(r *rapid.T, indent string, depth int) (text string) {
		isList := rapid.Bool().Draw(r, "list")
		for i := range rapid.IntRange(1, 3).Draw(r, "entries") {
			head := fmt.Sprint("k", i, ":")
			if isList {
				head = "-"
			}
			switch text += indent; rapid.IntRange(0, 5+2*depth).Draw(r, "kind") {
			case 0, 1, 2:
				text += head + " " + word.Draw(r, "value") + "\n"
			case 3:
				text += word.Draw(r, "key") + ": " + word.Draw(r, "value") + "\n"
			case 4, 5:
				text += head + " " + word.Draw(r, "value") + "\n" + rapid.SampledFrom([]string{"", indent, indent + "  ", "\n  " + indent}).Draw(r, "indent") + word.Draw(r, "line") + "\n"
			case 6, 8:
				text += head + " " + block(r, indent+"  ", depth-1)[len(indent)+2:]
			default:
				text += head + "\n" + block(r, indent+strings.Repeat(" ", rapid.IntRange(0, 2).Draw(r, "deeper")), depth-1)
			}
		}
		return text
	}
	rapid.Check(t, func(r *rapid.T) {
		for range 20 {
			agreeWithTheLibrary(r, block(r, "", 2))
		}
	})
}

func TestWrittenYAMLIsReadInPieces(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		v := List{anyValue(r, 4, false), anyValue(r, 4, false)}
		var plain any
		if err := yaml.Unmarshal(WriteYAML(v), &plain); err != nil {
			r.Skip(err)
		}
		byLibrary, _ := yaml.Marshal(plain)
		for _, text := range []string{string(WriteYAML(v, v)), string(byLibrary)} {
			if !strings.ContainsFunc(text, isUnusual) && !agreeWithTheLibrary(r, text) {
				r.Fatalf("%q needs to be read whole", text)
			}
		}
	})
}

func TestLargeYAMLNamesTheLinesOfTheFile(t *testing.T) {
	const record, records = "- name: a record\n  tags: [a, b]\n  more: 1\n", maxSmallYAML / 30
	start := "- &first {a: 1}\n" + strings.Repeat(record, records)
	for _, end := range []string{
		"- <<: *first\n  b: !odd 2\n", "- a: 1\n  a: 2\n", "- a: b: c\n", "- a: 1\n   b: 2\n", "- a:\n   b: 1\n  - c\n", "- a:\n  \tb: 1\n", "- *absent\n",
		"- a: \"goes\n- on\"\n", "- a: [1,\n- 2\n", strings.Repeat("- ", MaxDepth) + "1\n", strings.Repeat("- ", MaxDepth) + "[]\n", strings.Repeat("- ", MaxDepth+1) + "1\n",
	} {
		var note, wantNote string
		got, err := readYAML(start+end, func(_ string, args ...any) { note = fmt.Sprint(args...) })
		var whole yamlReader
		want, wantErr := whole.readWhole(start + end)
		if whole.tagged != nil {
			wantNote = fmt.Sprint(whole.tagged.Tag, whole.tagged.Line)
		}
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || note != wantNote || exactly(got) != exactly(want) {
			t.Errorf("after %.40q: got %v and the note %q, want %v and %q", end, err, note, wantErr, wantNote)
		}
	}
}

func FuzzLargeYAMLAgreesWithTheLibrary(f *testing.F) {
	f.Add("# c\n---\nitems:\n- id: 1 # c\n  'n': \"a\"\n  t: [a]\n  e: {}\n  s: |+\n    x\n\n- - -2.5\n  -\n---\nb: &x\n  c: ~\nd:\n  <<: *x\n")
	f.Add("- " + strings.Join(yamlWords[:27], "\n- "))
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			agreeWithTheLibrary(t, text)
		}
	})
}
