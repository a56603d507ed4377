package main

// This file holds the calls that run native code: staged commands, and the tools of an MCP server.

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"cordon/bench/internal/scratch"
)

// hasSandbox is false where each command would need a person's answer.
const hasSandbox = runtime.GOOS == "linux"

const programSettings = `skill "proc.run" {
  grant {
    ask = []
    exec "sh **" {
      read  = ["folder*/**"]
      write = ["out/**"]
    }
  }
  limits { time = "10m" }
}

mcp "server" {
  command = [%q]
  grant {
    ask   = []
    read  = ["folder*/**"]
    write = ["out/**"]
  }
  limits { time = "10m" }
}
`

// buildServer returns the settings for the commands and the server.
func buildServer(dir string) (string, error) {
	program := filepath.Join(dir, "bin", "server")
	if printed, err := exec.Command("go", "build", "-o", program, "cordon/bench/internal/server").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the MCP server: %w: %s", err, printed)
	}
	return fmt.Sprintf(programSettings, program), nil
}

func outputOf(n int) (name, text string) {
	return fmt.Sprintf("out/call%d", n), fmt.Sprintf("call%d", n)
}

// command checks that what a command writes reaches the workspace.
func (r *result) command(s scratch.Session, skill, n int) error {
	name, text := outputOf(n)
	if err := expectLine(s, fmt.Sprintf("~run sh -c 'echo %s > %s; cat %s'", text, name, fileOf(skill)), "", textOf(skill))(); err != nil {
		return err
	}
	return r.takeOutput(n)
}

func serverRead(s scratch.Session, skill int) error {
	return expectLine(s, "~server.read "+fileOf(skill), "", textOf(skill)+"\n")()
}

func (r *result) serverWrite(s scratch.Session, n int) error {
	name, text := outputOf(n)
	if err := expectLine(s, "~server.write "+name+" "+text, "", "written\n")(); err != nil {
		return err
	}
	return r.takeOutput(n)
}

// serverCrash checks that the write of a server that dies is dropped.
func (r *result) serverCrash(s scratch.Session, n int) error {
	name, _ := outputOf(n)
	if got := s.Do(context.Background(), "~server.crash "+name, nil); !strings.Contains(got.Error, "exit status 7") {
		return fmt.Errorf("a server's crash gave exit %d: %s", got.Exit, got.Error)
	}
	if _, err := os.Lstat(filepath.Join(r.workspace, name)); err == nil {
		return fmt.Errorf("a server that crashed has written %s", name)
	}
	return nil
}

// takeOutput checks a call's file and removes it, which the running server must follow.
func (r *result) takeOutput(n int) error {
	name, want := outputOf(n)
	path := filepath.Join(r.workspace, name)
	if got, err := os.ReadFile(path); err != nil {
		return err
	} else if string(got) != want+"\n" {
		return fmt.Errorf("%s holds %.200q", name, got)
	}
	return os.Remove(path)
}

// checkOutputs fails if a file has come back, or a dropped one has come late.
func (r *result) checkOutputs() error {
	left, err := os.ReadDir(filepath.Join(r.workspace, "out"))
	if len(left) > 0 {
		return fmt.Errorf("out/%s is there, and no call should have left it", left[0].Name())
	}
	return err
}
