package rights

import (
	"reflect"
	"strings"
	"testing"
)

func TestCeilingsBoundACommandsGitHostsAndPorts(t *testing.T) {
	host := []HTTPRule{{Pattern: "https://example.com"}}
	all := ExecRule{Pattern: "**", Write: pathRulesOf("**"), Git: true, HTTP: host, Listen: []int{3000}}
	exec := func(rule ExecRule) Ceiling {
		rule.Pattern = "**"
		return Ceiling{Grant: Grant{Exec: []ExecRule{rule}}, Restricts: []Kind{Exec}}
	}
	withHTTP := func(c Ceiling, pattern string) Ceiling {
		c.Grant.HTTP, c.Restricts = []HTTPRule{{Pattern: pattern}}, append(c.Restricts, HTTP)
		return c
	}
	forbidding := func(c Ceiling, kind Kind) Ceiling {
		c.Forbid = []Kind{kind}
		return c
	}
	for name, c := range map[string]struct {
		ceiling Ceiling
		request *ExecRule
		want    string
	}{
		"no bound":                    {want: "git http listen"},
		"http blocks":                 {ceiling: withHTTP(Ceiling{}, "https://example.com"), want: "git"},
		"exec":                        {ceiling: exec(ExecRule{})},
		"exec with network":           {ceiling: exec(ExecRule{Network: true}), want: "http listen"},
		"exec with network, and http": {ceiling: withHTTP(exec(ExecRule{Network: true}), "https://example.com")},
		"exec that names all":         {ceiling: exec(all), want: "git http listen"},
		"exec that names others":      {ceiling: exec(ExecRule{HTTP: []HTTPRule{{Pattern: "https://example.org"}}, Listen: []int{1}})},
		"exec, and http for the host": {ceiling: withHTTP(exec(all), "https://example.com"), want: "git http listen"},
		"exec, and http for another":  {ceiling: withHTTP(exec(all), "https://example.org"), want: "git listen"},
		"no http":                     {ceiling: forbidding(exec(all), HTTP), want: "git"},
		"no write":                    {ceiling: forbidding(exec(all), Write), want: "http listen"},
		"no write, and no exec block": {ceiling: forbidding(Ceiling{}, Write), want: "http listen"},
		"writes in src":               {ceiling: Ceiling{Grant: Grant{Write: pathRulesOf("src/**")}, Restricts: []Kind{Write}}, want: "http listen"},
		"writes anywhere":             {ceiling: Ceiling{Grant: Grant{Write: pathRulesOf("**")}, Restricts: []Kind{Write}}, want: "git http listen"},
		"git that cannot be read":     {ceiling: exec(ExecRule{Git: true, Read: pathRulesOf("src/**")})},
		"a request for nothing":       {request: &ExecRule{Pattern: "**"}},
		"a request for the network":   {request: &ExecRule{Pattern: "**", Network: true}, want: "http listen"},
		"a request for all":           {request: &all, want: "git http listen"},
	} {
		r := &Rights{Workspace: "/w", Grant: Grant{Exec: []ExecRule{all}}, Ceilings: []Ceiling{c.ceiling}}
		if c.request != nil {
			r.Request = &Grant{Exec: []ExecRule{*c.request}}
		}
		_, command := r.Exec([]string{"make"})
		var got []string
		if command.Git {
			got = append(got, "git")
		}
		if command.Web != nil {
			if d, _ := command.Web.HTTP("GET", "https://example.com/"); d.Allowed {
				got = append(got, "http")
			}
		}
		if len(command.Listen()) > 0 {
			got = append(got, "listen")
		}
		if strings.Join(got, " ") != c.want || command.Network {
			t.Errorf("%s: got %q and the network %v, want %q", name, got, command.Network, c.want)
		}
	}
}

func TestWhatNeedsAnAnswer(t *testing.T) {
	write, exec, both := []Kind{Write}, []Kind{Exec}, []Kind{Write, Exec}
	staged, direct := Step{Kind: Exec, Staged: true, Writes: true}, Step{Kind: Exec, Writes: true}
	changes, saved := Step{Kind: Write, ByCommand: true}, Step{Kind: Write, ByCommand: true, CommandSaved: true}
	for i, c := range []struct {
		consent Consent
		step    Step
		want    Need
	}{
		{Consent{Grant: write}, staged, NoAnswer},
		{Consent{Grant: write}, changes, AnyAnswer},
		{Consent{Grant: write}, saved, NoAnswer},
		{Consent{Grant: write}, direct, AnyAnswer},
		{Consent{Grant: write}, Step{Kind: HTTP}, NoAnswer},
		{Consent{Grant: exec}, direct, AnyAnswer},
		{Consent{Grant: both}, staged, AnyAnswer},
		{Consent{Grant: both}, changes, NoAnswer},
		{Consent{Grant: both}, Step{Kind: Write}, AnyAnswer},
		{Consent{}, direct, NoAnswer},
		{Consent{}, changes, NoAnswer},
		{Consent{}, Step{Kind: Exec, Unconfined: true}, FreshAnswer},
		{Consent{}, Step{Kind: Write, Paths: []string{"a", "b/agents.md"}}, FreshAnswer},
		{Consent{}, Step{Kind: Write, Paths: []string{"node_modules/a/AGENTS.md"}}, FreshAnswer},
		{Consent{}, Step{Kind: Write, Paths: []string{"node_modules/a/AGENTS.md"}, ByCommand: true}, NoAnswer},
		{Consent{}, Step{Kind: Write, Paths: []string{"a/AGENTS.md"}, ByCommand: true}, FreshAnswer},
		{Consent{Policy: write}, staged, NoAnswer},
		{Consent{Grant: both, Policy: write}, saved, PersonsAnswer},
		{Consent{Policy: write}, direct, PersonsAnswer},
		{Consent{Policy: write}, Step{Kind: Exec}, AnyAnswer},
		{Consent{Policy: exec}, staged, PersonsAnswer},
	} {
		if got, reason := c.consent.Needs(c.step); got != c.want || (reason != "") != (got >= PersonsAnswer) {
			t.Errorf("case %d: got %d because %q, want %d", i, got, reason, c.want)
		}
	}
}

// A field that Denying left out could be one that narrows.
func TestDenyingKeepsEveryField(t *testing.T) {
	r := &Rights{
		installs: true, Skill: "s", Workspace: "/w", Grant: Grant{Origin: "o"}, Request: &Grant{}, Ceilings: []Ceiling{{}}, Deny: pathRulesOf("a"),
		Protected: pathRulesOf("b"), TypedRead: []string{"c"}, TypedWrite: []string{"d"}, HiddenEnv: []string{"E"}, exec: "f", git: &gitRights{},
		program: []string{"g"}, isServer: true,
	}
	if r.Denying(pathRulesOf("a")) != r {
		t.Error("rights that had the deny were copied")
	}
	narrower := reflect.ValueOf(r.Denying(pathRulesOf("z"))).Elem()
	for i := range narrower.NumField() {
		if name := narrower.Type().Field(i).Name; narrower.Field(i).IsZero() && !strings.HasPrefix(name, "compile") {
			t.Errorf("%s is not copied, or not set in this test", name)
		}
	}
}
