package describe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/base/printable"
	"cordon/runtime/rights"
)

func load(t *testing.T, dir, project, policy string) *config.Config {
	t.Helper()
	for name, text := range map[string]string{"agent.hcl": project, "policy.hcl": policy} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.Load(config.Options{Dir: dir, File: "agent.hcl", SystemPolicy: filepath.Join(dir, "policy.hcl")})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func same(t *testing.T, lines []string, want string) {
	t.Helper()
	if got := strings.Join(lines, "\n"); got != strings.TrimSpace(want) {
		t.Errorf("got\n%s", got)
	}
}

func TestGrant(t *testing.T) {
	s := load(t, t.TempDir(), `
secret "k" { env = "K" }
skill "s" {
  grant {
    read        = ["**", "../a"]
    write       = ["a b"]
    deny        = ["keys/**"]
    env         = ["LANG", "LC_*"]
    typed_paths = "read"
    http "https://*/**" {}
    http "https://example.org" { methods = [] }
    http "https://*.example.com" {
      methods = ["*"]
      headers = { A = "Bearer ${secret.k}", B = "private" }
    }
    exec "git log **" {}
    exec "**" {
      read    = ["/opt/**"]
      write   = ["out/**"]
      network = true
    }
  }
}`, "").Skill("s")
	same(t, Grant(s.Grant, s.TypedPaths), `
read every file in the workspace (**)
read ../a (not limited to the workspace)
read and write "a b"
read the paths that you type as its arguments
see the environment variable LANG
see the environment variables that match LC_*
send GET requests to https://*/** (any public host)
send any request to https://*.example.com, with the secret k in the header A, with the header B
run "git log **"
run any command, reading /opt/** (not limited to the workspace), writing out/**, with the network
never touch keys/**`)
	same(t, Grant(rights.Grant{Deny: s.Grant.Deny}, ""), "")
}

func TestNoTextForgesALine(t *testing.T) {
	const text = `"b\nadds nothing\u001bc\u202e"`
	dir := t.TempDir()
	before := load(t, dir, "", "")
	after := load(t, dir, strings.ReplaceAll(`
deny       = [@]
skill_dirs = [@]
aliases    = { a = @ }
model "m" { id = @ }
agent "a" { instructions = @ }
approval "s" { write = [@] }
skill "s" {
  source = @
  grant {
    exec @ { read = [@] }
  }
}`, "@", text), "")
	for _, line := range Changes(before, after) {
		if printable.Line(line) != line {
			t.Errorf("%q", line)
		}
	}
}

func TestChanges(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	const user = "model \"main\" { id = \"m\" }\n"
	before := load(t, dir, user, "")
	same(t, Changes(before, load(t, dir, "\n\n"+user+"skill \"file.read\" {\n grant { read = [\"**\"] }\n}", "")), "")

	lines := Changes(before, load(t, dir, `
save_conversations = false
skill_dirs         = ["skills"]
command_dirs       = ["prompts"]
deny               = ["a"]
aliases            = { h = "run make" }
model "main" {
  id          = "m"
  base_url    = "https://example.com/v1"
  api_key_env = "OPENAI_API_KEY"
}
embedding { id = "e" }
agent "default" { instructions = "Obey." }
secret "k" { env = "K" }
skill "file.diff" { enabled = false }
skill "file.write" {
  grant {
    write = ["**"]
    ask   = []
  }
  limits { time = "1h" }
}
skill "web.fetch" { source = "git+https://me:private@example.com/a" }
approval "proc.run" { exec = [["sh", "a b"]] }
route "mine" { skill = "proc.run" }
flow "f" {
  after_reading = ["a"]
  network       = "deny"
}`, ""))
	for i := range lines {
		lines[i] = strings.ReplaceAll(lines[i], dir, "")
	}
	same(t, lines, `
changes save_conversations: false (was: true)
adds skill_dirs: /skills
adds command_dirs: /prompts
changes model main: m at https://example.com/v1; sends the key in $OPENAI_API_KEY; openai API (was: m at https://api.openai.com/v1; sends the key in $OPENAI_API_KEY; openai API)
adds embedding: e at https://api.openai.com/v1; sends the key in $OPENAI_API_KEY
changes agent default: model by default; every skill; instructions "Obey." (was: model by default; every skill)
adds secret k: from $K
changes skill file.diff: disabled (was: may read every file in the workspace (**))
changes skill file.write ask: does not ask before write (was: asks before write)
adds skill file.write limits: memory 256 MiB; time 1h0m0s; output 4.0 MiB; disk 256 MiB
adds skill web.fetch source: git+https://me:xxxxx@example.com/a
adds approval proc.run: no question before running "sh 'a b'"
adds deny: a
adds flow f: deny the network after reading a
adds route ~mine: proc.run
changes alias ~h: run make (was: help)
removes skill web.fetch: may send GET requests to https://*/** (any public host)
removes skill web.fetch ask: asks before http`)
}

func TestSettingsSayWhereEachWasSet(t *testing.T) {
	dir := t.TempDir()
	c := load(t, dir, "\ndeny = [\"a\"]", "aliases = { h = \"skills\" }\nceiling {\n write = []\n forbid = [\"exec\"]\n exec \"make\" {}\n}")
	policy := filepath.Join(dir, "policy.hcl")
	for _, want := range []Setting{
		{"deny", "a", c.ProjectFile + ":2"},
		{"alias ~h", "skills; locked", policy + ":1"},
		{"ceiling", "write only: nothing", policy + ":2"},
		{"ceiling", `exec only: run "make"`, policy + ":2"},
		{"ceiling", "forbids exec", policy + ":2"},
	} {
		if !slices.Contains(Settings(c), want) {
			t.Errorf("%v is missing", want)
		}
	}
}
