//go:build unix

package gitrepo

import (
	"strings"
	"testing"

	"cordon/runtime/rights"
)

const trackedEnv = "echo A=1 > .env.example; echo B=1 > .env; git add .; git commit -qm env; echo B=hush > .env; echo hush > .env.local\n"

func denying(pattern string) func(*rights.Rights) {
	return func(r *rights.Rights) { r.Deny = append(r.Deny, rights.PathRule{Pattern: pattern}) }
}

func TestMaskedFilesAreNeitherChangedNorCommitted(t *testing.T) {
	f := newFixture(t, trackedEnv)
	o := f.succeed("git status -s; git diff; cat .env.example .env; echo b > a.txt; git add -A; git commit -qam second")
	f.equal(o.output, "A=1\na mask\n")
	f.equal(strings.Join(o.view.Unseen(), " "), ".env")
	f.equal(f.host("git show --format= --name-only; git status -s"), "a.txt\n M .env\n?? .env.local\n")

	f.rights = denying(".env.example")
	f.equal(f.succeed("git status -s; cat .env.example").output, "a mask\n")
}

func TestForcingAMaskIntoGitIsRefused(t *testing.T) {
	for _, script := range []string{
		"git add -f .env.local",
		"git rm -q .env.example",
		"git update-index --no-skip-worktree .env; git add .env",
		"git add -f .env.local; git commit -qm x; git rm -q --cached .env.local",
		"rm .env.example; git commit -qam x; git checkout -q HEAD~ .env.example",
	} {
		t.Run(script, func(t *testing.T) {
			f := newFixture(t, trackedEnv)
			f.contains(f.run(script).refusals, string(holdsMask))
			f.equal(f.host("git log --format=%s; git diff --cached"), "env\nfirst\n")
		})
	}
}

func TestFetchedCommitsMayChangeMaskedFiles(t *testing.T) {
	f := newFixture(t, trackedEnv+"git clone -q . up; git remote add up up; cd up; git rm -q .env.example; git commit -qm gone")
	f.contains(f.succeed("git fetch -q up; git branch theirs up/main").summary, "remote branch up/main gains")
}

func TestDeniedNamesAreCheckedOutOfHistory(t *testing.T) {
	f := newFixture(t, `git branch bare; mkdir d; echo 1 > d/.env; echo 1 > AGENTS.md; git add .; git commit -qm one
		git branch one; echo 2 > d/.env; echo 2 > AGENTS.md; git commit -qam two`)
	for _, script := range []string{
		"git switch -q one", "git switch -q bare", "git switch -q main", "git clone -q . copy", "rm -rf copy", "git mv d e; git commit -qm moved",
	} {
		f.succeed(script)
		f.equal(f.host("git status -s | grep -v copy || true; test ! -e copy || git -C copy status -s"), "")
	}
	f.contains(f.run("echo 3 > .env.new; echo 3 > AGENTS.md; git add .").refusals, ".env.new", "AGENTS.md")

	f.host("git reset -q --hard; echo hush > e/.env")
	f.contains(f.run("git show HEAD:e/.env > e/.env").refusals, "e/.env")
	f.host("grep hush e/.env; git reset -q --hard")
	f.rights = denying("d/.env")
	f.contains(f.run("git checkout one -- d").refusals, "d/.env")
}

func TestSubfolder(t *testing.T) {
	f := newFixture(t, "mkdir sub; echo s > sub/s; echo '*.log' > .gitignore; git add .; git commit -qm sub; "+twoBranches+"echo dirty > a.txt")
	f.workspace += "/sub"
	o := f.succeed("test ! -e ../a.txt; touch x.log; git status -s; echo t > s; git stash -q; git stash pop -q; git add -A; git commit -qam inner")
	f.equal(o.output, "")
	f.equal(f.host("git show --format= --name-only; git status -s"), "sub/s\n M ../a.txt\n")
	f.contains(f.run("git switch -q side").refusals, string(outOfStep))
}

func TestOnlyARepositoryThatPointsBackIsFound(t *testing.T) {
	f := newFixture(t, submodule+`git worktree add -q ../linked; mkdir ../linked/sub; cd ..; mkdir a b c d e
		echo "gitdir: $PWD/ws/.git" > a/.git; cp linked/.git b/; ln -s ../ws/.git c/.git
		echo 'gitdir: ../ws/.git/modules/deps/config' > d/.git
		echo 'gitdir: g' > e/.git; mkdir e/g; cp ws/.git/HEAD e/g/; echo "$PWD/ws/.git" > e/g/commondir; echo "$PWD/e/.git" > e/g/gitdir`)
	for dir, found := range map[string]bool{"linked": true, "linked/sub": true, "ws/deps/config": true, "a": false, "b": false, "c": false, "d": false, "e": false} {
		f.workspace = f.root + "/" + dir
		if got := f.open().readable(f.root + "/ws/.git/modules/deps/config/HEAD"); got != found {
			t.Errorf("from %s, the repository is readable: %t", dir, got)
		}
	}
	f.workspace = f.root + "/linked"
	f.contains(f.succeed("git commit -q --allow-empty -m there").summary, "branch linked gains")
	f.workspace = f.root + "/ws/deps/config"
	f.contains(f.succeed("git commit -q --allow-empty -m there").summary, "branch main gains")
}

func TestARepositoryOfDotfilesIsNotAProjects(t *testing.T) {
	f := newFixture(t, "git init -q ~; mkdir ~/project")
	f.workspace = f.home() + "/project"
	if f.open().readable(f.home() + "/.git/HEAD") {
		t.Error("the home's repository is readable")
	}
}

func TestWithheld(t *testing.T) {
	f := newFixture(t, submodule+"rm -rf lib; "+trackedEnv)
	for pattern, want := range map[string]string{"none": "", ".env.local": "", "**/a.txt": "a.txt deps/config/a.txt", ".env": ".env", "{.git,.env}": ""} {
		f.rights = denying(pattern)
		var got []string
		for _, d := range f.open().Withheld() {
			got = append(got, d.Target)
		}
		f.equal(strings.Join(got, " "), want)
	}
}
