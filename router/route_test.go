package router_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/router"
)

type names = map[string]string

func skills(list ...string) (all []router.Skill) {
	for _, name := range list {
		all = append(all, router.Skill{Name: name})
	}
	return all
}

var sample = router.Table{
	Meta:     []string{"help", "exit", "skills"},
	Skills:   skills("file.search", "file.read", "lint", "Plan", "分诊"),
	Routes:   names{"search": "file.search", "read": "file.read"},
	Commands: []string{"release", "git:commit", "spec.plan"},
	Aliases: names{"h": "help", "s": "search", "todo": "s TODO", "lint": "lint --strict", "ship": "/release v1",
		"brief": "read -- be brief", "odd": `read "open`},
}

func checkRoutes(t *testing.T, table router.Table, cases map[string]string) {
	t.Helper()
	r := newRouter(t, table)
	for line, want := range cases {
		d := r.Route(line)
		got := strings.TrimSpace(fmt.Sprint(d.Branch, " ", d.Name))
		if len(d.Args) > 0 {
			got += " " + strings.Join(d.Args, "|")
		}
		if d.FollowUp != "" {
			got += " then " + d.FollowUp
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestPrefixes(t *testing.T) {
	checkRoutes(t, sample, map[string]string{
		"~help": "meta help", "/help x": "meta help x", "～help": "meta help", "~HELP": "meta help", "／ｈｅｌｐ": "meta help",
		"\ufeff ~help\r\n": "meta help", "~help\u3000x": "meta help x",
		"~file.read a": "skill file.read a", "~read a": "skill file.read a", "~plan": "skill Plan", "～分诊 今天": "skill 分诊 今天",
		"/Git:Commit": "macro git:commit", "/spec.plan": "macro spec.plan",
		"~release": "unknown release", "/read": "unknown read", "~": "unknown", "/": "unknown",
		"": "prompt", "help": "prompt", "see ~help": "prompt", "/home/me/app.log is empty": "prompt", "~/notes.txt is stale": "prompt",
		"~5 minutes": "prompt", "// a comment": "prompt", "~ roughly": "prompt", "~" + strings.Repeat("a", 300): "prompt",
	})
}

func TestArguments(t *testing.T) {
	checkRoutes(t, sample, map[string]string{
		`~search "a b" c`:                   "skill file.search a b|c",
		`~read D:\new#2$x`:                  `skill file.read D:\new#2$x`,
		`~search TODO -- it's "done" -- ok`: `skill file.search TODO then it's "done" -- ok`,
		`~search "--" --literal`:            "skill file.search --|--literal",
		"~search x --":                      "skill file.search x",
		"/release a -- b":                   "macro release a|--|b",
		"~help -- b":                        "meta help --|b",
	})
}

func TestAliases(t *testing.T) {
	checkRoutes(t, sample, map[string]string{
		"~h": "meta help", "/h": "meta help", "~lint x": "skill lint --strict|x", "~ship now": "macro release v1|now", "/ship": "macro release v1",
		"/todo":                "unknown todo",
		"~brief a -- in Dutch": "skill file.read a then be brief in Dutch",
		`~odd "a b"`:           `skill file.read "open|a b`,
	})
	got := newRouter(t, sample).Route(`~todo "my src" -- sum up`)
	want := router.Decision{Branch: router.BranchSkill, Name: "file.search", Args: []string{"TODO", "my src"}, Quoted: []bool{false, true},
		AliasArgs: 1, Typed: "~todo", RawArgs: `TODO "my src" -- sum up`, FollowUp: "sum up", Via: []string{"alias todo", "alias s", "route search"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOrder(t *testing.T) {
	table := router.Table{
		Meta: []string{"a", "other"}, Routes: names{"a": "routed", "b": "routed"}, Aliases: names{"a": "other", "b": "other", "c": "other"},
		Skills: skills("a", "b", "c", "d", "routed"), Commands: []string{"a", "b"},
	}
	checkRoutes(t, table, map[string]string{
		"~a": "meta a", "~b": "skill routed", "~c": "meta other", "~d": "skill d",
		"/a": "meta a", "/b": "macro b", "/c": "meta other", "/d": "unknown d",
	})
	checkProblems(t, table, "shadowed route a", "shadowed alias a", "shadowed skill a", "shadowed command a",
		"shadowed alias b", "shadowed skill b", "shadowed skill c")
}

func TestLockedNames(t *testing.T) {
	table := router.Table{
		Skills:   skills("safe", "checked", "rogue"),
		Commands: []string{"approved", "ship", "review"},
		Routes:   names{"deploy": "rogue", "safe": "rogue", "pinned": "safe"},
		Aliases:  names{"deploy": "safe --dry", "ship": "/approved", "check": "checked", "checked": "rogue", "via": "pinned", "review": "/review hard"},
	}
	checkRoutes(t, table, map[string]string{"~deploy": "skill rogue", "/ship": "macro ship", "~check": "skill rogue", "/review": "macro review"})
	table.Locked = []string{"Deploy", "ship", "check", "pinned", "via", "review"}
	checkRoutes(t, table, map[string]string{
		"~deploy": "skill safe --dry", "/ship": "macro approved", "~check": "skill checked", "~via": "skill safe", "/review": "macro review hard",
	})
	checkProblems(t, table, "shadowed route deploy", "shadowed skill safe", "shadowed skill checked", "shadowed command ship")
}

func TestAliasCycles(t *testing.T) {
	for want, aliases := range map[string]names{"a → a": {"a": "a x"}, "b → c → b": {"a": "b", "b": "~C x", "c": "/b"}} {
		_, err := router.New(router.Table{Aliases: aliases})
		if err == nil || !strings.Contains(err.Error(), ": "+want+";") {
			t.Errorf("%v: got %v", aliases, err)
		}
	}
	// The command that an alias wraps may be missing from this project.
	checkProblems(t, router.Table{Aliases: names{"review": "/review hard"}}, "dangling alias review")
}

func checkProblems(t *testing.T, table router.Table, want ...string) {
	t.Helper()
	var got []string
	for _, p := range newRouter(t, table).Problems() {
		kind := "shadowed"
		if p.Dangling {
			kind = "dangling"
		} else if p.Subject == "keyword" {
			kind = "overlap"
		}
		got = append(got, fmt.Sprint(kind, " ", p.Subject, " ", p.Name))
		if !strings.Contains(p.Message, p.Name) {
			t.Errorf("%q does not name %s", p.Message, p.Name)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProblems(t *testing.T) {
	checkProblems(t, sample)
	checkProblems(t, router.Table{
		Routes: names{"r": "gone"}, Aliases: names{"a": "b", "b": "nowhere"},
		Skills: []router.Skill{{Name: "x", Keywords: []string{"K", "p"}}, {Name: "y", Keywords: []string{"k"}}, {Name: "z", Keywords: []string{"p"}, Priority: 1}},
	}, "dangling route r", "dangling alias b", "overlap keyword k")
}

func TestSuggestions(t *testing.T) {
	r := newRouter(t, sample)
	for line, want := range map[string]string{
		"/eixt": "/exit", "~hlep": "~help", "~serach x": "~search", "~release": "/release", "/read": "~read", "/commit": "/git:commit",
		"~file": "~file.read ~file.search", "~help?": "~help", "~zzzzzz": "", "~": "",
	} {
		if d := r.Route(line); d.Branch != router.BranchUnknown || strings.Join(d.Suggestions, " ") != want {
			t.Errorf("%q: got %s %q, want %q", line, d.Branch, d.Suggestions, want)
		}
	}
}

func TestAnyTableRoutesSoundly(t *testing.T) {
	name := rapid.SampledFrom([]string{"aa", "ab", "AB", "ba", "bb", "abc"})
	some := rapid.SliceOfN(name, 0, 3)
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"~", "/"}).Draw(t, "prefix") + name.Draw(t, "name")
	})
	rapid.Check(t, func(t *rapid.T) {
		r, err := router.New(router.Table{
			Meta: some.Draw(t, "meta"), Skills: skills(some.Draw(t, "skills")...), Commands: some.Draw(t, "commands"), Locked: some.Draw(t, "locked"),
			Routes: rapid.MapOf(name, name).Draw(t, "routes"), Aliases: rapid.MapOf(name, line).Draw(t, "aliases"),
		})
		if err != nil {
			return
		}
		r.Problems()
		checkSound(t, r, line.Draw(t, "line"))
	})
}

func checkSound(t rapid.TB, r *router.Router, line string) {
	d := r.Route(line)
	if len(d.Args) != len(d.Quoted) || d.Branch == router.BranchSkill && !strings.ContainsAny(line, "~～〜") {
		t.Fatalf("%q gave %+v", line, d)
	}
	for _, suggestion := range d.Suggestions {
		if branch := r.Route(suggestion).Branch; branch == router.BranchUnknown || branch == router.BranchPrompt {
			t.Fatalf("%q suggests %q, which does not work", line, suggestion)
		}
	}
}

func FuzzLine(f *testing.F) {
	for _, line := range []string{`~todo "a b" -- c`, "／eixt", "readFile 搜索ファイル c++", "~\xff"} {
		f.Add(line)
	}
	routes, ranks := newRouter(f, sample), newRouter(f, router.Table{Skills: described})
	f.Fuzz(func(t *testing.T, line string) {
		checkSound(t, routes, line)
		checkRanking(t, ranks.Rank(line))
	})
}
