package rights

import (
	"slices"
	"testing"
)

func TestPlusWidensOneCommandOnly(t *testing.T) {
	paths := func(pattern string) []PathRule { return []PathRule{{Pattern: pattern}} }
	g := Grant{Exec: []ExecRule{{Pattern: "make *", Write: paths("out/**")}}}
	wider := g.Plus(Grant{Exec: []ExecRule{{Pattern: "make docs", Write: paths("site")}, {Pattern: "make **"}}})
	for _, c := range []struct {
		grant Grant
		argv  []string
		want  [2]bool // out/a, site
	}{
		{wider, []string{"make", "docs"}, [2]bool{true, true}},
		{wider, []string{"make", "all"}, [2]bool{true, false}},
		{wider, []string{"make", "a", "b"}, [2]bool{false, false}}, // a wildcard inherits nothing
		{g, []string{"make", "docs"}, [2]bool{true, false}},
	} {
		_, command := (&Rights{Workspace: "/w", Grant: c.grant}).Exec(c.argv)
		if got := [2]bool{command.Files.Write("out/a").Allowed, command.Files.Write("site").Allowed}; got != c.want {
			t.Errorf("%q: got %v", c.argv, got)
		}
	}
}

func TestExactCommand(t *testing.T) {
	argv := []string{"sh", "-c", `echo "it's" *`, "", "**"}
	if got := ExactCommand(CommandLine(argv)); !slices.Equal(got, argv) {
		t.Errorf("got %q", got)
	}
	for _, pattern := range []string{"", "make *", "**", "a 'b"} {
		if got := ExactCommand(pattern); got != nil {
			t.Errorf("%q gives %q", pattern, got)
		}
	}
}
