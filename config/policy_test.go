package config_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"cordon/runtime/rights"
)

func (m *machine) policies(texts ...string) *machine {
	for i, text := range texts {
		name := fmt.Sprintf("policy%d.hcl", i)
		m.write(name, text).opts.Policies = append(m.opts.Policies, m.path(name))
	}
	return m
}

func TestACeilingGrantsNothing(t *testing.T) {
	c := newMachine(t).policies("ceiling {\n read = [\"**\"]\n exec \"**\" {}\n limits { time = \"1h\" }\n}").load()
	expect(t, map[string]bool{
		"no rights":        !reads(c, "s", "a") && !runs(c, "s", "make"),
		"no higher limits": c.Limits("s").Time == 30*time.Second,
	})
}

func TestEveryCeilingHolds(t *testing.T) {
	m := newMachine(t).named(everything).write(systemPolicy, `ceiling { write = ["src/**", "docs/**"] }`)
	c := m.policies(`ceiling { write = ["**"] }`, `ceiling { write = ["src/**", "lib/**"] }`).load()
	d := c.Rights("s", nil).Write("lib/a")
	expect(t, map[string]bool{
		"what all allow":            writes(c, "s", "src/a"),
		"not what one refuses":      !writes(c, "s", "docs/a") && !writes(c, "s", "a"),
		"the refusal has an origin": d.Cause == rights.AboveCeiling && d.Origin == m.path(systemPolicy)+":1",
		"what they omit is free":    reads(c, "s", "/data/a") && sends(c, "s", "PUT", "https://example.com") && makeCommand(c).Network,
	})
}

func TestNothingGetsPastAPolicy(t *testing.T) {
	m := newMachine(t).write(systemPolicy, "deny = [\".env\"]\nceiling {\n ask = [\"write\"]\n read = [\"src/**\"]\n}")
	c := m.write(projectFile, `
skill "s" {
  grant {
    write = ["**", ".env"]
    ask   = []
  }
}
approval "s" { write = ["src/a"] }`).trust()
	typed := c.Rights("s", nil)
	typed.TypedRead = []string{"a"}
	expect(t, map[string]bool{
		"not a literal grant": c.Rights("s", nil).Read(".env").Cause == rights.Denied,
		"not an approval":     !c.ApprovedWrite("s", "src/a") && c.AlwaysAsks(rights.Write),
		"not a typed path":    !typed.Read("a").Allowed,
	})
}

func TestLockedRoutesAndAliases(t *testing.T) {
	m := newMachine(t).named(`
route "Deploy" { skill = "mine" }
route "log" { skill = "mine" }
aliases = { "ｓｈｉｐ" = "mine" }
`).write(systemPolicy, `
route "deploy" { skill = "safe" }
route "ship" { skill = "safe" }
aliases = { log = "run git log", read = "ls" }
`).policies(`route "deploy" { skill = "later" }`)
	c := m.load()
	expect(t, map[string]bool{
		"the first policy keeps a route":  c.Routes["deploy"].Skill == "safe" && c.Routes["deploy"].Locked,
		"a route cannot hide an alias":    c.Aliases["log"].Locked && c.Routes["log"].Skill == "",
		"nor can a default route":         c.Aliases["read"].Locked && c.Routes["read"].Skill == "",
		"an alias cannot hide a route":    c.Aliases["ship"].Target == "",
		"each loser but the default told": len(c.Warnings) == 4 && strings.Contains(c.Warnings[0].Error(), `route "Deploy"`),
	})
}

func TestAPolicysTestsCannotBeReplaced(t *testing.T) {
	test := func(input string) string { return "test \"t\" {\n input = \"" + input + "\"\n routes_to = \"s\"\n}" }
	c := newMachine(t).write(userFile, test("user")).named(test("project")).policies(test("policy")).load()
	if len(c.Tests) != 2 || c.Tests[0].Input != "project" || c.Tests[1].Input != "policy" {
		t.Errorf("got %+v", c.Tests)
	}
}

func TestABadPolicyStopsEverything(t *testing.T) {
	newMachine(t).write(systemPolicy, "ceiling {").refuses("Unclosed")
	newMachine(t).write(systemPolicy, `ceiling { raed = [] }`).refuses(`Did you mean "read"?`)
	newMachine(t).write(systemPolicy, `skill "s" {}`).refuses(`Unknown block "skill" in a policy`)
	newMachine(t).write(systemPolicy, "# ours\rceiling { read = [] }\r").refuses("lone carriage return")
	newMachine(t).named(`ceiling {}`).refuses("belongs at the top of a policy")

	m := newMachine(t)
	m.opts.Policies = []string{"absent.hcl"}
	m.refuses("Cannot read a policy")

	m = newMachine(t)
	m.link(systemPolicy, "gone")
	m.refuses("Cannot read a policy")
	m.must(os.Remove(m.path(systemPolicy)))
	m.write(systemPolicy+"/a", "").refuses("Not a regular file")
}

func TestCeilingOnModels(t *testing.T) {
	m := newMachine(t).policies(`ceiling { models = ["https://*.example.com/v1/**", "http://127.0.0.1:*", "acme/*"] }`)
	c := m.load()
	for address, want := range map[string]bool{
		"https://llm.example.com/v1": true, "https://LLM.example.com/v1/": true, "http://127.0.0.1:8080/v1": true,
		"http://llm.example.com/v1": false, "https://llm.example.com/v2": false, "https://llm.example.com/v1/../v2": false,
		"https://llm.example.com.example.org/v1": false, "https://example.org/.example.com/v1": false,
		"https://llm.example.com@example.org/v1": false, "http://127.0.0.1:1@example.org": false, "https://llm.example.com:8443/v1": false,
	} {
		if got := c.CheckModel("acme/big/2", address) == nil; got != want {
			t.Errorf("%s: allowed is %v", address, got)
		}
	}
	wantError(t, c.CheckModel("other", "https://llm.example.com/v1"), "the model other")
	m.named(`model "m" { id = "acme/a" }`).refuses("does not allow models at https://api.openai.com/v1")
	m.named(`embedding { id = "acme/a" }`).refuses("A policy forbids this")
}

func TestCeilingOnSources(t *testing.T) {
	m := newMachine(t).policies(`ceiling { sources = ["git+https://git.example.com/skills/**", "approved/**"] }`)
	m.write("elsewhere/a", "").link("approved/link", "elsewhere")
	c := m.load()
	for source, want := range map[string]bool{
		"git+https://git.example.com/skills/a.git//b?ref=v1": true, m.path("approved/a"): true,
		"git+https://git.example.com/skills/../a": false, "git+https://git.example.com/skills/%2e%2e/a": false,
		"git+https://git.example.com/other": false, "https://git.example.com/skills/a.zip": false,
		m.path("elsewhere"): false, m.path("approved/link"): false,
	} {
		if got := c.CheckSource(source) == nil; got != want {
			t.Errorf("%s: allowed is %v", source, got)
		}
	}
	if s := m.named(`skill "s" { source = "oci://example.com/s" }`).load().Skill("s"); s.Enabled || s.Forbidden == "" {
		t.Errorf("a skill from elsewhere is %+v", s)
	}
}
