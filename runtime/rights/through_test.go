package rights_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"cordon/runtime/rights"
)

func someGrant(random *rand.Rand) rights.Grant {
	paths := func() (rules []rights.PathRule) {
		for range random.IntN(3) {
			rules = append(rules, rights.PathRule{Pattern: []string{"**", "a/**", "b/**", "**/*.go", ".env", "/data/**"}[random.IntN(6)]})
		}
		return rules
	}
	hosts := func() (rules []rights.HTTPRule) {
		for range random.IntN(3) {
			rules = append(rules, rights.HTTPRule{Pattern: []string{"https://*/**", "https://a.example/**", "http://127.0.0.1:81/**"}[random.IntN(3)]})
		}
		return rules
	}
	g := rights.Grant{Read: paths(), Write: paths(), HTTP: hosts(), Env: []string{"A", "*"}[:random.IntN(3)]}
	for range random.IntN(3) {
		g.Exec = append(g.Exec, rights.ExecRule{
			Pattern: []string{"**", "git **", "git log"}[random.IntN(3)], Read: paths(), Write: paths(), HTTP: hosts(),
			Git: random.IntN(2) == 0, Listen: []int{80, 81}[:random.IntN(3)],
		})
	}
	return g
}

// answers returns what r allows of a fixed list of things, by itself and through commands.
func answers(r *rights.Rights) (allowed []bool) {
	files := func(r *rights.Rights) {
		for _, name := range []string{"a/x.go", "b/y", "c", ".env", "/data/z"} {
			allowed = append(allowed, r != nil && r.Read(name).Allowed, r != nil && r.Write(name).Allowed)
		}
	}
	requests := func(r *rights.Rights) {
		for _, address := range []string{"https://a.example/", "https://b.example/", "http://127.0.0.1:81/"} {
			var d rights.Decision
			if r != nil {
				d, _ = r.HTTP("GET", address)
			}
			allowed = append(allowed, d.Allowed)
		}
	}
	files(r)
	requests(r)
	allowed = append(allowed, r.Env("A").Allowed, r.Env("B").Allowed)
	for _, argv := range [][]string{{"git", "log"}, {"git", "add"}, {"make"}} {
		d, command := r.Exec(argv)
		if command == nil {
			command = &rights.Command{}
		}
		allowed = append(allowed, d.Allowed, slices.Contains(command.Listen(), 81))
		files(command.Files)
		requests(command.Web)
	}
	return allowed
}

func TestThroughAToolASkillHasWhatBothGrantsAllow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	under := func(g rights.Grant, ceilings ...rights.Ceiling) *rights.Rights {
		return &rights.Rights{Workspace: "/w", Grant: g, Ceilings: ceilings, Deny: []rights.PathRule{{Pattern: "**/.env", Liftable: true}}}
	}
	for range 500 {
		skill, tool := someGrant(random), someGrant(random)
		ofSkill, ofTool := answers(under(skill)), answers(under(tool))
		for i, got := range answers(under(skill, rights.ToolCeiling(tool))) {
			if got != (ofSkill[i] && ofTool[i]) {
				t.Fatalf("thing %d: got %v, from %v and %v\nskill %+v\ntool %+v", i, got, ofSkill[i], ofTool[i], skill, tool)
			}
		}
	}
}

func TestACommandNeedsTheNetworkAndGitFromBothGrants(t *testing.T) {
	grant := func(has bool) rights.Grant {
		return rights.Grant{Exec: []rights.ExecRule{{Pattern: "**", Write: []rights.PathRule{{Pattern: "**"}}, Network: has, Git: has}}}
	}
	for _, has := range [][2]bool{{true, true}, {true, false}, {false, true}} {
		r := &rights.Rights{Workspace: "/w", Grant: grant(has[0]), Ceilings: []rights.Ceiling{rights.ToolCeiling(grant(has[1]))}}
		if _, command := r.Exec([]string{"git"}); command.Network != (has[0] && has[1]) || command.Git != command.Network {
			t.Errorf("%v: network %v, git %v", has, command.Network, command.Git)
		}
	}
}
