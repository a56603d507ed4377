package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/base/hclfile"
)

// machine is a home, a project folder and a place for policies, all temporary.
type machine struct {
	testing.TB
	root string
	opts config.Options
}

const (
	userFile     = "home/.config/cordon/agent.hcl"
	projectFile  = "project/agent.hcl"
	systemPolicy = "etc/policy.hcl"
)

func newMachine(t testing.TB) *machine {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{TB: t, root: root}
	m.opts = config.Options{
		Dir: m.path("project"), Home: m.path("home"), UserDir: m.path("home/.config/cordon"),
		StateDir: m.path("home/.local/state/cordon"), SystemPolicy: m.path(systemPolicy),
	}
	return m.write("project/src/main.go", "")
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) write(name, text string) *machine {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	m.must(os.WriteFile(m.path(name), []byte(text), 0o644))
	return m
}

func (m *machine) read(name string) string {
	m.Helper()
	data, err := os.ReadFile(m.path(name))
	m.must(err)
	return string(data)
}

func (m *machine) link(name, target string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	m.must(os.Symlink(m.path(target), m.path(name)))
}

// named writes the project's file and names it, as --config does.
func (m *machine) named(text string) *machine {
	m.opts.File = "agent.hcl"
	return m.write(projectFile, text)
}

func (m *machine) load() *config.Config {
	m.Helper()
	c, err := config.Load(m.opts)
	m.must(err)
	return c
}

func (m *machine) trust() *config.Config {
	m.Helper()
	p := m.load().Untrusted
	if p == nil {
		m.Fatal("there is nothing to trust")
	}
	m.must(p.Trust())
	c := m.load()
	if c.Untrusted != nil || c.ProjectFile != p.File {
		m.Fatal("trust had no effect")
	}
	return c
}

func (m *machine) problems() []hclfile.Diagnostic {
	m.Helper()
	c, err := config.Load(m.opts)
	diagnostics, ok := errors.AsType[*hclfile.Diagnostics](err)
	if !ok || c != nil {
		m.Fatalf("got %v, want diagnostics and no configuration", err)
	}
	return diagnostics.List
}

func (m *machine) refuses(want string) {
	m.Helper()
	wantError(m, &hclfile.Diagnostics{List: m.problems()}, want)
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error\n%v\nwant one with %q", err, want)
	}
}

func reads(c *config.Config, skill, name string) bool { return c.Rights(skill, nil).Read(name).Allowed }

func writes(c *config.Config, skill, name string) bool {
	return c.Rights(skill, nil).Write(name).Allowed
}

func sends(c *config.Config, skill, method, url string) bool {
	d, _ := c.Rights(skill, nil).HTTP(method, url)
	return d.Allowed
}

func runs(c *config.Config, skill, line string) bool {
	d, _ := c.Rights(skill, nil).Exec(strings.Fields(line))
	return d.Allowed
}

// expect fails for each claim that is false.
func expect(t testing.TB, claims map[string]bool) {
	t.Helper()
	for claim, holds := range claims {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}
