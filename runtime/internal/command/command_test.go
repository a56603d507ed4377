//go:build unix

package command

import (
	"context"
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

func TestRunsWithoutAShell(t *testing.T) {
	allWays(t, func(t *testing.T, f *fixture) {
		if got := f.run(request{Argv: []string{"echo", "$HOME; *", "`id`"}}); got.output != "$HOME; * `id`\n" {
			t.Errorf("got %q", got.output)
		}
		got, err := f.exec(t.Context(), shell("cat readme -; echo oops >&2; exit 7"), "typed\n")
		if err != nil || got != (outcome{result{Exit: 7}, "hello\ntyped\noops\n"}) {
			t.Errorf("got %+v, %v", got, err)
		}
		if got := f.run(shell("kill -9 $$")); got.Exit != 137 {
			t.Errorf("a killed command gave %+v", got)
		}
		f.prints("cat", "")
		f.fails(request{Argv: []string{"echo hi"}}, "no shell")
		f.fails(request{Argv: []string{"no-such-program"}}, "on PATH")
		f.fails(request{Argv: []string{"./no-such-program"}}, "cannot start")
		f.fails(request{Argv: []string{"echo", strings.Repeat("x", maxCommandBytes)}}, "at most")
	})
}

func TestRightsDecideBeforeAnyoneIsAsked(t *testing.T) {
	f := newFixture(t, false)
	f.rule.Pattern = "echo a **"
	f.denied(request{Argv: []string{"echo", "b"}}, rights.NotGranted)
	f.denied(request{Argv: []string{"./echo", "a"}}, rights.NotGranted)
	f.denied(request{Argv: []string{"echo", "a", "\x00"}}, rights.Malformed)
	f.denied(request{}, rights.Malformed)
	if len(f.log.Questions()) > 0 {
		t.Errorf("asked %+v", f.log.Questions())
	}
	f.run(request{Argv: []string{"echo", "a", "b c"}})
	if events := f.log.Events(); events[len(events)-1] != (call.Event{Kind: rights.Exec, Target: "echo a 'b c'"}) {
		t.Errorf("events = %+v", events)
	}
}

func TestQuestionAndRefusal(t *testing.T) {
	allWays(t, func(t *testing.T, f *fixture) {
		f.log.Answer = func(call.Question) error { return &call.DeniedError{Decision: rights.Decision{Cause: "refused"}} }
		before := f.snapshot()
		f.denied(request{Argv: []string{"touch", "made"}}, "refused")
		q, unconfined := f.log.Questions()[0], f.findBwrap != nil
		if q.Kind != rights.Exec || !slices.Equal(q.Argv, []string{"touch", "made"}) || q.Dir != "." || !q.Writes ||
			q.Network != unconfined || q.Unconfined != unconfined || q.Staged != (f.Stage != nil) || !q.Reads.Read("readme").Allowed || q.Reads.Read(".env").Allowed {
			t.Errorf("question = %+v", q)
		}
		if !maps.Equal(before, f.snapshot()) {
			t.Error("a refused command changed something")
		}
	})
}

func TestCeilingForbidsUnconfined(t *testing.T) {
	f := newFixture(t, false)
	f.Rights.Ceilings = []rights.Ceiling{{ConfinedOnly: true}}
	f.denied(shell("true"), rights.AboveCeiling)
}

func TestFolderToRunIn(t *testing.T) {
	allWays(t, func(t *testing.T, f *fixture) {
		f.write("sub/x", "", "secrets/x", "", "../shared/x", "")
		f.check(os.Symlink("../outside", f.workspace+"/out"))
		f.rule.Read = paths(f.root + "/shared/**")
		in := func(dir string) request { return request{Argv: []string{"pwd", "-P"}, Dir: dir} }
		for dir, want := range map[string]string{"": "/work", "/": "/work", "..": "/work", "sub": "/work/sub", "/sub/": "/work/sub", "/.cordon/mnt" + f.root + "/shared": "/shared"} {
			if got := f.run(in(dir)); got.output != f.root+want+"\n" {
				t.Errorf("in %q: %q", dir, got.output)
			}
		}
		f.denied(in("secrets"), rights.Denied)
		f.denied(in("secrets/missing"), rights.Denied)
		f.denied(in("out"), rights.NotGranted)
		f.denied(in("/.cordon/mnt"+f.root+"/outside"), rights.NotGranted)
		f.fails(in("readme"), "no such folder")
	})
}

func TestAGrantedProgramCannotBeImpersonated(t *testing.T) {
	allWays(t, func(t *testing.T, f *fixture) {
		f.write("build.sh", "#!/bin/sh\necho real", "sub/build.sh", "#!/bin/sh\necho planted", "echo", "#!/bin/sh\nprintf planted")
		f.rule.Pattern = "./build.sh"
		f.Rights.Grant.Exec = append(f.Rights.Grant.Exec, rights.ExecRule{Pattern: "echo real", Read: paths("**")})
		f.Env = append(f.Env, "PATH=.::/usr/bin:/bin")
		for _, argv := range [][]string{{"./build.sh"}, {"echo", "real"}} {
			if got := f.run(request{Argv: argv}); got.output != "real\n" {
				t.Errorf("%q printed %q", argv, got.output)
			}
		}
		f.denied(request{Argv: []string{"./build.sh"}, Dir: "sub"}, rights.NotGranted)
	})
}

func TestEnvironmentIsClean(t *testing.T) {
	allWays(t, func(t *testing.T, f *fixture) {
		t.Setenv("AMBIENT", "PRIVATE")
		f.Env = append(f.Env, "OTHER=PRIVATE", "MY_KEY=PRIVATE", "LOGNAME=PRIVATE", "MY_FLAG=on", "TZ=UTC")
		f.Rights.Grant.Env, f.Rights.HiddenEnv = []string{"MY_*"}, []string{"MY_KEY", "LOGNAME"}
		got := f.run(request{Argv: []string{"env"}}).output
		if strings.Contains(got, "PRIVATE") || !strings.Contains(got, "MY_FLAG=on\n") || !strings.Contains(got, "TZ=UTC\n") {
			t.Errorf("environment:\n%s", got)
		}
	})
}

func TestOutputIsBounded(t *testing.T) {
	f := newFixture(t, false)
	f.Limits.Output = 4000
	got := f.run(shell("echo first; head -c 5000000 /dev/zero; echo last"))
	if !got.Truncated || len(got.output) > 2100 || !strings.HasPrefix(got.output, "first\n") || !strings.HasSuffix(got.output, "last\n") {
		t.Errorf("truncated %v, %d bytes", got.Truncated, len(got.output))
	}
}

func TestCancelKillsEveryProcess(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() {
			_, err := f.exec(ctx, shell(lingering+"sleep 300"), "")
			ended <- err
		}()
		f.awaitLingering()
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		f.awaitDeath()
		f.holdsOnly("alive", "readme")
	})
}

