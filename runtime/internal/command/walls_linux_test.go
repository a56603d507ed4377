package command

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

func TestSystemCallsAreFiltered(t *testing.T) {
	confinedWays(t, func(_ *testing.T, f *fixture) {
		// Each would succeed, or fail in another way, without the filter.
		for call, errno := range map[string]unix.Errno{
			fmt.Sprint(unix.SYS_KEYCTL, ",0,-3,0"):                            unix.EPERM,
			fmt.Sprint(unix.SYS_UNSHARE, ",", unix.CLONE_NEWUSER):             unix.EPERM,
			fmt.Sprint(unix.SYS_CLONE, ",", unix.CLONE_NEWUSER|unix.CLONE_FS): unix.EPERM,
			fmt.Sprint(unix.SYS_PTRACE, ",", unix.PTRACE_SEIZE, ",99999,0,0"): unix.EPERM,
			fmt.Sprint(unix.SYS_PROCESS_VM_READV, ",1,0,0,0,0,0"):             unix.EPERM,
			fmt.Sprint(unix.SYS_SOCKET, ",", unix.AF_VSOCK, ",1,0"):           unix.EPERM,
			fmt.Sprint(unix.SYS_IOCTL, ",0,", unix.TIOCSTI, ",0"):             unix.EPERM,
			fmt.Sprint(unix.SYS_IO_URING_SETUP, ",1,0"):                       unix.ENOSYS,
			fmt.Sprint(unix.SYS_CLONE3, ",0,0"):                               unix.ENOSYS,
		} {
			f.prints(`perl -e 'print syscall(`+call+`), " ", $! + 0'`, fmt.Sprint("-1 ", int(errno)))
		}
		f.prints("cat /proc/keys 2>/dev/null | wc -c", "0\n")
	})
}

// Root owns these, and so needs no capability to change them.
func TestTheKernelsSettingsAndDevicesAreReadOnly(t *testing.T) {
	confinedWays(t, func(_ *testing.T, f *fixture) {
		f.prints("test -e /proc/sys/kernel/core_pattern && test ! -w /proc/sys/kernel/core_pattern && echo a >/dev/null && echo b >/dev/stdout", "b\n")
		if f.Stage != nil {
			f.prints(`grep -c " /dev/null ro," /proc/self/mountinfo`, "1\n")
		}
	})
}

func TestALinkThatACommandCouldPlantShowsNothing(t *testing.T) {
	confinedWays(t, func(_ *testing.T, f *fixture) {
		home := f.root + "/home"
		f.write("../home/bin/other", "", "../outside/bin/tool", "PRIVATE", "../outside/lib/data", "PRIVATE")
		// The person's own links lead into a workspace of dotfiles, and a command's lead on from there.
		for link, target := range map[string]string{
			home + "/.npmrc": "../work/npmrc", f.workspace + "/npmrc": "../outside/file",
			home + "/bin/tool": f.workspace + "/tool", f.workspace + "/tool": "../outside/bin/tool",
		} {
			f.check(os.Symlink(target, link))
		}
		f.Env = append(f.Env, "PATH="+home+"/bin:/usr/bin:/bin")
		f.refuses("cat ~/.npmrc", "cat ../outside/bin/tool", "cat ../outside/lib/data")
	})
}

func (f *fixture) meetsLimit(script, name string) {
	f.t.Helper()
	_, err := f.exec(f.t.Context(), shell(script), "")
	if limit, ok := errors.AsType[*call.LimitError](err); !ok || limit.Limit != name {
		f.t.Errorf("%s: got %v, want the %s limit", script, err, name)
	}
}

func TestLimitsBindTheWholeCommand(t *testing.T) {
	confinedWays(t, func(_ *testing.T, f *fixture) {
		f.Limits.CommandMemory, f.Limits.Processes = 64<<20, 20
		f.meetsLimit(`for i in 1 2 3 4; do perl -e '$x .= "x" x 1e5 for 1..250; sleep 60' & done; wait`, "command_memory")
		f.meetsLimit(`perl -e 'for (1..40) { my $pid = fork; last if defined $pid && !$pid } sleep 60'`, "processes")
		// Pages that processes share count once.
		f.prints(`perl -e '$x .= "x" x 1e5 for 1..250; fork; fork; select undef, undef, undef, 0.6'`, "")
		f.refuses("head -c 70000000 /dev/zero >/tmp/x", "head -c 70000000 /dev/zero >/dev/shm/x", "echo >/dev/x")
	})
}

