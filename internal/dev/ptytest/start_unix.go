//go:build unix

package ptytest

import (
	"os/exec"
	"syscall"
)

// controlling names the first standard file that will be the terminal.
func controlling(cmd *exec.Cmd) *syscall.SysProcAttr {
	fd := 2
	if cmd.Stdin == nil {
		fd = 0
	} else if cmd.Stdout == nil {
		fd = 1
	}
	return &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: fd}
}
