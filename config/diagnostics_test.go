package config_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"cordon"
	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/printable"
)

func TestAllProblemsAtOnce(t *testing.T) {
	m := newMachine(t).write(userFile, "modal \"a\" {}\n").named(`skill "s" {
  grant {
    raed = ["a"]
    env  = "LANG"
  }
}
agent "a" { model = "mian" }
model "main" { id = "m" }
`)
	got := strings.ReplaceAll((&hclfile.Diagnostics{List: m.problems()}).Error(), m.root, "")
	const want = `/home/.config/cordon/agent.hcl:1: error: Unknown block "modal" in agent.hcl
     1 | modal "a" {}
       | ^^^^^
  Did you mean "model"?

/project/agent.hcl:3: error: Unknown argument "raed" in grant
     3 |     raed = ["a"]
       |     ^^^^
  Did you mean "read"?

/project/agent.hcl:4: error: Expected a list
     4 |     env  = "LANG"
       |            ^^^^^^
  Put the items in square brackets: ["a", "b"].

/project/agent.hcl:7: error: There is no model "mian"
     7 | agent "a" { model = "mian" }
       |                     ^^^^^^
  Did you mean "main"?`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

var mistakes = []struct{ place, text, want string }{
	{"", `deny = ["secrets\\keys"]`, "Separate folders with /"},
	{"", `deny = ["!a"]`, "cannot be negated"},
	{"", `deny = ["a/[b"]`, "not closed"},
	{"", `deny = ["a/../b"]`, "may only begin"},
	{"", `deny = [""]`, "cannot be empty"},
	{"", `deny = ["` + strings.Repeat("{a,b}", 40) + `"]`, "at most 256 alternatives"},
	{"", `deny = ['a']`, "Single quotes"},
	{"", `deny = [“a”]`, "Curly quotes"},
	{"", `deny = [src/**]`, "put a pattern in double quotes"},
	{"", `deny = [a]`, "double quotes"},
	{"", `deny = ["${a}"]`, "Nothing can be inserted"},
	{"", `deny = [for a in "b" : a]`, "Expected a list"},
	{"", `deny = concat(["a"])`, "no operators, functions or loops"},
	{"", "deny = []\ndeny = []", "already set"},
	{"", `skill_dirs = ["."]`, "holds the workspace"},
	{"", `save_conversations = "false"`, "without quotes"},
	{"", `skill = {}`, "skill is a block"},
	{"", `aliases {}`, "aliases is an argument"},
	{"", `skill {}`, "Wrong number of labels"},
	{"", `skill "a b" {}`, "A name has"},
	{"", "skill \"a\" {}\nskill \"a\" {}", "Merge it with the one on line 1"},
	{"", `aliases = { a = "b", A = "c" }`, "Duplicate name"},
	{"", `aliases = { a = "~" }`, "cannot be empty"},
	{"", `aliases = { a = "b x", b = "~A" }`, "Alias cycle: a → b → a"},
	{"", `aliases = { help = "h" }`, "Alias cycle"},
	{"model", ``, `Missing argument "id"`},
	{"model", `provider = "ollama"`, `one of "openai", "anthropic"`},
	{"model", `base_url = "localhost:11434"`, "Write an address"},
	{"model", `api_key = "k"`, "api_key_env"},
	{"model", `api_key_env = "$KEY"`, "with no $"},
	{"model", `max_tokens = 1.5`, "whole number"},
	{"model", `max_tokens = 1e99999999`, "whole number"},
	{"model", `max_tokens = 0`, "whole number"},
	{"skill", `source = ".."`, "holds the workspace"},
	{"skill", `source = "http://example.com/a.wasm"`, "A source is"},
	{"skill", `source = "git@example.com:a"`, "git+ssh://"},
	{"skill", "grant {}\ngrant {}", "Duplicate grant"},
	{"skill.grant", `ask = ["read"]`, "Write one of"},
	{"skill.grant", `http "example.com" {}`, "begins with https://"},
	{"skill.grant", `exec "a 'b" {}`, "quote is not closed"},
	{"skill.grant.http", `methods = ["GET, POST"]`, "Write one method"},
	{"skill.grant.http", `headers = { A = "${secret.j}" }`, `There is no secret "j"`},
	{"skill.grant.http", `headers = { A = "${env.HOME}" }`, "Only a secret"},
	{"skill.grant.http", `headers = { A = "a\r\nB: c" }`, "Invalid header value"},
	{"skill.grant.http", `headers = { host = "a" }`, "comes from the request"},
	{"skill.limits", `memory = "256"`, "with a unit"},
	{"skill.limits", `memory = "1,5GiB"`, "no comma"},
	{"skill.limits", `memory = "5GiB"`, "too large"},
	{"skill.limits", `time = "-1s"`, "above zero"},
	{"approval", `http = ["https://example.com"]`, "Write a method"},
	{"test", "input = \"a\"\nread = \"b\"", "must check one thing"},
	{"policy.ceiling.http", `headers = {}`, `Unknown argument "headers"`},
}

func TestMistakesAreExplained(t *testing.T) {
	for _, c := range mistakes {
		t.Run(c.text, func(t *testing.T) { newMachine(t).place(c.place, c.text).refuses(c.want) })
	}
}

func TestAnAliasMayBeNamedLikeItsTarget(t *testing.T) {
	newMachine(t).named(`aliases = { search = "grep -i", lint = "lint --strict" }`).load()
}

func TestFilesThatCannotBeRead(t *testing.T) {
	m := newMachine(t)
	m.opts.File = "absent.hcl"
	m.refuses("Cannot read the configuration")
	newMachine(t).named(strings.Repeat("#\n", 1<<20)).refuses("limit of 1.0 MiB")
	newMachine(t).named("deny = " + strings.Repeat("[", 100_000)).refuses("Nested too deeply")
}

func TestMessagesAreBoundedAndPrintable(t *testing.T) {
	var many strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&many, "a%d = 1\n", i)
	}
	newMachine(t).named(many.String()).refuses("Stopped after 100 problems")

	long := newMachine(t).named("deny = [\"!\x1b[2J\u202e" + strings.Repeat("x", 100_000) + `"]`).problems()[0].Error()
	if len(long) > 2000 || printable.Text(long) != long {
		t.Errorf("got %d bytes: %.200q", len(long), long)
	}
}

