package rights

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func someOf(random *rand.Rand, separator string, from ...string) string {
	pieces := make([]string, 1+random.IntN(3))
	for i := range pieces {
		pieces[i] = pick(random, from...)
	}
	return strings.Join(pieces, separator)
}

// sequences returns every sequence of one to most of the names.
func sequences(most int, names ...string) (all [][]string) {
	last := [][]string{nil}
	for range most {
		var longer [][]string
		for _, start := range last {
			for _, name := range names {
				longer = append(longer, append(slices.Clip(start), name))
			}
		}
		all, last = append(all, longer...), longer
	}
	return all
}

func pathRulesOf(patterns ...string) (rules []PathRule) {
	for _, pattern := range patterns {
		rules = append(rules, PathRule{Pattern: pattern})
	}
	return rules
}

func TestASetHoldsWhatItsGlobMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		pattern := someOf(random, "", "a", "b", "*", "?", "[ab]", "[!a]", "[^-b]", "[a-c]", "[a-]", `[\]]`, `\*`, `\\`, ".", "-", "é", "/", "/**/")
		globs, err := parseGlobs(pattern)
		if err != nil {
			continue
		}
		names := splitNames(someOf(random, "", "a", "b", "c", "*", `\`, "]", "-", "é", ".", "/"))
		if got, want := exists(nil, globs[0].set(), literals(names...).set()), globs[0].matches(names); got != want {
			t.Errorf("%q and %q: the set says %v, the glob %v", pattern, names, got, want)
		}
	}
	if words, _ := parseWords(`a\*b`); !exists(nil, words.set(), literals(`a\xb`).set()) {
		t.Error("a backslash is plain in a command's pattern")
	}
}

// Trying every short command is enough for rules this short.
func TestCommandsAreExactlyThoseThatCanRun(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	lines := sequences(5, "a", "b", "ax", "x")
	layer := func(name string) (g Grant) {
		for i := range 1 + random.IntN(3) {
			g.Exec = append(g.Exec, ExecRule{Pattern: someOf(random, " ", "a", "b", "a*", "*", "**"), Origin: fmt.Sprint(name, i)})
		}
		return g
	}
	way := func(c *Command) string {
		return c.rules.granted.Origin + c.rules.requested.Origin + c.rules.ceilings[1].Origin
	}
	for range 60 {
		r := &Rights{Grant: layer("g"), Request: new(layer("r")), Ceilings: []Ceiling{{}, {Grant: layer("c"), Restricts: []Kind{Exec}}}}
		var got, want []string
		for _, command := range r.Commands() {
			got = append(got, way(command))
		}
		for _, argv := range lines {
			if _, command := r.Exec(argv); command != nil {
				want = append(want, way(command))
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, slices.Compact(want)) {
			t.Errorf("%+v: got %q, want %q", r, got, slices.Compact(want))
		}
	}
}

func TestPathsAreComparedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	files := append(sequences(5, "a", "b", "ax", "x"), []string{"."})
	some := func() []PathRule {
		return pathRulesOf(someOf(random, "/", "a", "b", "a*", "*", "**"), someOf(random, "/", "a", "{a,b}", "*", "**"))
	}
	for range 100 {
		rule, granted, denied := Grant{Read: some()[:1]}, Grant{Read: some()}, some()[:1]
		inRule, inGrant := &Rights{Workspace: "/w", Grant: rule}, &Rights{Workspace: "/w", Grant: granted}
		lessDenied := &Rights{Workspace: "/w", Grant: granted, Deny: denied}
		var shares, exceeds bool
		for _, names := range files {
			if name := strings.Join(names, "/"); inRule.Read(name).Allowed {
				shares = shares || lessDenied.Read(name).Allowed
				exceeds = exceeds || !inGrant.Read(name).Allowed
			}
		}
		if refused := lessDenied.Refused(rule).Read != nil; refused == shares {
			t.Errorf("%v under %v less %v: refused is %v", rule.Read, granted.Read, denied, refused)
		}
		reachesOutside := strings.HasPrefix(rule.Read[0].Pattern, "**")
		if beyond := rule.Beyond(granted).Read != nil; beyond != exceeds && (exceeds || !reachesOutside) {
			t.Errorf("%v beyond %v is %v", rule.Read, granted.Read, beyond)
		}
	}
}

func TestRefused(t *testing.T) {
	r := &Rights{
		Workspace: "/w", HiddenEnv: []string{"KEY"},
		Deny: []PathRule{{Pattern: "**/*.pem", Liftable: true}, {Pattern: "/w/secret"}},
		Grant: Grant{
			Read: pathRulesOf("/data/*.csv", "a.pem"), Write: pathRulesOf("**"), Env: []string{"K*"},
			HTTP: []HTTPRule{{Pattern: "https://*/**"}, {Pattern: "https://localhost:8443"}}, Exec: []ExecRule{{Pattern: "git * -v"}},
		},
	}
	allowed := Grant{
		Read: pathRulesOf("/data/a*", "/w/src/**", "../w/x", "*.pem"), Write: pathRulesOf("**/*.go"), Env: []string{"*Y"},
		HTTP: []HTTPRule{{Pattern: "https://*.example.com", Methods: []string{"*"}}, {Pattern: "https://localhost:*"}}, Exec: []ExecRule{{Pattern: "git log **"}},
	}
	if got := r.Refused(allowed); fmt.Sprint(got) != fmt.Sprint(Grant{}) {
		t.Errorf("refused %+v", got)
	}
	refused := Grant{
		Read: pathRulesOf("/data/*.txt", "b*.PEM", "Secret/**"), Write: pathRulesOf(".git/**", "**/agent.hcl"), Env: []string{"KEY", "A*"},
		HTTP: []HTTPRule{{Pattern: "https://example.com", Methods: []string{"POST"}}, {Pattern: "https://127.0.0.1"}}, Exec: []ExecRule{{Pattern: "git *"}},
	}
	if got := r.Refused(refused); fmt.Sprint(got) != fmt.Sprint(refused) {
		t.Errorf("refused only %+v", got)
	}
}

func TestBeyond(t *testing.T) {
	exec := func(rules ...ExecRule) Grant { return Grant{Exec: rules} }
	host := []HTTPRule{{Pattern: "https://example.com"}}
	for name, c := range map[string]struct {
		old, next Grant
		more      bool
	}{
		"a narrower glob":         {Grant{Read: pathRulesOf("src/*")}, Grant{Read: pathRulesOf("src/*.go")}, false},
		"two rules as one":        {Grant{Read: pathRulesOf("a/**", "b/**")}, Grant{Read: pathRulesOf("{a,b}/x")}, false},
		"out of the workspace":    {Grant{Read: pathRulesOf("**")}, Grant{Read: pathRulesOf("../x")}, true},
		"a narrower host":         {Grant{HTTP: []HTTPRule{{Pattern: "https://*.com"}}}, Grant{HTTP: host}, false},
		"a private host":          {Grant{HTTP: []HTTPRule{{Pattern: "https://*"}}}, Grant{HTTP: []HTTPRule{{Pattern: "https://localhost"}}}, true},
		"a narrower command":      {exec(ExecRule{Pattern: "git **"}), exec(ExecRule{Pattern: "git log *"}), false},
		"git":                     {exec(ExecRule{Pattern: "a"}), exec(ExecRule{Pattern: "a", Git: true}), true},
		"a port":                  {exec(ExecRule{Pattern: "a", Listen: []int{1}}), exec(ExecRule{Pattern: "a", Listen: []int{2}}), true},
		"a command's host":        {exec(ExecRule{Pattern: "a"}), exec(ExecRule{Pattern: "a", HTTP: host}), true},
		"a host, not the network": {exec(ExecRule{Pattern: "a", Network: true}), exec(ExecRule{Pattern: "a", HTTP: host, Listen: []int{1}}), false},
		"a guarding rule removed": {exec(ExecRule{Pattern: "a b"}, ExecRule{Pattern: "a **", Git: true}), exec(ExecRule{Pattern: "a **", Git: true}), true},
	} {
		if got := c.next.Beyond(c.old); (fmt.Sprint(got) != fmt.Sprint(Grant{})) != c.more {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestPatternsTooIntricateToCompareCountAsMore(t *testing.T) {
	tail := strings.Repeat("?", 40)
	old, next := Grant{Read: pathRulesOf("*a" + tail)}, Grant{Read: pathRulesOf("b*a" + tail)}
	if next.Beyond(old).Read == nil {
		t.Error("the search was not cut off")
	}
}

func TestInEffectSaysWhatIsAllowedOnlyInPart(t *testing.T) {
	r := &Rights{
		Workspace: "/w",
		Grant:     Grant{Read: pathRulesOf("src/**", "a*"), Exec: []ExecRule{{Pattern: "git **", Git: true}, {Pattern: "go * -v"}}},
		Request:   &Grant{Read: pathRulesOf("**/*.go"), Exec: []ExecRule{{Pattern: "git log", Git: true}, {Pattern: "go test *"}}},
	}
	whole, part := r.InEffect()
	if len(whole.Read) != 1 || whole.Read[0].Pattern != "src/**/*.go" || len(part.Read) != 1 || part.Read[0].Pattern != "a*" {
		t.Errorf("reads %v, and in part %v", whole.Read, part.Read)
	}
	if len(whole.Exec) != 1 || whole.Exec[0].Pattern != "git log" || !whole.Exec[0].Git || len(part.Exec) != 1 || part.Exec[0].Pattern != "go * -v" {
		t.Errorf("runs %v, and in part %v", whole.Exec, part.Exec)
	}
}

func BenchmarkBeyond(b *testing.B) {
	for name, pattern := range map[string]string{"plain": "tool%d run **", "intricate": "** a%d" + strings.Repeat(" *", 40)} {
		var g Grant
		for i := range 200 {
			g.Exec = append(g.Exec, ExecRule{Pattern: fmt.Sprintf(pattern, i)})
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(g.Beyond(g).Exec)), "rules-in-doubt")
			}
		})
	}
}
