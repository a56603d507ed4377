package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"cordon/config"
)

const project = `
skill_dirs = ["skills"]
aliases    = { h = "run make" }
model "main" {
  id       = "m"
  base_url = "https://example.com"
}
skill "s" {
  source = "./vendor/s"
  grant { read = ["~/**"] }
}
`

func withProject(t *testing.T) *machine {
	return newMachine(t).write(projectFile, project).write("project/vendor/s/skill.wasm", "one").write("project/skills/a/SKILL.md", "a")
}

func TestAnUntrustedProjectHasNoEffect(t *testing.T) {
	m := newMachine(t)
	want := m.load()
	for _, text := range []string{project, "not { even HCL"} {
		got := m.write(projectFile, text).load()
		if p := got.Untrusted; p == nil || p.Changed || p.Text() != text {
			t.Fatalf("got %+v", p)
		}
		_, _ = got.Untrusted.Preview()
		got.Untrusted = nil
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q had an effect", text)
		}
	}
	if _, err := os.Stat(m.opts.StateDir); err == nil {
		t.Error("loading wrote to the state folder")
	}
	wantError(t, m.load().Untrusted.Trust(), "agent.hcl:1")
}

func TestADeclinedProjectDoesNotWidenTheWorkspace(t *testing.T) {
	m := newMachine(t).write("agent.hcl", "# far above")
	c, err := m.load().Untrusted.Without()
	m.must(err)
	if c.Workspace != m.path("project") || reads(c, "file.read", m.path("home/a")) {
		t.Errorf("the workspace is %s", c.Workspace)
	}
}

func TestATrustedProjectHasItsEffect(t *testing.T) {
	m := withProject(t)
	if c := m.trust(); c.Models["main"].ID != "m" || !reads(c, "s", m.path("home/a")) {
		t.Error("it has none")
	}
	m.write("project/src/main.go", "changed").write("project/vendor/s/.git/index", "changed")
	if m.load().Untrusted != nil {
		t.Error("a change to other files ended the trust")
	}
}

func TestEveryChangeEndsTrust(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*machine)
		changed string
	}{
		"the file":        {func(m *machine) { m.write(projectFile, project+"#") }, projectFile},
		"a module":        {func(m *machine) { m.write("project/vendor/s/skill.wasm", "two") }, "project/vendor/s"},
		"a new file":      {func(m *machine) { m.write("project/vendor/s/skill.hcl", "") }, "project/vendor/s"},
		"a removed skill": {func(m *machine) { m.must(os.RemoveAll(m.path("project/vendor"))) }, "project/vendor/s"},
		"a new skill":     {func(m *machine) { m.write("project/skills/b/SKILL.md", "b") }, "project/skills"},
		"the lock":        {func(m *machine) { m.write("project/agent.lock", "") }, "project/agent.lock"},
		"a renamed file": {func(m *machine) {
			m.must(os.Rename(m.path("project/skills/a"), m.path("project/skills/b")))
		}, "project/skills"},
		"a link in a skill's place": {func(m *machine) {
			m.must(os.Rename(m.path("project/vendor/s"), m.path("home/s")))
			m.link("project/vendor/s", "home/s")
		}, "project/vendor/s"},
	} {
		t.Run(name, func(t *testing.T) {
			m := withProject(t)
			m.trust()
			c.change(m)
			cfg := m.load()
			if cfg.Untrusted == nil || !cfg.Untrusted.Changed || len(cfg.Models) > 0 {
				t.Fatal("it is still trusted")
			}
			_, err := cfg.Untrusted.Preview()
			m.must(err)
			if got := cfg.Untrusted.ChangedPaths(); !slices.Equal(got, []string{m.path(c.changed)}) {
				t.Errorf("changed: %v", got)
			}
			m.trust()
		})
	}
}

func TestTrustCoversWhatWasShown(t *testing.T) {
	for _, name := range []string{projectFile, "project/vendor/s/skill.wasm"} {
		m := withProject(t)
		p := m.load().Untrusted
		_, err := p.Preview()
		m.must(err)
		m.write(name, "# changed while the person decides").must(p.Trust())
		if m.load().Untrusted == nil {
			t.Errorf("a late change to %s is trusted", name)
		}
	}
}

func TestTrustDoesNotTravel(t *testing.T) {
	m := newMachine(t).write(projectFile, "# a").write("copy/agent.hcl", "# a")
	m.trust()
	m.opts.Dir = m.path("copy")
	if m.load().Untrusted == nil {
		t.Error("a copy is trusted")
	}
}

