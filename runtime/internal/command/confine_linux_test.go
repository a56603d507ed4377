package command

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"cordon/internal/dev/testenv"
	"cordon/runtime/rights"
)

// confinedWays runs test with direct writes and with staged ones.
func confinedWays(t *testing.T, test func(*testing.T, *fixture)) {
	t.Run("direct", func(t *testing.T) { test(t, newFixture(t, true)) })
	t.Run("staged", func(t *testing.T) { test(t, newStaged(t)) })
}

func TestOnlyGrantedFoldersAreSeen(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.check(os.Symlink("../outside", f.workspace+"/out"))
		f.refuses("cat ../outside/file", "cat out/file", "echo x >out/file", "cat ~/diary", "cat /proc/1/root"+f.root+"/outside/file")
		f.prints("mkdir -p a/b && echo new >a/b/c && mv a z && rm readme", "")
		if f.read("z/b/c") != "new\n" {
			t.Error("a granted write did not reach the workspace")
		}
		f.holdsOnly("out", "z")
		inherited, err := syscall.Open(f.root+"/outside", syscall.O_RDONLY, 0)
		f.check(err)
		defer syscall.Close(inherited)
		high, err := unix.FcntlInt(uintptr(inherited), unix.F_DUPFD, 100)
		f.check(err)
		defer syscall.Close(high)
		// The fourth is the one that ls reads the folder with.
		f.prints("ls /proc/self/fd", "0\n1\n2\n3\n")
		f.prints("grep CapEff /proc/self/status", "CapEff:\t0000000000000000\n")
		f.prints("test -w /usr || test -w /etc || test -w / || echo closed", "closed\n")
	})
}

func TestHomeAndTmpAreScratch(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.prints(`echo a >~/made && echo b >"$(mktemp)" && echo c >/tmp/made && ls ~`, "made\n")
		f.refuses("cat ~/made", "cat /tmp/made")
		if f.read("../home/made") != "" {
			t.Error("the real home was written")
		}
	})
}

func TestDeniedFilesAreMasked(t *testing.T) {
	f := newFixture(t, true)
	f.write(".env", "PRIVATE", "app/conf/KEY.PEM", "PRIVATE", "secrets/a", "PRIVATE", "app/conf/plain", "plain\n")
	f.check(os.Symlink(".env", f.workspace+"/alias"))
	f.refuses(
		"cat .env", "cat alias", "cat app/conf/KEY.PEM", "cat secrets/a", "grep -r PRIV .",
		"echo x >.env", "rm .env", "mv .env seen", "ln .env seen", "echo x >secrets/b", "mv secrets seen",
		"mv app seen", "mv app/conf app/seen", "umount .env",
	)
	f.prints("cat app/conf/plain && touch app/conf/new && ls secrets", "plain\n")
}

func TestALiteralGrantLiftsADefaultDeny(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.write(".env", "lifted\n", ".ssh/known_hosts", "hosts\n", ".ssh/id", "PRIVATE")
		f.rule.Read = paths(".env", ".ssh/known_hosts")
		f.prints("cat .env .ssh/known_hosts", "lifted\nhosts\n")
		f.refuses("cat .ssh/id", "echo x >.env", "touch .ssh/new")
	})
}

func TestProtectedFilesAreReadOnly(t *testing.T) {
	f := newFixture(t, true)
	f.write("agent.hcl", "mine\n", ".git/config", "[core]\n", ".git/HEAD", "git\n", "AGENTS.md", "", "sub/.cordon/x", "", "vendor/skill/x", "")
	f.Rights.Protected = paths(f.workspace + "/vendor/skill")
	f.prints("cat agent.hcl .git/HEAD", "mine\ngit\n")
	f.refuses(
		"echo x >agent.hcl", "rm agent.hcl", "chmod 777 agent.hcl", "ln agent.hcl other", "mv readme agent.hcl", "echo x >AGENTS.md",
		"touch .git/hook", "mv .git old", "touch sub/.cordon/y", "mv sub old", "touch vendor/skill/y", "mv vendor old",
	)
}

func TestProtectedNamesCannotBeCreated(t *testing.T) {
	f := newFixture(t, true)
	f.Rights.Protected = paths(f.workspace+"/team/prompts", f.workspace+"/.cordon/commands")
	f.refuses(
		"echo x >agent.hcl", "echo x >agent.lock", "echo x >AGENTS.md", "mkdir -p .cordon/commands", "mkdir -p .git/hooks",
		"rmdir .cordon", "mv -T readme agent.hcl", "ln -sT readme agent.hcl", "mkdir -p team/prompts/x", "mv team old",
	)
	f.holdsOnly("readme")
	f.prints("touch team/notes", "")
	if info, err := os.Stat(f.workspace + "/team"); err != nil || info.Mode()&os.ModeSticky != 0 {
		t.Errorf("the folder that was filled: %v, %v", info, err)
	}
}

