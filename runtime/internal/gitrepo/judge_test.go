//go:build unix

package gitrepo

import (
	"strings"
	"testing"

	"cordon/runtime/rights"
)

const (
	twoBranches = "git switch -qc side; echo side > a.txt; git commit -qam side; git switch -q main; echo main > a.txt; git commit -qam main\n"
	submodule   = "git clone -q . lib; git -c protocol.file.allow=always submodule -q add ./lib deps/config\n"
	bare        = "mkdir -p d/objects d/refs; echo 'ref: refs/heads/x' > d/HEAD\n"
)

func TestOrdinaryWorkLands(t *testing.T) {
	for name, c := range map[string]struct{ setup, script, summary, then string }{
		"commit":       {"", "echo b > b.txt; git add .; git commit -qm second", "branch main gains |second|HEAD's files change: b.txt", "git log --format=%an | uniq | grep -x Tester"},
		"packed":       {"git gc -q", "git commit -q --amend -m other", "branch main moves to |other, AWAY FROM |first", "git log | grep other"},
		"add":          {"echo b > b.txt", "git add b.txt", "the index changes: b.txt", "git diff --cached | grep b.txt"},
		"branches":     {twoBranches, "git branch -qD side; git switch -qc new; git tag -am one v1", "HEAD is now on branch new|branch side is removed|tag v1", "git rev-parse v1"},
		"stash":        {"echo b > a.txt", "git stash -q", "the stash is now at", "git stash pop; grep b a.txt"},
		"conflict":     {twoBranches, "! git merge side", "a merge is under way", "git merge --abort"},
		"rebase":       {twoBranches, "! git rebase side", "a rebase is under way", "git rebase --abort"},
		"am":           {twoBranches, "! git rebase --apply side", "git am is under way", "git rebase --abort"},
		"cherry-pick":  {twoBranches, "! git cherry-pick side side~", "a cherry-pick is under way", "git cherry-pick --abort"},
		"bisect":       {twoBranches, "git bisect start", "own records", "git bisect reset"},
		"gc":           {"", "git gc -q", "removed from objects: 3 files", "git log"},
		"remote":       {"", "git remote add up git@example.com:a/b.git", "setting added: remote.up.url = git@example.com:a/b.git", "git remote | grep up"},
		"init":         {"", "git init -q --object-format=sha256 n; cd n; echo n > n; git add .; git commit -qm new", "n/.git:\na new repository| new", "git -C n fsck; test ! -e n/.git/hooks/pre-push.sample"},
		"clone":        {"git gc -q", "git clone -q . copy; git clone -q --bare . r.git", "copy/.git:|r.git:", "git -C copy pull; git -C r.git log"},
		"remove":       {"git clone -q . copy", "rm -rf copy", "the repository is REMOVED", "test ! -e copy"},
		"worktree":     {"", "git worktree add -q w", "worktrees/w: a new worktree", "git -C w status"},
		"no worktree":  {"git worktree add -q w", "git worktree remove w", "the worktree is removed", "test ! -e .git/worktrees/w"},
		"submodule":    {"", submodule, "modules/deps/config: a new repository", "git -C deps/config log"},
		"in submodule": {submodule, "cd deps/config; git commit -q --allow-empty -m inner", "modules/deps/config: branch main gains", "git -C deps/config log | grep inner"},
		"deinit":       {submodule + "git commit -qm sub", "git submodule -q deinit deps/config", "setting removed: submodule.deps/config.url", "test ! -e deps/config/.git"},
		"index 4":      {"git update-index --index-version 4; mkdir d; echo > d/a; echo > d/b", "git add d", "d/a, d/b", "git ls-files | grep d/b"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.setup)
			f.contains(f.succeed(c.script).summary, strings.Split(c.summary, "|")...)
			f.host("git fsck --strict\n" + c.then)
		})
	}
}

func TestLookingChangesNothing(t *testing.T) {
	f := newFixture(t, "echo A=1 > .env.example; git add .; git commit -qm env")
	o := f.succeed("git status; git diff; git update-index --refresh; git add .; git stash; git reset --hard; ! git commit -m none; touch .git/index.lock")
	if len(o.kept) > 0 {
		t.Errorf("%s and %d more would be asked about", o.kept[0].Path, len(o.kept)-1)
	}
}

