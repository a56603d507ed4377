package scan

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/internal/dev/testenv"
	"cordon/runtime/internal/gitrepo"
	. "cordon/runtime/internal/vfs/vfstest"
	"cordon/wasm-skills/sdk"
)

func TestIgnoreFiles(t *testing.T) {
	c := Start(t, Tree{
		".gitignore": "\ufeff*.log\r\n# a comment\r\n\r\n/src/gen/\r\n.gitignore\r\n", "src/.gitignore": "!keep.log", ".git/info/exclude": "mine",
		"a.log": "", "src/a.log": "", "src/keep.log": "", "src/gen/x": "", "src/mine": "",
	}.Make(t), readAll)
	wantWalk(t, c, sdk.WalkRequest{}, "src/", "src/keep.log 0")
	wantWalk(t, c, sdk.WalkRequest{Path: "src"}, "src/keep.log 0")
	wantWalk(t, c, sdk.WalkRequest{Path: "/src"}, "/src/keep.log 0")
	wantWalk(t, c, sdk.WalkRequest{Path: "src/gen"}, "src/gen/x 0")
	wantWalk(t, c, sdk.WalkRequest{Path: "a.log"}, "a.log 0")
	wantWalk(t, c, sdk.WalkRequest{All: true, Globs: []string{"a.*"}}, "a.log 0", "src/a.log 0")
}

func TestIgnoreFilesOutsideTheWorkspace(t *testing.T) {
	c := Start(t, Tree{".gitignore": "!kept.swp\n.gitignore", "a.swp": "", "kept.swp": "", "gen/x": "", "out/x": "", "y": ""}.Make(t), readAll)
	for want, files := range map[string][]gitrepo.IgnoreFile{
		"kept.swp 0,y 0": {{Text: "*.swp\ny", Lead: "app/web/"}, {Text: "/app/web/gen/\n/kept.swp", Lead: "app/web/"}, {Text: "web/out\n!y", Lead: "web/"}},
		"a.swp 0,gen/,gen/x 0,kept.swp 0,out/,out/x 0,y 0": {{Text: "", Lead: "app/web/"}, {Text: "*", Lead: "web/"}},
	} {
		got, err := ask(Walk(c.FS, Surroundings{Ignores: func() []gitrepo.IgnoreFile { return files }}), sdk.WalkRequest{})
		if err != nil || strings.Join(got, ",") != want {
			t.Errorf("%q: got %q, %v", files, got, err)
		}
	}
}

func TestIgnoringAgreesWithGit(t *testing.T) {
	testenv.Require(t, "git")
	tree := Tree{}
	for _, dir := range []string{"", "a/", "a/a/", "a/ab/", "ab/", "ab/a/a/"} {
		for _, base := range []string{"b", "b.c", "{b}", "#b", "b b"} {
			tree[dir+base] = ""
		}
	}
	dir := tree.Make(t)
	git := func(t T, args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "core.excludesFile=" + os.DevNull}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
		output, err := cmd.Output()
		Must(t, err)
		return string(output)
	}
	git(t, "init", "-q")
	somePart := rapid.SampledFrom([]string{"a", "a", "b", "ab", "*", "**", "a*", "*.c", "?", "[a-b]", "[!a]*", "{b}", "#b", `\#b`, `b\ b`, "b.[[:alpha:]]"})
	someRule := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "/", "!", "!/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(somePart, 1, 3).Draw(t, "parts"), "/") +
			rapid.SampledFrom([]string{"", "", "/", " ", "\r"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range []string{".gitignore", "a/.gitignore"} {
			Tree{name: strings.Join(rapid.SliceOfN(someRule, 0, 4).Draw(t, name), "\n") + "\n"}.Write(t, dir)
		}
		want := strings.FieldsFunc(git(t, "ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		entries, err := ask(Walk(Start(t, dir, readAll).FS, Surroundings{}), sdk.WalkRequest{})
		Must(t, err)
		var got []string
		for _, e := range entries {
			if !strings.HasSuffix(e, "/") {
				got = append(got, e[:strings.LastIndexByte(e, ' ')])
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Fatalf("got\n%q\nGit lists\n%q", got, want)
		}
	})
}

func FuzzIgnoreRule(f *testing.F) {
	f.Add(`!/a/**/\{[x-z]* `, "a/b/{y")
	f.Add("\xda", "\xb2")
	f.Fuzz(func(t *testing.T, line, name string) {
		rule, ok := parseIgnoreRule(line)
		// To the glob library, all bytes that are not UTF-8 are one character.
		if !ok || strings.ContainsRune(line+"/"+name, '\ufffd') || strings.HasSuffix(name, "/") || name == "" {
			return
		}
		thorough := rule
		thorough.ending = ""
		if (&ignores{rules: []ignoreRule{rule}}).covers(t.Context(), name, true) != (&ignores{rules: []ignoreRule{thorough}}).covers(t.Context(), name, true) {
			t.Errorf("the ending %q of %q changes the answer for %q", rule.ending, line, name)
		}
	})
}
