// Package cli is the command line: flags, wiring and printing. Each command has a file.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"cordon/internal/base/dirs"
	"cordon/internal/cli/exit"
	"cordon/internal/terminal"
)

// app is what the commands share. A command returns an error from package exit
// to choose the exit code; any other gives 1.
type app struct {
	terminal *terminal.Terminal
	dirs     dirs.Dirs

	// The flags that every command has.
	configFile string
	policies   []string
	json, yes  bool

	// started is false while cobra is still reading the command line.
	started bool
	// onInterrupt is what Ctrl-C cancels.
	onInterrupt atomic.Pointer[context.CancelFunc]
}

// Main runs the program and returns its exit code.
func Main() (code int) {
	a := &app{terminal: terminal.New(terminal.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})}
	defer a.terminal.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a.onInterrupt.Store(&cancel)
	a.watchSignals(cancel)
	defer context.AfterFunc(ctx, a.endAnyway)()

	command, err := a.rootCommand().ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = exit.Errorf(exit.Usage, "%s\nSee `%s --help`.", strings.TrimSpace(err.Error()), command.CommandPath())
	}
	if errors.Is(err, terminal.ErrInterrupted) || err != nil && ctx.Err() != nil {
		return exit.Interrupted
	}
	if err != nil && !exit.WasShown(err) {
		a.terminal.Error(err.Error())
	}
	return exit.Code(err)
}

// printf writes a result to stdout. On a terminal it is escaped.
func (a *app) printf(format string, args ...any) error {
	out := a.terminal.Stdout()
	_, err := fmt.Fprintf(out, format, args...)
	return errors.Join(err, out.Close())
}

// printJSON writes value as one line.
func printJSON[T any](a *app, value T) error {
	out := a.terminal.Stdout()
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(value), out.Close())
}