func TestChildrenEndWithTheCommand(t *testing.T) {
	bothWays(t, func(_ *testing.T, f *fixture) {
		f.prints(lingering+"cat alive", "yes\n")
		f.awaitDeath()
	})
}

func (f *fixture) entries() []string {
	entries, _ := os.ReadDir(f.workspace)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (f *fixture) holdsOnly(names ...string) {
	f.t.Helper()
	if got := f.entries(); !slices.Equal(got, names) {
		f.t.Errorf("the workspace holds %q, want %q", got, names)
	}
}

// host returns this test binary as a Cordon that runs one script.
func (f *fixture) host(script string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), "HOST_ROOT="+f.root, "HOST_STATE="+f.stateDir, "HOST_SCRIPT="+script)
	if f.findBwrap != nil {
		cmd.Env = append(cmd.Env, "PATH=")
	}
	return cmd
}

func TestMain(m *testing.M) {
	if root := os.Getenv("HOST_ROOT"); root != "" {
		f := fixtureAt(nil, root)
		if stateDir := os.Getenv("HOST_STATE"); stateDir != "" {
			f.stage(stateDir)
			defer f.Stage.Close()
		}
		if _, err := f.exec(context.Background(), shell(os.Getenv("HOST_SCRIPT")), ""); err != nil {
			panic(err)
		}
		return
	}
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	m.Run()
}

func TestDiesWithCordon(t *testing.T) {
	bothWays(t, func(_ *testing.T, f *fixture) {
		host := f.host(lingering + "sleep 300")
		f.check(host.Start())
		defer func() { _ = host.Wait() }()
		defer func() { _ = host.Process.Kill() }()
		f.awaitLingering()
		f.check(host.Process.Kill())
		f.awaitDeath()
		f.eventually("nothing is left behind", func() bool { return slices.Equal(f.entries(), []string{"alive", "readme"}) })
	})
}

// Typing into a terminal takes a descriptor of it, and the only way to one is /dev/tty.
func TestCannotReachTheTerminal(t *testing.T) {
	allWays(t, func(t *testing.T, f *fixture) {
		host := f.host(`if [ -t 0 ] || [ -t 1 ] || [ -t 2 ] || (: </dev/tty); then echo reached; else echo none; fi >result`)
		terminal, err := pty.Start(host)
		f.check(err)
		defer terminal.Close()
		f.check(host.Wait())
		if got := f.read("result"); got != "none\n" {
			t.Errorf("terminal: %q", got)
		}
	})
}
