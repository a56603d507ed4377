package lockfile

import (
	"strings"
	"testing"
)

var goodSources = []struct{ text, canonical, name string }{
	{"vendor/triage/", "./vendor/triage", "triage"},
	{"./-odd.wasm", "./-odd.wasm", "-odd"},
	{"../todo", "../todo", "todo"},
	{"git+https://Example.com/a/b.git", "git+https://example.com/a/b.git", "b"},
	{"git+https://example.com/a/b.git//skills/pdf/?ref=v1.0+build", "git+https://example.com/a/b.git//skills/pdf?ref=v1.0+build", "pdf"},
	{"git+ssh://git@example.com:22/a/b?ref=feature/x", "git+ssh://git@example.com:22/a/b?ref=feature/x", "b"},
	{"git+file:///srv/my skills//a b", "git+file:///srv/my%20skills//a%20b", "a b"},
	{"https://example.com/t.tar.gz?x=1", "https://example.com/t.tar.gz?x=1", "t"},
	{"https://example.com/all.zip#skills/pdf/", "https://example.com/all.zip#skills/pdf", "pdf"},
	{"git+https://example.com/a//commands/ship.md", "git+https://example.com/a//commands/ship.md", "ship"},
	{"oci://example.com/acme/triage:v1", "oci://example.com/acme/triage:v1", "triage"},
}

var badSources = map[string]string{
	"":                                       "empty",
	"--upload-pack=x":                        `starts with "-"`,
	"git+-u":                                 "starts with git+https",
	"git+ext::sh -c id":                      "starts with git+https",
	"git+http://example.com/a":               "starts with git+https",
	"git+ssh://-oProxyCommand=x/a":           `starts with "-"`,
	"git+ssh://-x@example.com/a":             `starts with "-"`,
	"git+https://example.com/a?ref=--upload": "not the name of a branch",
	"git+https://example.com/a?ref=a:b":      "not the name of a branch",
	"git+https://example.com/a?rev=a":        "takes only ?ref",
	"git+https://example.com/a#main":         "?ref=REF",
	"git+https://example.com/a//../b":        `".."`,
	"git+https://example.com/a/%2e%2e/b":     `".."`,
	"git+https://me:hunter2@example.com/a":   "credentials",
	"git+file://relative/path":               "git+file:///absolute",
	"git@example.com:a/b.git":                "git+URL",
	"http://example.com/a.zip":               "https://",
	"https://example.com/a.git":              "put git+",
	"https://example.com/a.zip#../b":         "plain path",
	"oci://example.com/Upper":                "lower case",
	"a\x1b[2Jb":                              "control character",
}

func TestSourcesAreRead(t *testing.T) {
	for _, c := range goodSources {
		source, err := ParseSource(c.text)
		if err != nil || source.String() != c.canonical || source.BaseName() != c.name {
			t.Errorf("%s: got %s named %q, %v", c.text, source, source.BaseName(), err)
		}
	}
}

func TestBadSourcesAreRefused(t *testing.T) {
	for text, want := range badSources {
		if _, err := ParseSource(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, c := range goodSources {
		f.Add(c.text)
	}
	for text := range badSources {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source, err := ParseSource(text)
		if err != nil {
			return
		}
		// The ceiling judges the canonical text, and the lock stores it.
		if again, err := ParseSource(source.String()); err != nil || again != source {
			t.Fatalf("%#v reads back as %#v, %v", source, again, err)
		}
		if strings.HasPrefix(source.Location, "-") || strings.HasPrefix(source.Ref, "-") {
			t.Fatalf("%#v holds an option", source)
		}
	})
}
