//go:build unix && !linux

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// In a session of its own, the worker has no terminal and does not get its Ctrl-C.
func command() (*exec.Cmd, error) {
	program, err := os.Executable()
	return &exec.Cmd{Path: program, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true}}, err
}

func start(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }

func blockingPipe() (r, w *os.File, err error) { return os.Pipe() }