func TestTheDiskLimitBindsStagedWrites(t *testing.T) {
	f := newStaged(t)
	f.Limits.CommandDisk = 1 << 20
	f.meetsLimit("head -c 2000000 /dev/zero >one", "command_disk")
	f.meetsLimit("for i in 1 2 3; do head -c 500000 /dev/zero >$i; done", "command_disk")
	f.meetsLimit("for i in 1 2 3; do head -c 500000 /dev/zero >$i; done; sleep 60", "command_disk")
	f.holdsOnly("readme")
}

func TestAFailureNamesWhatWasWithheld(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		f.write(".env", "PRIVATE")
		f.run(shell("cat .env"))
		f.run(shell("cat ~/diary"))
		f.run(shell("cat missing /usr/missing /tmp/missing"))
		f.run(shell("cat .env; true"))
		f.run(shell("echo 404 Not Found - GET https://packages.example/a.tgz; false"))
		var got []rights.Cause
		for _, event := range f.log.Events() {
			if event.Withheld != nil {
				got = append(got, event.Withheld.Cause)
			}
		}
		if !slices.Equal(got, []rights.Cause{rights.DeniedDefault, rights.NotGranted}) {
			t.Errorf("withheld: %q", got)
		}
		if got := f.run(shell("touch /usr/x")); !strings.Contains(got.output, "cordon: all but the granted folders") {
			t.Errorf("got %q", got.output)
		}
		for line, note := range map[string]string{
			"ENOENT: no such file or directory, mkdir '/usr/lib/node_modules/a'": "all but the granted folders",
			"write error: No space left on device":                               "/tmp and the home are in memory",
			"cannot connect to unix:///run/example.sock":                         "the machine's own sockets",
		} {
			if got := f.run(shell(`echo "` + line + `"; false`)); !strings.Contains(got.output, "cordon: "+note) {
				t.Errorf("got %q", got.output)
			}
		}
		if got := f.run(shell("cat /tmp/earlier")); !strings.Contains(got.output, "cordon: each command has a /tmp of its own") {
			t.Errorf("got %q", got.output)
		}
	})
}

func TestAToolThatIsLinkedOntoPathRunsFromAnotherProgram(t *testing.T) {
	confinedWays(t, func(_ *testing.T, f *fixture) {
		home := f.root + "/home"
		tool := home + "/.local/share/uv/tools/lint"
		f.write("../home/.local/share/uv/tools/lint/bin/lint", "#!"+tool+"/bin/python\ncat "+tool+"/lib/data",
			"../home/.local/share/uv/tools/lint/lib/data", "linted\n", "../home/.local/share/keyring", "PRIVATE", "../home/.local/bin/other", "")
		f.check(os.Symlink("/bin/sh", tool+"/bin/python"))
		f.check(os.Symlink(tool+"/bin/lint", home+"/.local/bin/lint"))
		f.check(os.Symlink(home+"/diary", home+"/.local/bin/diary"))
		f.check(os.Chmod(home+"/diary", 0o600))
		f.Env = append(f.Env, "PATH="+home+"/.local/bin:/usr/bin:/bin")
		f.prints("lint", "linted\n")
		f.refuses("cat ~/.local/share/keyring", "cat ~/diary")
	})
}

func TestAnInstallIntoTheDiscardedHomeIsPointedOut(t *testing.T) {
	confinedWays(t, func(t *testing.T, f *fixture) {
		home := f.root + "/home"
		f.write("../home/.local/bin/tool", "", "../home/go/bin/tool", "")
		f.Env = append(f.Env, "PATH="+home+"/.local/bin:/usr/bin:/bin")
		// A command may end before Cordon has found its home.
		f.eventually("the install is pointed out", func() bool {
			return strings.Contains(f.run(shell("mkdir -p ~/.cargo/bin; touch ~/.cargo/bin/new; sleep 0.3")).output, "installed in ~/.cargo/bin is gone")
		})
		// A toolchain that is shown is no install, nor is what a link leads to on the host.
		if got := f.run(shell("mkdir ~/go; ln -s " + home + "/go/bin ~/go/bin; sleep 0.3")); got.output != "" {
			t.Errorf("got %q", got.output)
		}
	})
}

func TestGitsFailureToMoveAnothersFolderIsExplained(t *testing.T) {
	got := newStaged(t).run(shell(`echo "fatal: renaming 'dir' failed: Invalid cross-device link"; false`))
	if !strings.Contains(got.output, "belongs to another user or group") {
		t.Errorf("got %q", got.output)
	}
}
