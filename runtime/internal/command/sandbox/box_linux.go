package sandbox

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/gitrepo"
	"cordon/runtime/rights"
)

// Spec describes one command. Its paths are absolute.
type Spec struct {
	Files   *rights.Rights
	Network bool
	Limits  call.Limits
	// ExtraReads are folders that are readable under the denies.
	ExtraReads []string
	// Tools are folders of Cordon's that are readable whole, and Data those that are written at once.
	Tools, Data []string

	Argv []string
	// Program is where Argv[0] was found, if that was on PATH.
	Program string
	Dir     string
	// Env also tells where the toolchains are.
	Env []string
	// Home is the user's home, and Cache the host folder to show at ~/.cache.
	// Either may be empty.
	Home, Cache string
	// OwnHome, if set, is the folder of Data that HOME names.
	OwnHome string
	// Given holds small files by their paths in the sandbox, where "~/" is the home.
	Given map[string][]byte
	// Wire is nil if the command has the whole network, or a loopback and nothing else.
	Wire *Wire
	// Downloads is the host folder that keeps Go's and Cargo's packages, or is empty.
	// Fetches lets the command add to it.
	Downloads string
	Fetches   bool
	// Git, if not nil, says what the command is shown of repositories.
	Git *gitrepo.View
}

// box is what both kinds of sandbox have: bubblewrap, its reports and the limits.
type box struct {
	// Cmd is bubblewrap's command line.
	Cmd *exec.Cmd

	view *view
	// ended is closed when no process is left in the sandbox and the next two are set.
	ended       chan struct{}
	ran         bool
	lostInstall string
	// diskUsed measures what the command has written, or is nil if that cannot be told.
	diskUsed func() int64

	mu sync.Mutex
	// first is a pidfd of the process with which the whole sandbox ends, or -1.
	first   int
	stopped error
}

// compose writes the command line for v, and starts to follow the sandbox.
func (b *box) compose(bwrap string, v *view, isolation ...string) error {
	b.Cmd, b.view = &exec.Cmd{Path: bwrap, Dir: "/"}, v
	line := commandLine{cmd: b.Cmd}
	line.isolate(isolation...)
	if err := line.filter(); err != nil {
		return err
	}
	if err := line.mount(v.mounts, min(v.Limits.CommandMemory, v.Limits.CommandDisk)); err != nil {
		return err
	}
	status, statusWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	line.add("--json-status-fd", line.pass(statusWriter))
	held, release, err := os.Pipe()
	if err != nil {
		status.Close()
		return err
	}
	line.add("--block-fd", line.pass(held), "--chdir", v.Dir, "--")
	line.add(v.Argv...)
	// Git would otherwise stop looking for its repository at the nearest mount.
	b.Cmd.Env = append(slices.Clone(v.Env), "HOME="+v.home, "TMPDIR=/tmp", "GIT_DISCOVERY_ACROSS_FILESYSTEM=1")
	if v.OwnHome != "" {
		b.Cmd.Env = append(b.Cmd.Env, v.moveHome()...)
	}
	b.ended = make(chan struct{})
	go b.follow(status, release)
	return nil
}

// moveHome returns the variables for OwnHome. Nothing is mounted there, as an earlier
// run could have left a link, so git is led to the settings that it is given.
func (v *view) moveHome() []string {
	if v.mounts.at(v.home+"/.gitconfig") == given {
		_ = os.Symlink(v.home+"/.gitconfig", v.OwnHome+"/.gitconfig") // it may be there already
	}
	return []string{"HOME=" + v.OwnHome, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.excludesFile", "GIT_CONFIG_VALUE_0=" + v.home + "/.config/git/ignore"}
}

// exitTime bounds the wait for killed processes, which a dead file server can hold up.
const exitTime = 10 * time.Second

// follow reads bubblewrap's reports. The command starts when release is closed.
// Bubblewrap ends before the rest of the sandbox does, and the first process ends last.
func (b *box) follow(status, release *os.File) {
	defer close(b.ended)
	defer status.Close()
	defer release.Close()
	reports := json.NewDecoder(status)
	var started struct {
		Child int `json:"child-pid"`
	}
	if reports.Decode(&started) != nil {
		return
	}
	b.hold(started.Child)
	stopMetering := b.enforceLimits(started.Child)
	lookInHome := b.watchHome(started.Child)
	release.Close()
	for {
		var report struct {
			Exit *int `json:"exit-code"`
		}
		if reports.Decode(&report) != nil {
			break
		}
		b.ran = b.ran || report.Exit != nil
	}
	stopMetering()
	b.awaitFirst()
	b.lostInstall = lookInHome()
}

func (b *box) hold(pid int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.first, _ = unix.PidfdOpen(pid, 0) // -1 if it is gone already
	if b.stopped != nil {
		b.killFirst()
	}
}

func (b *box) killFirst() {
	if b.first >= 0 {
		_ = unix.PidfdSendSignal(b.first, unix.SIGKILL, nil, 0)
	}
}

// awaitFirst also kills it: if bubblewrap was killed early, nothing else would.
func (b *box) awaitFirst() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.killFirst()
	for b.first >= 0 {
		_, err := unix.Poll([]unix.PollFd{{Fd: int32(b.first), Events: unix.POLLIN}}, int(exitTime.Milliseconds()))
		if err != unix.EINTR {
			unix.Close(b.first)
			b.first = -1
		}
	}
}

// stop kills every process in the sandbox. The first cause is kept.
func (b *box) stop(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped == nil {
		b.stopped = cause
	}
	b.killFirst()
}

// Started closes the host's copies of the files that Cmd was given.
func (b *box) Started() {
	if b.Cmd == nil {
		return
	}
	for _, file := range b.Cmd.ExtraFiles {
		file.Close()
	}
}

// awaitEnd returns once the sandbox is empty, or was never made.
func (b *box) awaitEnd() {
	b.Started()
	if b.ended != nil {
		<-b.ended
	}
}

// Ran reports, once the sandbox is empty, whether the program ran to its end.
func (b *box) Ran() bool { return b.ran }

// Stopped says why the sandbox itself killed the command, or is nil.
func (b *box) Stopped() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stopped
}

// Shows reports whether the host's path lies in a folder that the command was given.
func (b *box) Shows(path string) bool { return b.view.mounts.at(path).showsHost() }

// IsTemporary reports whether path lies in the command's own /tmp or cache.
func (b *box) IsTemporary(path string) bool {
	return within("/tmp", path) && !within(b.view.home, path) || within(b.view.home+"/.cache", path)
}

// Hidden returns the files and folders that were kept from the command, in those that it was given.
func (b *box) Hidden() []string { return b.view.hidden }
