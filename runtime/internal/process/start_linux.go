package process

import (
	"os"
	"os/exec"
	"syscall"
)

// command names the running program even if its file has been replaced. In a
// session of its own, the worker has no terminal and does not get its Ctrl-C.
func command() (*exec.Cmd, error) {
	return &exec.Cmd{Path: "/proc/self/exe", Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}}, nil
}

func start(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }

// blockingPipe stays out of Go's poller, which would wake a thread for each message.
func blockingPipe() (r, w *os.File, err error) {
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC); err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(ends[0]), "|0"), os.NewFile(uintptr(ends[1]), "|1"), nil
}
