//go:build unix

package command

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// group is a process group.
type group struct {
	mu sync.Mutex
	// id is 0 once the system may have given it to another group.
	id int

	// watchdog kills the group when lifeline closes, as it does if Cordon is killed.
	watchdog *exec.Cmd
	lifeline io.Closer
}

// watchdogScript is given a group's id or 0 as $0, and then the folders to remove. A
// folder that another command still holds locked is left for that one.
const watchdogScript = `read line
[ "$0" = 0 ] || kill -s KILL -- "-$0"
[ $# = 0 ] || sleep 0.2
for folder; do (flock -n 9 && rmdir "$folder") 9<"$folder"; done`

// startGroup starts cmd in a new session. That leaves it without a controlling
// terminal, so it can neither read the user's keys nor type into their shell.
func startGroup(cmd *exec.Cmd, placeholders []string) (*group, error) {
	if err := withholdDescriptors(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &group{id: cmd.Process.Pid}
	if err := g.guard(placeholders); err != nil {
		g.kill()
		_ = cmd.Wait()
		return nil, err
	}
	return g, nil
}

// guard starts the watchdog.
func (g *group) guard(placeholders []string) (err error) {
	g.watchdog = exec.Command("/bin/sh", append([]string{"-c", watchdogScript, strconv.Itoa(g.id)}, placeholders...)...)
	g.watchdog.Env, g.watchdog.SysProcAttr = []string{"PATH=" + defaultPath}, &syscall.SysProcAttr{Setsid: true}
	if g.lifeline, err = g.watchdog.StdinPipe(); err != nil {
		return err
	}
	return g.watchdog.Start()
}

// withholdDescriptors keeps from commands the files that Cordon itself inherited
// open. They would pass through bubblewrap, and one may be the terminal.
func withholdDescriptors() error {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

func (g *group) kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL) // it fails if none is left
	}
}

// close kills what is left of the group after its leader has ended.
func (g *group) close() {
	g.kill()
	g.mu.Lock()
	g.id = 0
	g.mu.Unlock()
	_ = g.watchdog.Process.Kill()
	_ = g.watchdog.Wait()
}

// exitStatus reports a signal as a shell does.
func exitStatus(state *os.ProcessState) int {
	if state != nil {
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal())
		}
	}
	return state.ExitCode()
}
