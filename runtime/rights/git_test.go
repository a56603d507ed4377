package rights

import (
	"slices"
	"testing"
)

func gitCommand(t *testing.T, r *Rights, rule ExecRule) *Command {
	t.Helper()
	rule.Pattern = "**"
	r.Workspace, r.Grant.Exec = "/ws", []ExecRule{rule}
	d, c := r.Exec([]string{"git"})
	expect(t, d, "")
	return c
}

func TestGitWritesOnlyData(t *testing.T) {
	c := gitCommand(t, &Rights{Deny: paths(".git/refs/secret")}, ExecRule{Git: true, Write: paths("vendor/**")})
	files := c.GitFiles([]string{"/ws/.git", "/main.git"})
	for name, want := range map[string]Cause{
		".git/HEAD": "", ".git/objects/ab/cdef": "", ".git/refs/heads/hooks/x": "", ".git/rebase-merge/done": "",
		".git/modules/lib/a": "", ".git/modules/lib/a/modules/b/index": "", ".git/worktrees/w/logs/HEAD": "",
		"/main.git/packed-refs": "", "vendor/x/.git": "", "vendor/x/.git/config": "",

		".git/hooks/pre-commit": Protected, ".git/objects/info/alternates": Protected, ".git/info/attributes": Protected,
		".git/info/grafts": Protected, ".git/modules/a/hooks/post-checkout": Protected, ".git/worktrees/w/other": Protected,
		".git/modules/a/objects/info/alternates": Protected, ".git/remotes/origin": Protected, ".git/refs/.git/HEAD": Protected,
		".git/refs/agent.hcl": Protected, "/main.git/hooks/update": Protected, "vendor/x/.git/hooks/pre-push": Protected,
		"vendor/x/.GIT/HEAD": Protected, ".git/HOOKS/pre-commit": Protected,

		"other/.git/HEAD": NotGranted, "/elsewhere/.git/HEAD": NotGranted, "a.txt": NotGranted, ".git/refs/secret": Denied,
	} {
		expect(t, files.Write(name), want)
	}
	expect(t, files.Read("/main.git/hooks/update"), "")
	expect(t, c.Files.Write(".git/HEAD"), Protected)
	if roots := files.Roots(Read); !slices.Equal(roots, []string{"/main.git", ".git", "vendor"}) {
		t.Errorf("the roots are %q", roots)
	}
}

func TestGitNeedsItsRightAndObeysCeilings(t *testing.T) {
	own := []string{"/ws/.git", "/main/.git"}
	files := gitCommand(t, &Rights{}, ExecRule{Write: paths("**")}).GitFiles(own)
	expect(t, files.Write(".git/HEAD"), Protected)
	expect(t, files.Read("/main/.git/HEAD"), NotGranted)

	ceiling := Ceiling{Grant: Grant{Read: paths("**")}, Restricts: []Kind{Read}}
	files = gitCommand(t, &Rights{Ceilings: []Ceiling{ceiling}}, ExecRule{Git: true}).GitFiles(own)
	expect(t, files.Write(".git/HEAD"), "")
	expect(t, files.Read("/main/.git/HEAD"), AboveCeiling)
}

func TestWithheldIsWhatAPersonWrote(t *testing.T) {
	builtIn := []PathRule{{Pattern: "**/.env", Liftable: true}, {Pattern: "/state/**"}}
	r := &Rights{Workspace: "/ws", Deny: builtIn}
	if _, withheld := r.Withheld(".env"); withheld || r.MayWithhold("/ws") {
		t.Error("a default deny counts as a person's")
	}
	for _, r := range []*Rights{
		{Workspace: "/ws", Deny: append(paths("**/.env"), builtIn...)},
		{Workspace: "/ws", Deny: paths("/ws/.env")},
		{Workspace: "/ws", Deny: builtIn, Ceilings: []Ceiling{{Grant: Grant{Read: paths("src/**")}, Restricts: []Kind{Read}}}},
	} {
		_, env := r.Withheld(".env")
		_, source := r.Withheld("src/a.go")
		if !env || source || !r.MayWithhold("/ws") {
			t.Errorf("under %v and %v, .env withheld: %t, src/a.go: %t", r.Deny, r.Ceilings, env, source)
		}
	}
}
