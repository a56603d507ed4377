package hcledit

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/config"
	"cordon/internal/base/printable"
	"cordon/runtime/rights"
)

func TestARemedyAllowsTheDeniedThing(t *testing.T) {
	opts := options(t)
	defaults := load(t, opts)
	rapid.Check(t, func(t *rapid.T) {
		text := hostile().Draw(t, "text")
		address := rapid.SampledFrom([]string{
			"http://example.com:8080/a%20b/*[c]{d,e}%3F%25?q", "https://example.com/a%2Fb", "http://example.com",
			"http://127.0.0.1:1/", "http://[::1]/a", "http://localhost:1/a", "https://10.0.0.1/a",
		}).Draw(t, "address")
		ask := rapid.SampledFrom([]func(*rights.Rights) rights.Decision{
			func(r *rights.Rights) rights.Decision { return r.Read(text + "a") },
			func(r *rights.Rights) rights.Decision { return r.Read(".env") },
			func(r *rights.Rights) rights.Decision { return r.Write("/outside/" + text) },
			func(r *rights.Rights) rights.Decision { return r.Env("LANG") },
			func(r *rights.Rights) rights.Decision { d, _ := r.Exec([]string{"a", text}); return d },
			func(r *rights.Rights) rights.Decision { d, _ := r.HTTP("PUT", address); return d },
			func(r *rights.Rights) rights.Decision {
				_, request := r.HTTP("GET", "https://example.com/a")
				return r.Address(request, netip.MustParseAddr("fd00::1"))
			},
		}).Draw(t, "question")
		denied := ask(defaults.Rights("web.fetch", nil))
		remedy := RemedyFor(defaults.Skill("web.fetch"), denied)
		if denied.Allowed || printable.Text(remedy) != remedy {
			t.Fatalf("%v\n%q", denied, remedy)
		}
		after := loadText(t, opts, remedy)
		if d := ask(after.Rights("web.fetch", nil)); !d.Allowed {
			t.Fatalf("%v\n%s", d, remedy)
		}
		kept, _ := after.Rights("web.fetch", nil).HTTP("GET", "https://example.org")
		if !kept.Allowed || after.Skill("web.fetch").Ask[0] != rights.HTTP || after.Rights("web.fetch", nil).Read("other").Allowed {
			t.Fatalf("the rest of the grant changed:\n%s", remedy)
		}
	})
}

func TestARemedyDoesNotDropRights(t *testing.T) {
	c := loadText(t, options(t), `secret "k" { env = "K" }
skill "s" {
  grant {
    http "https://example.com" { headers = { A = "private" } }
  }
}
skill "t" { source = "t" }`)
	remedy := func(skill string) string { return RemedyFor(c.Skill(skill), c.Rights(skill, nil).Read(".env")) }
	if got := remedy("file.read"); got != "skill \"file.read\" {\n  grant {\n    read = [\"**\", \".env\"]\n  }\n}" {
		t.Errorf("over a built-in grant:\n%s", got)
	}
	if got := remedy("s"); !strings.Contains(got, "Add this to the grant at "+c.ProjectFile+":3") || strings.Contains(got, "private") {
		t.Errorf("over a written grant:\n%s", got)
	}
	if got := remedy("t"); !strings.Contains(got, "Add this to the skill block at "+c.ProjectFile+":7") {
		t.Errorf("with no grant:\n%s", got)
	}
}

func TestNoRemedyWhereNoGrantHelps(t *testing.T) {
	for _, cause := range []rights.Cause{"", rights.NotRequested, rights.AboveCeiling, rights.Denied, rights.Protected, rights.Secret, rights.Malformed} {
		if got := RemedyFor(config.Skill{}, rights.Decision{Skill: "s", Kind: rights.Read, Target: "a", Cause: cause}); got != "" {
			t.Errorf("%s:\n%s", cause, got)
		}
	}
}

func TestARemedyForACommandGoesInItsExecBlock(t *testing.T) {
	opts := options(t)
	command := func(c *config.Config) *rights.Command {
		_, command := c.Rights("proc.jobs", nil).Exec([]string{"make"})
		return command
	}
	defaults := load(t, opts)
	for _, ask := range []func(*rights.Command) rights.Decision{
		func(c *rights.Command) rights.Decision { return c.Files.Read(".env") },
		func(c *rights.Command) rights.Decision { return c.Files.Write("/outside/a") },
		func(c *rights.Command) rights.Decision { return c.DecideListen(3000) },
		func(c *rights.Command) rights.Decision { d, _ := c.HTTP("PUT", "http://127.0.0.1:81/a"); return d },
	} {
		denied := ask(command(defaults))
		remedy := RemedyFor(defaults.Skill("proc.jobs"), denied)
		if after := command(loadText(t, opts, remedy)); denied.Allowed || !ask(after).Allowed || !after.Git {
			t.Errorf("%v\n%s", denied, remedy)
		}
	}
}
