// Package skilltest runs built-in skills natively, with the defaults of their skill.hcl.
package skilltest

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/skill/builtin"
	"cordon/wasm-skills/sdk"
)

// A Skill is a handler under the name of its manifest.
type Skill struct {
	Name    string
	Handler sdk.Handler
	Host    sdk.Host
}

// A Case is a call and what it must give.
type Case struct {
	Name   string
	Files  map[string]string // in the current folder before the call
	Params string            // the members of a JSON object
	Stdin  string

	Exit   int
	Stdout string
	Stderr string            // a part of it; if empty, it must be empty
	After  map[string]string // files after the call
}

// Run makes one call.
func (s Skill) Run(t testing.TB, params, stdin string) (stdout, stderr string, exit int) {
	t.Helper()
	var out, notes strings.Builder
	exit = sdk.Run(s.Handler, &sdk.Call{
		Name: s.Name, Args: []string{s.withDefaults(t, params)}, Host: s.Host,
		Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &notes,
	})
	return out.String(), notes.String(), exit
}

// Check runs each case in a folder of its own.
func (s Skill) Check(t *testing.T, cases ...Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for name, text := range c.Files {
				WriteFile(t, name, text)
			}
			stdout, stderr, exit := s.Run(t, c.Params, c.Stdin)
			if exit != c.Exit || stdout != c.Stdout || !strings.Contains(stderr, c.Stderr) || c.Stderr == "" && stderr != "" {
				t.Errorf("got exit %d, stderr %.500q, stdout:\n%.3000s\nwant exit %d, stderr with %q, stdout:\n%.3000s", exit, stderr, stdout, c.Exit, c.Stderr, c.Stdout)
			}
			for name, want := range c.After {
				if got, err := os.ReadFile(name); string(got) != want || err != nil {
					t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
				}
			}
		})
	}
}

func (s Skill) withDefaults(t testing.TB, params string) string {
	t.Helper()
	skills := builtin.Skills()
	skill := skills[slices.IndexFunc(skills, func(b builtin.Builtin) bool { return b.Name == s.Name })]
	manifest, err := config.ParseManifest(s.Name, []byte(skill.Manifest))
	if err != nil {
		t.Fatal(err)
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte("{"+params+"}"), &given); err != nil {
		t.Fatal(err)
	}
	all := map[string]json.RawMessage{}
	for _, param := range manifest.Params {
		if value, ok := given[param.Name]; ok {
			all[param.Name] = value
		} else if param.Default != nil {
			all[param.Name] = param.Default
		}
		delete(given, param.Name)
	}
	if len(given) > 0 {
		t.Fatalf("skill.hcl does not declare %s", given)
	}
	encoded, _ := json.Marshal(all)
	return string(encoded)
}

// WriteFile makes a file and its folders.
func WriteFile(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// Exchange is a host that expects one request, and gives reply to it.
func Exchange(t testing.TB, service, request, reply string) sdk.Host {
	return func(gotService string, got []byte) ([]byte, error) {
		if gotService != service || string(got) != request {
			t.Errorf("the host got %s %q, want %s %q", gotService, got, service, request)
		}
		return []byte(reply), nil
	}
}
