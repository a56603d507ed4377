// Package worker is the process in which a module is compiled or run.
//
// A program that imports it becomes a worker, before its main function, when it
// is started with the arguments of a [Config]. A worker speaks package wire on
// its standard input and output, and raises its wall before it reads anything.
package worker

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"cordon/runtime/internal/wall"
	"cordon/runtime/internal/wire"
)

const marker = "--cordon-worker"

// A Role is what a worker is for.
type Role string

// The roles. A builder never runs a module's code, and a runner can write no file.
const (
	Probe   Role = "probe" // report the wall and exit
	Builder Role = "build" // compile one module into Dir
	Runner  Role = "run"   // serve calls of the module compiled into Dir
)

// A Reset is how a runner gets back to a clean state.
type Reset string

// The ways to reset. A runner falls back to a slower one where it must.
const (
	Fastest Reset = ""      // restore only the pages that were written
	Copy    Reset = "copy"  // copy the whole snapshot back
	Fresh   Reset = "fresh" // make and initialize a new instance
)

// Config is all that a worker is told before its wall stands.
type Config struct {
	Role Role
	Dir  string
	// Memory bounds a builder's heap, or a guest's linear memory.
	Memory int64
	Reset  Reset
}

// Args returns the arguments, after the program's name, that start the worker.
func (c Config) Args() []string {
	return []string{marker, string(c.Role), c.Dir, strconv.FormatInt(c.Memory, 10), string(c.Reset)}
}

func parseArgs(args []string) (c Config, ok bool) {
	if len(args) != 5 || args[0] != marker {
		return Config{}, false
	}
	memory, err := strconv.ParseInt(args[3], 10, 64)
	return Config{Role: Role(args[1]), Dir: args[2], Memory: memory, Reset: Reset(args[4])}, err == nil
}

func init() {
	if c, ok := parseArgs(os.Args[min(1, len(os.Args)):]); ok {
		os.Exit(work(c, wire.Eager(os.Stdin), os.Stdout))
	}
}

// work plays the role until the host hangs up, and returns the exit status.
func work(c Config, in io.Reader, out io.Writer) int {
	settle()
	conn := wire.ToHost(in, out)
	var err error
	switch c.Role {
	case Builder:
		err = build(c, conn)
	case Runner:
		err = run(c, conn)
	default:
		err = greet(conn, wall.Raise(wall.Options{Memory: runnerOverhead}))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func greet(conn *wire.Conn, report wall.Report) error {
	missing := make([]string, 3)
	for i, err := range []error{report.Landlock, report.Seccomp, report.Rlimits} {
		if err != nil {
			missing[i] = err.Error()
		}
	}
	return conn.Send(wire.Frame{Kind: wire.Hello, Text: wire.JoinStrings(missing)})
}

// An ending is an error that has its own outcome in a Done frame.
type ending struct {
	outcome int64
	cause   string
}

func (e *ending) Error() string { return e.cause }

// done reports how a request ended.
func done(conn *wire.Conn, status int32, err error) error {
	frame := wire.Frame{Kind: wire.Done, A: wire.Exited, B: int64(status)}
	if err != nil {
		frame.A, frame.Text = wire.Failed, err.Error()
		if e, ok := errors.AsType[*ending](err); ok {
			frame.A, frame.Text = e.outcome, e.cause
		}
		frame.Text = frame.Text[:min(len(frame.Text), wire.MaxText)]
	}
	return conn.Send(frame)
}