func TestNamesStayCoveredWhileAnyCommandRuns(t *testing.T) {
	f := newFixture(t, true)
	c := f.jobs()
	id := c.begin("touch up; until [ -e go ]; do sleep 0.02; done; echo x >agent.hcl")
	f.eventually("the job runs", func() bool { _, err := os.Stat(f.workspace + "/up"); return err == nil })
	f.prints("true", "")
	f.write("go", "")
	if reply, _ := c.await(id); reply.Jobs[0].Exit == 0 {
		t.Error("the job made agent.hcl once another command had ended")
	}
	f.holdsOnly("go", "readme", "up")
}

func TestOnlyCordonsOwnEmptyFoldersAreRemoved(t *testing.T) {
	f := newFixture(t, true)
	f.check(os.Mkdir(f.workspace+"/.cordon", 0o700))
	f.check(os.Mkdir(f.workspace+"/agent.hcl", 0o700|os.ModeSticky)) // as a power cut leaves it
	f.prints("true", "")
	f.holdsOnly(".cordon", "readme")
}

func TestProtectedLinkIsPutBack(t *testing.T) {
	f := newFixture(t, true)
	f.write("shared/prompts/a", "prompt")
	f.check(os.Symlink("readme", f.workspace+"/AGENTS.md"))
	f.check(os.Symlink("shared", f.workspace+"/team"))
	f.Rights.Protected = paths(f.workspace + "/team/prompts")
	f.refuses("echo x >AGENTS.md", "echo x >team/prompts/a")
	f.denied(shell("rm AGENTS.md && echo planted >AGENTS.md"), rights.Protected)
	f.denied(shell("rm team && mkdir -p team/prompts"), rights.Protected)
	aside, _ := filepath.Glob(f.workspace + "/AGENTS.md.refused-*")
	if f.read("AGENTS.md") != "hello\n" || f.read("team/prompts/a") != "prompt" || len(aside) != 1 {
		t.Errorf("the workspace is now %v", f.snapshot())
	}
}

func TestNarrowGrants(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.write("src/a.go", "a\n", "src/b.txt", "PRIVATE", "docs/x", "x\n", "notes", "", "other", "PRIVATE", "../shared/s", "s\n", "../shared/.env", "PRIVATE")
		f.Rights.Grant.Read = paths("src/*.go", "docs/**", f.root+"/shared/**")
		f.rule.Write = paths("notes", "build/out/**", "unused/**")
		f.prints("cat src/a.go docs/x ../shared/s; ls src", "a\nx\ns\na.go\n")
		f.refuses("cat other", "cat src/b.txt", "cat ../shared/.env", "touch new", "touch src/new.go", "touch docs/new", "echo x >src/a.go", "touch build/x")
		f.prints("echo n >notes && echo o >build/out/o", "")
		if f.read("notes")+f.read("build/out/o") != "n\no\n" {
			t.Errorf("the workspace is now %v", f.snapshot())
		}
	})
}

func TestRuleWithoutFilesSeesNone(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.rule.Write = nil
		f.prints("ls -A", "")
		f.refuses("touch new")
		if f.log.Questions()[0].Writes {
			t.Error("the question says that the command can write")
		}
	})
}

func TestCeilingBoundsACommand(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.write("src/a", "a\n", "other", "PRIVATE")
		f.Rights.Ceilings = []rights.Ceiling{{Grant: rights.Grant{Read: paths("src/**")}, Restricts: []rights.Kind{rights.Read}}}
		f.prints("cat src/a && touch src/b", "a\n")
		f.refuses("cat other", "touch new")
	})
}

func TestCordonsFoldersAreOutOfReachWhenTheWorkspaceIsHome(t *testing.T) {
	f := newFixture(t, true)
	f.write(".local/state/cordon/log", "PRIVATE", ".cache/cordon/code", "PRIVATE")
	f.Env, f.CacheDir = append(f.Env, "HOME="+f.workspace), f.workspace+"/.cache/cordon"
	f.Rights.Deny = paths(f.workspace+"/.local/state/cordon", f.CacheDir)
	f.Rights.Protected = paths(f.workspace + "/.config/cordon")
	f.prints("ls ~ .cache/cordon", ".cache/cordon:\n\n/run/home:\n")
	f.refuses("cat .local/state/cordon/log", "cat .cache/cordon/code", "touch .cache/cordon/new", "mv .cache old", "mv .local old", "touch .config/cordon/agent.hcl")
}

func TestExtraReads(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.write("../skill/run", "skill\n", "../skill/.env", "PRIVATE")
		f.ExtraReads = []string{f.root + "/skill", f.root + "/missing"}
		f.prints("cat ../skill/run", "skill\n")
		f.refuses("cat ../skill/.env", "touch ../skill/new")
	})
}

func TestRepositoryAboveTheWorkspace(t *testing.T) {
	f := newFixture(t, true)
	testenv.Require(t, "git")
	f.commit(f.root, "work/readme")
	f.refuses("git log")
	f = fixtureAt(t, f.root)
	f.rule.Read = paths("../.git/**")
	f.prints("git log --format=%s", "first\n")
}