func TestWhatCannotBeTrusted(t *testing.T) {
	m := newMachine(t).write("home/private.hcl", "private text")
	m.link(projectFile, "home/private.hcl")
	if p := m.load().Untrusted; p.Text() != "" {
		t.Error("the link was followed")
	}
	wantError(t, m.load().Untrusted.Trust(), "symbolic link")

	m = withProject(t).write("home/other.wasm", "")
	m.link("project/vendor/s/other.wasm", "home/other.wasm")
	wantError(t, m.load().Untrusted.Trust(), "link out of the folder")

	m = withProject(t)
	m.opts.StateDir = ""
	wantError(t, m.load().Untrusted.Trust(), "XDG_STATE_HOME")
}

func (m *machine) edit(file string, files map[string]string) error {
	return m.load().Edit(m.path(file), func() error {
		for name, text := range files {
			m.write(name, text)
		}
		return nil
	})
}

func TestEditKeepsTrust(t *testing.T) {
	m := withProject(t).write("project/new/skill.wasm", "")
	m.trust()
	m.must(m.edit(projectFile, map[string]string{projectFile: project + `skill "new" { source = "new" }`, "project/agent.lock": "pins"}))
	if m.load().Skill("new").Source == "" {
		t.Fatal("the edit is not in effect")
	}
	if m.write("project/new/skill.wasm", "changed").load().Untrusted == nil {
		t.Error("the new skill's content was not recorded")
	}
}

func TestEditTrustsAFileThatItCreates(t *testing.T) {
	m := newMachine(t)
	m.must(m.edit(projectFile, map[string]string{projectFile: `deny = ["a"]`}))
	if reads(m.load(), "file.read", "a") {
		t.Error("the new file is not in effect")
	}
}

func TestEditGivesNoNewTrust(t *testing.T) {
	edited := map[string]string{projectFile: project + "# edited"}
	for name, edit := range map[string]func(*machine){
		"never trusted": func(m *machine) { m.must(m.edit(projectFile, edited)) },
		"changed since it was loaded": func(m *machine) {
			c := m.trust()
			m.write(projectFile, project+"# pulled\n")
			m.must(c.Edit(c.ProjectFile, func() error { m.write(projectFile, m.read(projectFile)+"# edited"); return nil }))
		},
		"a skill changed meanwhile": func(m *machine) {
			m.trust()
			m.must(m.edit(projectFile, map[string]string{"project/vendor/s/skill.wasm": "two"}))
		},
		"named with --config": func(m *machine) {
			m.must(m.named(project).edit(projectFile, edited))
			m.opts.File = ""
		},
	} {
		m := withProject(t)
		edit(m)
		if m.load().Untrusted == nil {
			t.Errorf("%s: it is trusted", name)
		}
	}
}

func TestAFailedEditChangesNothing(t *testing.T) {
	m := withProject(t).write(userFile, "# mine").policies(`ceiling { models = ["m"] }`)
	c := m.trust()
	wantError(t, m.edit(projectFile, map[string]string{projectFile: "typo = 1", "project/agent.lock": "pins"}), "Unknown argument")
	wantError(t, m.edit(userFile, map[string]string{userFile: `model "a" { id = "other" }`}), "A policy forbids this")
	wantError(t, c.Edit(c.ProjectFile, func() error { m.write(projectFile, ""); return errors.New("disk full") }), "disk full")
	_, noLock := os.Stat(m.path("project/agent.lock"))
	expect(t, map[string]bool{
		"the texts": m.read(projectFile) == project && m.read(userFile) == "# mine",
		"no lock":   noLock != nil, "the trust": m.load().Untrusted == nil,
	})
}

func TestEditDoesNotFollowAStrangersLink(t *testing.T) {
	m := newMachine(t).write("home/.profile", "# mine")
	m.link(projectFile, "home/.profile")
	wantError(t, m.edit(projectFile, map[string]string{projectFile: ""}), "cannot edit")
	if m.read("home/.profile") != "# mine" {
		t.Error("the link's target changed")
	}
}

func TestEditsTakeTurns(t *testing.T) {
	m := newMachine(t).write(projectFile, "#")
	c := m.trust()
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			err := c.Edit(c.ProjectFile, func() error {
				text, err := os.ReadFile(c.ProjectFile)
				return errors.Join(err, os.WriteFile(c.ProjectFile, append(text, '+'), 0o644))
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if m.read(projectFile) != "#++++++++" || m.load().Untrusted != nil {
		t.Errorf("got %q, or the trust was lost", m.read(projectFile))
	}
}

func TestANewerTrustRecordStopsTheLoad(t *testing.T) {
	m := withProject(t)
	m.trust()
	records, _ := filepath.Glob(filepath.Join(m.opts.StateDir, "trust", "*.json"))
	m.must(os.WriteFile(records[0], []byte(`{"version": 2}`), 0o600))
	_, err := config.Load(m.opts)
	wantError(t, err, "upgrade Cordon")
}
