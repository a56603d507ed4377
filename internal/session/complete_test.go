package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/catalog"
)

func TestComplete(t *testing.T) {
	home, workspace := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"a.txt": "", ".hidden": "", "src/main.go": "", "my docs/b c.md": "", "odd\u202e": "",
		".cordon/commands/review.md": "Review $1", "agent.hcl": `model "fast" { id = "m" }`,
	} {
		path := filepath.Join(workspace, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(workspace, "src"), filepath.Join(home, "link")); err != nil {
		t.Skip(err)
	}
	t.Chdir(workspace)
	own := t.TempDir()
	cfg, err := config.Load(config.Options{File: "agent.hcl", UserDir: own, StateDir: own, Home: home})
	if err != nil {
		t.Fatal(err)
	}
	c, err := catalog.Load(cfg, dirs.Dirs{Home: home, Config: own, Data: own, State: own, Cache: own})
	if err != nil {
		t.Fatal(err)
	}
	s := &Session{Options: Options{Catalog: c}}

	completed := func(before string) []string {
		from, candidates := s.Complete(before)
		var lines []string
		for _, candidate := range candidates {
			lines = append(lines, before[:from]+candidate.Text)
		}
		return lines
	}
	for before, want := range map[string]string{
		"~re":                     "~read |~reload ",
		"～REL":                    "~reload ",
		"~file.r":                 "~file.read |~file.remove ",
		"/re":                     "/review |/reload ",
		"~help sea":               "~help search ",
		"~model ":                 "~model fast ",
		"~status ":                "",
		"~read a.txt --li":        "~read a.txt --lines |~read a.txt --limit ",
		"~convert a.txt --to ts":  "~convert a.txt --to tsv ",
		"~read ":                  `~read a.txt |~read agent.hcl |~read "my docs/|~read src/`,
		"~read .h":                "~read .hidden ",
		"~read --path=s":          "~read --path=src/",
		`~read --path="my docs/b`: `~read --path="my docs/b c.md" `,
		`/review "my docs/`:       `/review "my docs/b c.md" `,
		"explain\nsrc/":           "explain\nsrc/main.go ",
		"~/l":                     "~/link/",
		"~read absent/":           "",
	} {
		if got := strings.Join(completed(before), "|"); got != want {
			t.Errorf("%q: got %q, want %q", before, got, want)
		}
	}
	if all := completed(""); !slices.Contains(all, "~help ") || !slices.Equal(all, completed("~")) {
		t.Errorf("an empty line: %q", all)
	}
}
