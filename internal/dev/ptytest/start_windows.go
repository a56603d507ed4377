package ptytest

import (
	"os/exec"
	"syscall"
)

func controlling(*exec.Cmd) *syscall.SysProcAttr { return nil }
