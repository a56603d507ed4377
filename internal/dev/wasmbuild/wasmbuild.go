// Package wasmbuild compiles Go skills, with the same result on every machine
// that has the same version of Go.
package wasmbuild

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// Go returns a go command, to be run in dir, that targets WASI and ignores the
// user's settings that would change the module.
func Go(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	// An empty variable would let the go env file through, so each has a value.
	cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0",
		"GOFLAGS=-buildvcs=false", "GOWORK=off", "GOFIPS140=off", "GOWASM=,", "GOEXPERIMENT=,")
	return cmd
}

// Reactor builds the main package in dir into the file module, whose path is
// relative to dir or absolute. The compiler's messages go to log.
func Reactor(ctx context.Context, dir, module string, log io.Writer) error {
	if _, err := os.Stat(dir); err != nil {
		return err
	}
	cmd := Go(ctx, dir, "build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s -w -buildid=", "-o="+module, ".")
	cmd.Stdout, cmd.Stderr = log, log
	err := cmd.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("building a skill needs the go command, version 1.24 or later; install it from https://go.dev/dl")
	}
	if err != nil {
		return fmt.Errorf("go build failed in %s: %w", dir, err)
	}
	return nil
}