func readFile(t testing.TB, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func FuzzLoad(f *testing.F) {
	for _, text := range []string{cordon.DefaultConfig(), everything, manifest, readFile(f, "../examples/team/policy.hcl")} {
		f.Add(text)
	}
	for _, c := range mistakes {
		f.Add(strings.Replace(frames[c.place], "@", c.text, 1))
	}
	m := newMachine(f)
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(m.path("project/f.hcl"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		layer, policy := m.opts, m.opts
		layer.File, policy.Policies = "f.hcl", []string{"f.hcl"}
		c, asLayer := config.Load(layer)
		if asLayer == nil && writes(c, "s", "f.hcl") {
			t.Error("the file made itself writable")
		}
		c, asPolicy := config.Load(policy)
		if asPolicy == nil && reads(c, "s", "a") {
			t.Error("a policy granted a right")
		}
		_, asManifest := config.ParseManifest("skill.hcl", []byte(text))
		for _, err := range []error{asLayer, asPolicy, asManifest} {
			if d, ok := errors.AsType[*hclfile.Diagnostics](err); err != nil && (!ok || len(d.List) == 0 || printable.Text(d.Error()) != d.Error()) {
				t.Errorf("got %q", err)
			}
		}
	})
}

func TestLongListsAreRefused(t *testing.T) {
	newMachine(t).named("deny = [" + strings.Repeat(`"a",`, 1000) + "]").load()
	newMachine(t).named("deny = [" + strings.Repeat(`"a",`, 1001) + "]").refuses("deny has more than 1000 patterns")
	for _, name := range []string{"skill_dirs", "command_dirs"} {
		newMachine(t).named(name + " = [" + strings.Repeat(`"a",`, 100) + "]").load()
		newMachine(t).named(name + " = [" + strings.Repeat(`"a",`, 101) + "]").refuses(name + " names more than 100 folders")
	}
}
