// Package process starts and ends worker processes.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"cordon/runtime/internal/wire"
	"cordon/runtime/internal/worker"
)

// ErrOutOfMemory marks a worker that died at its bound on memory.
var ErrOutOfMemory = errors.New("the worker ran out of memory")

// A Process is a worker. Apart from Kill, it is for one goroutine at a time.
type Process struct {
	Conn *wire.Conn
	// Missing says why Landlock, seccomp and rlimits, in that order, do not
	// confine it. The worker said so before it read anything.
	Missing [3]string

	cmd        *exec.Cmd
	to, from   *os.File
	stderrHead stderrHead
	exited     chan struct{}
}

// Start runs this program again as a worker, with an empty environment, and
// waits until its wall stands. Close it afterwards.
func Start(ctx context.Context, config worker.Config) (*Process, error) {
	p, err := spawn(config)
	if err != nil {
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	hello, err := p.receive(ctx, nil, wire.Hello)
	if err == nil && copy(p.Missing[:], wire.SplitStrings(hello.Text)) != len(p.Missing) {
		err = fmt.Errorf("the worker sent a %w", wire.ErrMalformed)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func spawn(config worker.Config) (*Process, error) {
	cmd, err := command()
	if err != nil {
		return nil, err
	}
	stdin, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	from, stdout, err := blockingPipe()
	if err != nil {
		return nil, errors.Join(err, to.Close())
	}
	defer stdout.Close()
	p := &Process{Conn: wire.ToWorker(wire.Eager(from), to), cmd: cmd, to: to, from: from, exited: make(chan struct{})}
	cmd.Args = append([]string{"cordon-worker"}, config.Args()...)
	cmd.Env = []string{}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &p.stderrHead

	started := make(chan error)
	go func() {
		// Linux kills the worker when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		release, err := start(cmd)
		started <- err
		if err == nil {
			_ = cmd.Wait()
			release()
		}
	}()
	if err := <-started; err != nil {
		return nil, errors.Join(err, to.Close(), from.Close())
	}
	return p, nil
}

// Do sends a request during which the worker may ask for nothing, and returns
// its Done frame. The worker is killed if ctx ends first.
func (p *Process) Do(ctx context.Context, request wire.Frame) (wire.Frame, error) {
	return p.receive(ctx, &request, wire.Done)
}

func (p *Process) receive(ctx context.Context, after *wire.Frame, kind wire.Kind) (reply wire.Frame, err error) {
	stop := context.AfterFunc(ctx, p.Kill)
	if after != nil {
		err = p.Conn.Send(*after)
	}
	if err == nil {
		reply, err = p.Conn.Receive()
	}
	switch {
	case !stop():
		return wire.Frame{}, context.Cause(ctx)
	case errors.Is(err, wire.ErrMalformed), err == nil && reply.Kind != kind:
		return wire.Frame{}, fmt.Errorf("the worker sent a %w", wire.ErrMalformed)
	case err != nil:
		return wire.Frame{}, p.ExitCause()
	}
	return reply, nil
}

// Kill ends the worker at once, whatever it is doing.
func (p *Process) Kill() { _ = p.cmd.Process.Kill() }

// Close kills the worker and waits until it is gone. It may be called again.
func (p *Process) Close() {
	p.Kill()
	<-p.exited
	_, _ = p.to.Close(), p.from.Close()
}

// ExitCause closes a worker that has hung up, and says what became of it.
func (p *Process) ExitCause() error {
	p.Close()
	words := string(p.stderrHead)
	for _, sign := range []string{
		"out of memory", "cannot allocate memory",
		"runtime.(*spanQueue)",  // Go's collector uses a failed allocation without looking
		"pthread_create failed", // with cgo, there was no room for a thread's stack
		"failed to allocate",    // the race detector
	} {
		if strings.Contains(words, sign) {
			return ErrOutOfMemory
		}
	}
	if line, _, _ := strings.Cut(strings.TrimSpace(words), "\n"); line != "" {
		return fmt.Errorf("the worker died: %.200q", line)
	}
	return fmt.Errorf("the worker died: %v", p.cmd.ProcessState)
}

// stderrHead keeps the start of a worker's standard error, where Go reports a crash.
type stderrHead []byte

func (w *stderrHead) Write(p []byte) (int, error) {
	const kept = 1 << 10
	*w = append(*w, p[:min(len(p), kept-len(*w))]...)
	return len(p), nil
}
