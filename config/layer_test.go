package config_test

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"cordon"
	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/runtime/rights"
)

func TestDefaults(t *testing.T) {
	m := newMachine(t)
	c := m.load()
	_, hasModel := c.DefaultModel()
	_, command := c.Rights("proc.run", nil).Exec([]string{"make"})
	expect(t, map[string]bool{
		"the workspace is the current folder": c.Workspace == m.path("project"),
		"no file is loaded":                   len(c.Files) == 0 && c.Untrusted == nil && !hasModel,
		"file.read only reads":                reads(c, "file.read", "a") && !writes(c, "file.read", "a"),
		"nothing outside is read":             !reads(c, "file.read", m.path("home/a")),
		"file.write is asked about":           writes(c, "file.write", "a") && slices.Contains(c.Skill("file.write").Ask, rights.Write),
		"commands write, with no network":     command.Files.Write("a").Allowed && !command.Network,
		"web.fetch is https only, and asked": sends(c, "web.fetch", "GET", "https://example.com") &&
			!sends(c, "web.fetch", "GET", "http://example.com") && slices.Contains(c.Skill("web.fetch").Ask, rights.HTTP),
		"a stranger has no rights": !reads(c, "stranger", "a") && c.Skill("stranger").Enabled,
		"the limits":               c.Limits("stranger") == config.Limits{Memory: 256 << 20, Output: 4 << 20, Disk: 256 << 20, Time: 30 * time.Second, CommandMemory: 8 << 30, CommandDisk: 16 << 30, Processes: 4096},
		"a read makes a question":  len(c.Flows) == 1 && c.Flows[0].Network == "ask",
	})
	for _, name := range []string{".env", "a/.env.local", "tls/server.key", "id_ed25519", ".ssh/config", ".aws/credentials", ".netrc"} {
		if d := c.Rights("file.read", nil).Read(name); d.Cause != rights.DeniedDefault || !hclfile.IsBuiltIn(d.Origin) {
			t.Errorf("%v", d)
		}
	}
}

func TestLaterLayersWin(t *testing.T) {
	m := newMachine(t).write(userFile, `
skill_dirs = ["~/skills"]
deny       = ["mine/**"]
aliases    = { a = "read", b = "read" }
model "main" {
  id         = "user"
  max_tokens = 5
}
model "other" { id = "other" }
route "read" { skill = "mine" }
flow "f" {
  after_reading = ["a"]
  network       = "deny"
}
skill "file.write" {
  grant {
    write = ["docs/**"]
    ask   = []
  }
  limits { time = "1s" }
}
skill "file.edit" {
  limits { time = "1s" }
}
skill "proc.run" { enabled = false }
`).named(`
skill_dirs = ["skills"]
deny       = ["ours/**"]
aliases    = { B = "ls" }
model "main" { id = "project" }
flow "f" {
  after_reading = ["b"]
  network       = "ask"
}
skill "file.write" {
  grant { write = ["src/**"] }
}
skill "file.edit" {
  limits { disk = "1MiB" }
}
skill "proc.run" {
  limits { time = "1s" }
}
`)
	c := m.load()
	model, _ := c.DefaultModel()
	expect(t, map[string]bool{
		"a block replaces its namesake whole": model.ID == "project" && model.MaxTokens == 0 && len(c.Routes["read"].Keywords) == 0,
		"other blocks stay":                   c.Models["other"].ID == "other" && c.Routes["ls"].Skill == "file.list",
		"the origin is the winner's":          model.Origin == m.path(projectFile)+":5",
		"aliases merge by key":                c.Aliases["a"].Target == "read" && c.Aliases["b"].Target == "ls" && c.Aliases["h"].Target == "help",
		"denies add up":                       !reads(c, "file.read", "mine/a") && !reads(c, "file.read", "ours/a") && !reads(c, "file.read", ".env"),
		"flows add up":                        len(c.Flows) == 3,
		"a grant replaces the earlier one":    writes(c, "file.write", "src/a") && !writes(c, "file.write", "docs/a"),
		"and its ask list":                    slices.Contains(c.Skill("file.write").Ask, rights.Write),
		"but not the limits":                  c.Limits("file.write").Time == time.Second,
		"limits replace the earlier ones":     c.Limits("file.edit").Time == 30*time.Second && writes(c, "file.edit", "a"),
		"a disabled skill stays so":           !runs(c, "proc.run", "make"),
		"the project's folders come first":    slices.Equal(c.SkillDirs, []string{m.path("project/skills"), m.path("home/skills")}),
		"the files are listed in order":       slices.Equal(c.Files, []string{m.path(userFile), m.path(projectFile)}),
	})
}

