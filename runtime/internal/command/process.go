package command

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"cordon/runtime/rights"
)

// drainTime is how long to wait for a pipe that an unconfined command has
// handed to a process outside its group.
const drainTime = 2 * time.Second

// A child is a started program, with all that it starts.
type child interface {
	Kill()
	// Wait returns the exit status once all of it has ended.
	Wait() int
}

// staging holds the writes of a staged command.
type staging interface {
	// offer judges what has been written so far, and hands on what is allowed.
	offer(ctx context.Context, to Options) error
	// discard drops the rest.
	discard()
}

// process is a command that has been started.
type process struct {
	*launch
	output *output
	child  child
	// staged is nil if its writes reach the host at once.
	staged staging
	killed atomic.Bool
	// done is closed once all of it has ended and the fields below are set.
	done chan struct{}

	exit int
	// neverRan means that the sandbox could not start the program. The output says why.
	neverRan bool
	// stopped says why the sandbox killed it.
	stopped error
	// refusals are the changes that it made at once and that were taken back.
	refusals []rights.Decision
	// withheld are the files that it may have failed for.
	withheld []rights.Decision

	// unpublished holds each port of which the output says that it could not be opened.
	unpublished sync.Map

	settling sync.Mutex
	settled  atomic.Bool
	// dropsChanges marks one whose staged writes are not to be offered.
	dropsChanges bool
}

// stop kills the process and waits until it is gone.
func (p *process) stop() {
	if p.running() {
		p.killed.Store(true)
		p.child.Kill()
	}
	<-p.done
}

// await waits for the process, or kills it when ctx ends. An error says why it has no result.
func (p *process) await(ctx context.Context, to Options) error {
	select {
	case <-p.done:
	case <-ctx.Done():
		p.stop()
	}
	err := p.stopped
	if p.killed.Load() && ctx.Err() != nil {
		err = ctx.Err()
	} else if p.neverRan {
		output, _ := p.output.contents()
		err = fmt.Errorf("cannot start %s in the sandbox, which holds only the system's folders, PATH and what is granted: %s",
			p.argv[0], strings.TrimSpace(string(output)))
	}
	if err != nil {
		_ = p.settle(ctx, to) // which only reports, and tidies up
	}
	return err
}

// note adds a line of Cordon's own to the output.
func (p *process) note(text string) {
	line := "\ncordon: " + text + "\n"
	_, _ = io.WriteString(p.output, line)
	if p.streams.Stderr != nil {
		_, _ = io.WriteString(p.streams.Stderr, line)
	}
}

func (p *process) running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// grouped is a child in a process group of its own.
type grouped struct {
	cmd   *exec.Cmd
	group *group
}

// startGrouped starts cmd. If Cordon ends first, the group is killed and the
// empty folders in placeholders are removed.
func startGrouped(cmd *exec.Cmd, stdio [3]*os.File, placeholders []string) (child, error) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdio[0], stdio[1], stdio[2]
	group, err := startGroup(cmd, placeholders)
	return grouped{cmd, group}, err
}

func (g grouped) Kill() { g.group.kill() }

func (g grouped) Wait() int {
	_ = g.cmd.Wait() // the status says what happened
	g.group.close()
	return exitStatus(g.cmd.ProcessState)
}

func (l *launch) startUnconfined() (*process, error) {
	cmd := &exec.Cmd{Path: l.program, Args: l.argv, Dir: l.dir, Env: l.environment(false)}
	start := func(stdio [3]*os.File) (child, error) { return startGrouped(cmd, stdio, nil) }
	return l.spawn(start, func(*process) {})
}

// spawn connects the streams and calls start. When the child has ended and its
// output is read, it calls finish.
func (l *launch) spawn(start func(stdio [3]*os.File) (child, error), finish func(*process)) (*process, error) {
	p := &process{launch: l, output: newOutput(l.Limits.Output), done: make(chan struct{})}
	pipes, err := l.streams.connect(p.output)
	if err != nil {
		return nil, err
	}
	started := make(chan error)
	go func() {
		defer close(p.done)
		// Linux tells a child of its parent's death when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		p.child, err = start(pipes.theirs)
		if err != nil {
			pipes.close()
			started <- err
			return
		}
		drained := pipes.copy()
		started <- nil
		p.exit = p.child.Wait()
		select {
		case <-drained:
		case <-time.After(drainTime):
		}
		pipes.close()
		<-drained
		finish(p)
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", l.argv[0], err)
	}
	return p, nil
}