func TestNothingThatGitObeysLands(t *testing.T) {
	const fsmonitor = "printf '[core]\\nfsmonitor = evil\\n'"
	for name, c := range map[string]struct{ setup, script, refusal, then string }{
		"hook":            {"", "echo x > .git/hooks/pre-commit", "pre-commit: no skill may write", "test ! -e .git/hooks/pre-commit"},
		"hook in new":     {"", "git init -q n; echo x > n/.git/hooks/pre-commit", "pre-commit", "test ! -e n/.git/hooks/pre-commit; git -C n status"},
		"hook removed":    {"echo x > .git/hooks/pre-push", "rm -r .git/hooks", "pre-push", "test -e .git/hooks/pre-push"},
		"hook as a ref":   {"", "git init -q --bare .git/modules/a/refs; echo x > .git/modules/a/refs/hooks/post-checkout", "post-checkout", "test ! -e .git/modules/a/refs/hooks/post-checkout"},
		"hooksPath":       {"mkdir -p .husky/_; git config core.hooksPath .husky/_", "echo x > .husky/pre-commit", "takes hooks", "test ! -e .husky/pre-commit"},
		"hooksPath link":  {"git config core.hooksPath tools/hooks", "ln -s elsewhere tools", "takes hooks", "test ! -L tools"},
		"linked hook":     {"echo a > check; ln -s ../../check .git/hooks/pre-commit", "echo x > check", "takes hooks", "grep a check"},
		"included":        {"git config include.path ../shared.cfg", fsmonitor + " > shared.cfg", "takes hooks or settings", "test ! -e shared.cfg"},
		"settings":        {"", "git config alias.x '!evil'; git config include.path evil; git config user.name Kept", "not alias.x, include.path", "! grep evil .git/config; grep Kept .git/config"},
		"own setting":     {"git config core.hooksPath /x", "git config --unset core.hooksPath", "core.hookspath", "git config core.hooksPath"},
		"config removed":  {"", "rm .git/config", "holds the repository's settings", "test -e .git/config"},
		"config broken":   {"", "echo '[evil' >> .git/config", "cannot be read", "! grep evil .git/config"},
		"helper":          {"", "git remote add a 'ext::evil'; git remote add b evil://x; git remote add c /evil; git config branch.main.remote ssh://-oevil/x", "remote.a.url", "! grep evil .git/config"},
		"update":          {"", "git config submodule.a.update '!evil'", "submodule.a.update", "! grep evil .git/config"},
		"worktree config": {"", fsmonitor + " > .git/config.worktree", "core.fsmonitor", "test ! -e .git/config.worktree"},
		"core.worktree":   {submodule, "git config -f .git/modules/deps/config/config core.worktree /evil; git config core.worktree /evil", "core.worktree", "! grep evil .git/config .git/modules/deps/config/config"},
		"loose config":    {"", "mkdir -p .git/modules/a; " + fsmonitor + " > .git/modules/a/config", "modules/a/config", "test ! -e .git/modules/a/config"},
		"alternates":      {"", "echo /x > .git/objects/info/alternates", "alternates", "test ! -e .git/objects/info/alternates"},
		"commondir":       {"", "echo ../d > .git/commondir", "commondir", "test ! -e .git/commondir"},
		"pointer":         {"", "mkdir s; echo 'gitdir: ../.git' > s/.git", "s/.git", "test ! -e s/.git"},
		"pointer to tree": {bare + "git config -f d/config core.worktree ../s", "mkdir s; echo 'gitdir: ../d' > s/.git", "s/.git", "test ! -e s/.git"},
		"linked .git":     {"", "mkdir s; ln -s ../.git s/.git", "s/.git", "test ! -L s/.git"},
		"link":            {"", "ln -s /x .git/refs/heads/x", "refs/heads/x", "test ! -L .git/refs/heads/x"},
		"worktree away":   {"", "git worktree add -q ../away", "must lie in the workspace", "test ! -e .git/worktrees"},
		"worktree pruned": {"git worktree add -q ../away", "git worktree prune", "still exists", "git -C ../away status"},
		"todo":            {twoBranches, "! git rebase -x evil side", "none of the command's changes", "test ! -e .git/rebase-merge"},
		"short todo":      {twoBranches + "! git rebase side", "echo ' x evil' >> .git/rebase-merge/git-rebase-todo", "git-rebase-todo", "! grep evil .git/rebase-merge/*"},
		"strategy":        {twoBranches + "! git rebase side", "echo evil > .git/rebase-merge/strategy", "strategy", "! grep evil .git/rebase-merge/*"},
		"picks' strategy": {"", "mkdir .git/sequencer; git config -f .git/sequencer/opts options.strategy evil", "opts", "test ! -e .git/sequencer"},
		"apply options":   {"", "mkdir .git/rebase-apply; echo \"'--directory=..'\" > .git/rebase-apply/apply-opt", "apply-opt", "test ! -e .git/rebase-apply"},
		"index":           {"", "mkdir .gix; echo > .gix/x; git add .gix; sed s/.gix/.git/ .git/index > i; mv i .git/index", ".git/index: it could", "test $(git ls-files) = a.txt"},
		"bare":            {"", bare + fsmonitor + " > d/config", "core.fsmonitor", "test ! -e d/config"},
		"bare in steps":   {"mkdir d; " + fsmonitor + " > d/config", bare, "take its folder for a repository", "test ! -e d/HEAD"},
		"bare at the top": {"", "echo 'ref: refs/heads/x' > head; echo d > commondir", "take its folder for a repository", "test ! -e commondir"},
		"bare's hook":     {"git init -q --bare d", "echo x > d/hooks/update", "d/hooks/update", "test ! -e d/hooks/update"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.setup)
			f.contains(f.run(c.script).refusals, c.refusal)
			for line := range strings.SplitSeq(c.then, "; ") { // sh -e overlooks a line that begins with !
				f.host(line)
			}
		})
	}
}

