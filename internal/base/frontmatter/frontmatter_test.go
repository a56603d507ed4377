package frontmatter

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

func TestValues(t *testing.T) {
	for source, want := range map[string]string{
		"plain text":            "plain text",
		"[pr] [priority]":       "[pr] [priority]",
		"[file]":                "[file]",
		"[a|b, c]":              "[a|b, c]",
		"<file> [--force]":      "<file> [--force]",
		"{name}":                "{name}",
		"Deploy: staging first": "Deploy: staging first",
		"Use when:\n  it fails": "Use when: it fails",
		">-\n  one\n  two":      "one two",
		"|\n  one\n  two":       "one\ntwo",
		`"a \"b\": c"`:          `a "b": c`,
		`'it''s'`:               "it's",
		`"Quoted" and more`:     `"Quoted" and more`,
		"*bold* text":           "*bold* text",
		"@user `code`":          "@user `code`",
		"!important thing":      "!important thing",
		"text # a comment":      "text",
		"\n  - Read\n  - Write": "Read Write",
		"1.10":                  "1.10",
		"null":                  "",
		"":                      "",
	} {
		// A neighbour that is not YAML must not change the result.
		for _, neighbour := range []string{"fine", "[a] [b]"} {
			doc, err := Parse("---\nbefore: " + neighbour + "\nThe_Key: " + source + "\nafter: end\n---\nbody")
			if err != nil || doc.Text("the-key") != want || doc.Line("the-key") != 3 || doc.Text("before") != neighbour || doc.Text("after") != "end" {
				t.Errorf("%q beside %q: got %v, %v", source, neighbour, doc.fields, err)
			}
		}
	}
}

func TestBody(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "",
		"No header\n---\na: b\n---":    "No header\n---\na: b\n---",
		"---\na: b\n---":               "",
		"---\n---\nbody":               "body",
		"---\n# comment\n---\nbody":    "body",
		"---\na: b\n---\nx\n---\ny\n":  "x\n---\ny",
		"---\na: b\n---\n\n    code\n": "    code",
		"----\nrule":                   "----\nrule",
	} {
		if doc, err := Parse(text); err != nil || doc.Body != want {
			t.Errorf("%q: got %q, %v", text, doc.Body, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "k0: &k0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("k%d: &k%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*k%d, ", i-1), 9))
	}
	header := func(text string) string { return "---\n" + text + "\n---\n" }
	for _, c := range []struct{ text, want string }{
		{"\n---\na: b\n", "line 2: the frontmatter is never closed"},
		{header("prose\nand: more: prose"), `line 2: expected "key: value"`},
		{"a\nb\x00", "line 2: this is not text"},
		{header(bomb), "line 6: the frontmatter holds over 10000 values"},
		{header("a: &a [*a]"), "line 2: the frontmatter is nested"},
		{header("a: " + strings.Repeat("[", 40) + strings.Repeat("]", 40)), "line 2: the frontmatter is nested"},
		{header("a: " + strings.Repeat("[", 60_000)), "line 2: the frontmatter is nested"},
		{header("a: " + strings.Repeat("[", 100_000)), "line 1: the frontmatter is over 64 KiB"},
	} {
		_, err := Parse(c.text)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %s", c.text, err, c.want)
		}
	}
	if _, err := ParseYAML(strings.Repeat("a", maxBytes+1)); err == nil {
		t.Error("a huge file was parsed")
	}
}

func TestBool(t *testing.T) {
	doc, _ := ParseYAML("a: Yes\nb:\n  Inner_Key: false\nc: perhaps")
	for key, want := range map[string]bool{"a": true, "b.inner-key": false} {
		if got, err := doc.Bool(key, !want); got != want || err != nil {
			t.Errorf("%s: got %v, %v", key, got, err)
		}
	}
	if got, err := doc.Bool("absent", true); !got || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := doc.Bool("c", true); err == nil || err.Error() != "line 4: c must be true or false" {
		t.Errorf("got %v", err)
	}
}

func TestWhatYAMLWritesIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := strings.TrimSpace(rapid.StringMatching(`[-a1 :#'"\[\]{}*&!|>\\中\n]{0,30}`).Draw(t, "value"))
		source, _ := yaml.Marshal(map[string]string{"key": want})
		if doc, err := Parse("---\n" + string(source) + "---\n"); err != nil || doc.Text("key") != want {
			t.Fatalf("%q: got %v, %v", source, doc.fields, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("---\na: [b] [c]\nd: &e\n  f: *e\n---\nbody")
	f.Add("\n---\n? a\n: b\n---")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Parse(text)
		if atLine, ok := errors.AsType[*Error](err); err != nil && (!ok || atLine.Line < 1) {
			t.Fatalf("an error without a line: %v", err)
		}
		if !strings.Contains(strings.ReplaceAll(text, "\r", "\n"), doc.Body) {
			t.Fatalf("the body changed: %q", doc.Body)
		}
	})
}

func FuzzShortcutAgreesWithYAML(f *testing.F) {
	f.Add("name: a\ndescription: Deploy: first\n")
	f.Add("#\r0:")
	f.Add("#\u2028a: b\nc: d\n")
	f.Add("a: \"b c\"\nd: ' e'\nA: 中文\n")
	f.Fuzz(func(t *testing.T, header string) {
		entries, _ := splitEntries(header, 1)
		short, long := map[string]field{}, map[string]field{}
		if len(header) > maxBytes || !readPlain(header, entries, short) {
			return
		}
		if err := readYAML(header, 1, entries, 0, long); err != nil || !maps.EqualFunc(short, long, func(a, b field) bool { return a.text == b.text }) {
			t.Fatalf("the shortcut gave %v, and YAML %v, %v", short, long, err)
		}
	})
}