func TestOtherCodeInheritsNothing(t *testing.T) {
	m := newMachine(t).write(userFile, `approval "file.write" { write = ["a"] }`)
	if c := m.load(); !c.ApprovedWrite("file.write", "a") {
		t.Fatal("the approval has no effect")
	}
	c := m.named(`skill "file.write" { source = "./mine" }`).load()
	expect(t, map[string]bool{"no grant": !writes(c, "file.write", "a"), "no approval": !c.ApprovedWrite("file.write", "a")})
}

func TestAnApprovalGrantsNothing(t *testing.T) {
	c := newMachine(t).named(`approval "s" { write = ["a", "AGENTS.md"] }`).load()
	expect(t, map[string]bool{"no right": !writes(c, "s", "a"), "AGENTS.md needs a person": !c.ApprovedWrite("s", "AGENTS.md")})
}

func TestALiteralGrantLiftsOnlyADefaultDeny(t *testing.T) {
	c := newMachine(t).named(`
deny = ["a/.env"]
skill "s" {
  grant { read = ["**", ".env", "a/.env", "*.pem"] }
}`).load()
	expect(t, map[string]bool{
		"the named file": reads(c, "s", ".env"), "not by a pattern": !reads(c, "s", "a.pem"),
		"not one's own deny": !reads(c, "s", "a/.env"), "not for others": !reads(c, "file.read", ".env"),
	})
}

func TestNoSkillWritesTheConfiguration(t *testing.T) {
	m := newMachine(t).write("project/rules.hcl", "").write("project/dev.hcl", `
skill "s" {
  grant { write = ["**", "../**"] }
}`)
	m.opts.File, m.opts.Policies = "dev.hcl", []string{"rules.hcl"}
	c := m.load()
	for _, name := range []string{"dev.hcl", "rules.hcl", m.path(systemPolicy), m.opts.UserDir + "/commands/a.md", m.opts.StateDir + "/trust/a.json"} {
		if d := c.Rights("s", nil).Write(name); d.Cause != rights.Protected {
			t.Errorf("%v", d)
		}
	}
	if !writes(c, "s", m.path("home/a")) {
		t.Error("the grant has no effect")
	}
}

func TestADenyThroughALinkCoversItsTarget(t *testing.T) {
	m := newMachine(t).write("project/private/a", "")
	m.link("home/private", "project/private")
	if c := m.write(userFile, `deny = ["~/private/**"]`).load(); reads(c, "file.read", "private/a") {
		t.Error("the file can be read by its real name")
	}
}

func TestTheNearestProjectIsFound(t *testing.T) {
	m := newMachine(t).write("agent.hcl", "# far").write(projectFile, "# near")
	m.opts.Dir = m.path("project/src")
	if c := m.trust(); c.Workspace != m.path("project") {
		t.Errorf("the workspace is %s", c.Workspace)
	}
}

func TestTheUsersFileIsNoProject(t *testing.T) {
	m := newMachine(t).write(userFile, `deny = ["a"]`)
	m.opts.Dir = m.opts.UserDir
	if c := m.load(); c.Untrusted != nil || len(c.Files) != 1 {
		t.Errorf("loaded %v", c.Files)
	}
}

func TestACopyOfTheDefaultIsPassedOver(t *testing.T) {
	for age, text := range map[string]string{"today's": cordon.DefaultConfig(), "the released": readFile(t, "testdata/released-default.hcl")} {
		m := newMachine(t).write(userFile, "skill \"file.read\" {\n grant {}\n}")
		m.write(projectFile, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
		for _, m.opts.File = range []string{"", "agent.hcl"} {
			if c := m.load(); c.Untrusted != nil || c.ProjectFile != "" || reads(c, "file.read", "a") {
				t.Errorf("with File %q, %s default needs trust or undoes the user's layer", m.opts.File, age)
			}
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const clean = "# 规则\nagent \"a\" {\n  instructions = <<-E\n    Sé breve.\n    E\n}\naliases = {\n  找 = \"search\"\n}\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide := func(order binary.AppendByteOrder) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + crlf)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	m := newMachine(t)
	want := m.named(clean).load()
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": crlf, "no last line end": strings.TrimSpace(clean),
		"UTF-16LE": wide(binary.LittleEndian), "UTF-16BE": wide(binary.BigEndian),
	} {
		if got, err := config.Load(m.named(text).opts); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: another result (%v)", name, err)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	m := newMachine(b)
	run := func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			m.load()
		}
	}
	b.Run("default", run)
	m.write(userFile, `model "main" { id = "m" }`).write(projectFile, readFile(b, "../examples/team/agent.hcl")).trust()
	b.Run("user and trusted project", run)
}
