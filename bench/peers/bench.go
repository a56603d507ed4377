package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
	"cordon/internal/dev/wasmbuild"
)

const smallFile = "notes.txt"

var smallText = strings.Repeat("A line of a small text file, 32\n", 32)

const settings = `skill "wasi-read" {
  source = %q
  grant { read = ["**"] }
}

skill "compute" {
  source = %q
}
`

// A bench is a scratch folder with every contender built in it.
type bench struct {
	dir    string
	rounds int
	home   *scratch.Home
	notes  []string // for under the table
}

func (b *bench) module(name string) string { return filepath.Join(b.dir, "modules", name+".wasm") }

func (b *bench) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(b.dir, "bin", name)
}

func (b *bench) setUp() (err error) {
	ctx := context.Background()
	native := func(dir, name, pkg string) *exec.Cmd {
		cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", b.program(name), pkg)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
		return cmd
	}
	wasi := func(name string) *exec.Cmd {
		return wasmbuild.Go(ctx, ".", "build", "-trimpath", "-ldflags=-s -w", "-o", b.module(name), "./programs/"+name)
	}
	for _, build := range []*exec.Cmd{
		native("../..", "cordon", "./cmd/cordon"),
		native("../..", "wazero", "github.com/tetratelabs/wazero/cmd/wazero"), // the version that Cordon links
		native(".", "read", "./programs/read"), native(".", "compute", "./programs/compute"),
		wasi("read"), wasi("compute"),
	} {
		if _, err := output(build); err != nil {
			return err
		}
	}
	if err := wasmbuild.Reactor(ctx, "programs/plugin", b.module("plugin"), os.Stderr); err != nil {
		return err
	}
	if b.home, err = scratch.NewHome(filepath.Join(b.dir, "home"), fmt.Sprintf(settings, b.module("read"), b.module("compute"))); err != nil {
		return err
	}
	return scratch.Write(filepath.Join(b.home.Workspace, smallFile), smallText)
}

// output runs cmd to its end, with its output in a pipe.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(failed.Stderr))
	}
	return string(out), err
}

// process returns a function that runs argv in home's workspace.
func process(home *scratch.Home, argv ...string) func() (string, error) {
	env := home.Env()
	return func() (string, error) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = home.Workspace, env
		return output(cmd)
	}
}

func (b *bench) cordon(home *scratch.Home, args ...string) func() (string, error) {
	return process(home, append([]string{b.program("cordon"), "--policy", home.Policy}, args...)...)
}

// find returns the path of a peer's program, or "" with a note.
func (b *bench) find(program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		b.notes = append(b.notes, fmt.Sprintf("`%s` is not installed.", program))
		return ""
	}
	return path
}

// race leaves out the contenders that have nothing to call.
func (b *bench) race(contenders ...*timing.Contender) error {
	return timing.Race(b.rounds, slices.DeleteFunc(contenders, skipped)...)
}

func skipped(c *timing.Contender) bool { return c.Call == nil }