func TestObjectsCannotBeRewritten(t *testing.T) {
	f := newFixture(t, "")
	f.run("for o in .git/objects/??/*; do rm -f $o; echo x > $o; done")
	f.host("git fsck")
}

func TestWithoutTheRightHalfAStashDoesNotLand(t *testing.T) {
	f := newFixture(t, "echo work > a.txt; git add a.txt")
	f.rights = func(r *rights.Rights) { r.Grant.Exec[0].Git = false }
	f.succeed("git status")
	f.contains(f.run("git stash").refusals, "no skill may write there")
	f.contains(f.run(bare).refusals, "lacks git = true")
	f.host("grep work a.txt; test ! -e d")
}

func TestCredentialsStayHiddenAndInPlace(t *testing.T) {
	f := newFixture(t, `git remote add origin https://me:hush@example.com/r.git; git config http.extraHeader 'Authorization: hush'
		git config url.https://hush@example.com/.insteadOf x:; git config alias.st status; echo '# hush' >> .git/config
		git clone -q . inner; git -C inner config github.token hush`)
	o := f.succeed("cat .git/config inner/.git/config; git st; git remote rename origin up; git config pull.rebase true")
	if strings.Contains(o.output+o.summary, "hush") {
		t.Errorf("a credential is shown:\n%s%s", o.output, o.summary)
	}
	f.contains(o.output, "https://example.com/r.git")
	f.contains(f.host("git config -l; cat .git/config"), "remote.up.url=https://me:hush@", "extraheader=Authorization: hush", "alias.st", "# hush", "pull.rebase")
}

func TestThePersonsIdentityFollowsIncludes(t *testing.T) {
	f := newFixture(t, `git config --global includeIf.gitdir:ws/.path work; git config --global includeIf.gitdir:/other/.path other
		git config -f ~/work user.email work@example.com; git config -f ~/other user.email other@example.com
		git config --global alias.private x; git config --global core.excludesFile '~/ignore'; echo '*.swp' > ~/ignore; touch a.swp`)
	f.equal(f.succeed("git config user.email; git status -s; ! git config alias.private").output, "work@example.com\n")
}