// commit makes dir a repository that holds one file.
func (f *fixture) commit(dir, file string) {
	git := exec.Command("sh", "-c", `git init -q && git add "$0" && git -c user.name=t -c user.email=t@example.com commit -qm first`, file)
	git.Dir, git.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	f.check(git.Run())
}

func TestBuildCacheIsKeptForOneRule(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.CacheDir = f.root + "/home/.cache/cordon"
		f.write("../home/.cache/go-build/x", "PRIVATE")
		f.prints("ls ~/.cache && echo kept >~/.cache/x", "")
		f.prints("cat ~/.cache/x", "kept\n")
		f.rule.Pattern = "sh **"
		f.prints("ls ~/.cache", "")
	})
}

func TestPipesAndSocketsAreMasked(t *testing.T) {
	f := newFixture(t, true)
	f.check(syscall.Mkfifo(f.workspace+"/pipe", 0o666))
	f.check(syscall.Mknod(f.workspace+"/socket", syscall.S_IFSOCK|0o666, 0))
	f.refuses("test -p pipe", "test -S socket", "cat pipe")
}

func TestUnlistableFolderIsHidden(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.write("closed/.env", "PRIVATE")
		f.check(os.Chmod(f.workspace+"/closed", 0o100))
		defer func() { f.check(os.Chmod(f.workspace+"/closed", 0o700)) }()
		f.refuses("cat closed/.env")
	})
}

func TestNetworkOnlyIfGranted(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		testenv.Require(t, "bash")
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		f.check(err)
		defer listener.Close()
		connect := fmt.Sprintf("bash -c ': </dev/tcp/127.0.0.1/%d'", listener.Addr().(*net.TCPAddr).Port)
		f.refuses(connect)
		f.rule.Network = true
		f.prints(connect, "")
		if !f.log.Questions()[1].Network {
			t.Error("the question does not mention the network")
		}
	})
}

func TestNewSessionDoesNotOutliveTheCommand(t *testing.T) {
	f := newFixture(t, true)
	f.prints(lingering+"setsid sleep 300 & cat alive", "yes\n")
	if f.lingers() {
		t.Error("a process was alive after the command had returned")
	}
}

func TestToolchainsOnPath(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.write(
			"../home/sdk-1/bin/tool", "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/data\"", "../home/sdk-1/lib/data", "data\n",
			"../home/sdk-1/credentials", "PRIVATE", "../home/sdk-1/lib/licence", "PRIVATE",
			"../home/.local/bin/x", "", "../home/.local/share/keyring", "PRIVATE", "../home/bin/y", "", "../home/share/z", "PRIVATE",
			"../home/apps/bin/app", "#!/bin/sh\necho app",
		)
		home := f.root + "/home"
		f.check(os.Symlink("sdk-1", home+"/sdk"))
		f.check(os.Symlink(home+"/apps/bin/app", home+"/.local/bin/app"))
		f.check(os.Symlink("../outside", f.workspace+"/bin")) // as an earlier command could
		f.Rights.Deny = append(f.Rights.Deny, paths(home+"/sdk-1/lib/licence")...)
		f.Env = append(f.Env, "PATH="+strings.Join([]string{home + "/sdk/bin", home + "/.local/bin", home + "/bin", home, f.workspace + "/bin", "/usr/bin:/bin"}, ":"))
		f.prints("tool", "data\n")
		if got := f.run(request{Argv: []string{"app"}}); got.output != "app\n" {
			t.Errorf("a linked program gave %+v", got)
		}
		f.refuses("cat ~/sdk/credentials", "cat ~/sdk/lib/licence", "cat ~/.local/share/keyring", "cat ~/share/z", "cat ~/diary", "cat bin/file", "touch ~/sdk/bin/new")
	})
}

func TestTooManyMounts(t *testing.T) {
	f := newFixture(t, true)
	for i := range 2001 {
		f.write(fmt.Sprintf("keys/%d.pem", i), "")
	}
	f.fails(shell("true"), "deny whole folders")
	f.holdsOnly("keys", "readme")
}

func TestDailyCommands(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		for _, program := range []string{"git", "make", "python3", "go"} {
			testenv.Require(t, program)
		}
		f.Env = os.Environ()
		f.write("go.mod", "module m\n", "main.go", "package main\n\nfunc main() { println(\"go\") }\n", "secrets/a", "PRIVATE", ".env", "PRIVATE",
			"Makefile", "all:\n\t@echo made\n", "x.py", "import json, ssl\nprint('python')\n")
		f.prints("make -s && python3 x.py && go build -o /tmp/m ./... && /tmp/m", "made\npython\ngo\n")
		f.commit(f.workspace, "readme")
		f.prints("echo more >>readme && git log --format=%s && git status --short -uno && git diff --stat | wc -l", "first\n M readme\n2\n")
	})
}
