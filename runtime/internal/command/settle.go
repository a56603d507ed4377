package command

import (
	"bytes"
	"context"
	"slices"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// killedStatuses are those of SIGINT, SIGKILL, SIGTERM and SIGXFSZ, after which files may be half written.
var killedStatuses = []int{130, 137, 143, 153}

// settle ends the business of a process that has ended, once: it offers its
// changes, unless it was killed, and reports what was refused.
func (p *process) settle(ctx context.Context, to Options) (err error) {
	p.settling.Lock()
	defer p.settling.Unlock()
	if p.running() || p.settled.Swap(true) {
		return nil
	}
	for _, refusal := range p.refusals {
		err = call.Deny(p.speakingTo(to.Supervisor), refusal)
	}
	for _, d := range p.withheld {
		p.speakingTo(to.Supervisor).Observe(call.Event{Withheld: &d})
	}
	if p.staged == nil {
		return err
	}
	defer p.staged.discard()
	if p.wasKilled() || p.neverRan || p.dropsChanges {
		return nil
	}
	if p.exit != 0 {
		output, _ := p.output.contents()
		to.Supervisor = afterFailure{to.Supervisor, p.exit, lastLine(output)}
	}
	return p.staged.offer(ctx, to)
}

// afterFailure adds how a command failed to the question about its changes, which comes before its output.
type afterFailure struct {
	call.Supervisor
	exit     int
	lastLine string
}

func (a afterFailure) Ask(ctx context.Context, question call.Question) error {
	question.Exit, question.LastLine = a.exit, a.lastLine
	return a.Supervisor.Ask(ctx, question)
}

func lastLine(output []byte) string {
	output = bytes.TrimSpace(output)
	return string(output[bytes.LastIndexAny(output, "\r\n")+1:])
}

// abandon kills a process that nobody will hear of, and returns the refusals that nobody has.
func (p *process) abandon() []rights.Decision {
	p.stop()
	p.settling.Lock()
	defer p.settling.Unlock()
	if p.settled.Swap(true) {
		return nil
	}
	if p.staged != nil {
		p.staged.discard()
	}
	return p.refusals
}

func (p *process) wasKilled() bool {
	return p.killed.Load() || p.stopped != nil || slices.Contains(killedStatuses, p.exit)
}

// speakingTo returns a supervisor that is told which command each thing comes from.
func (l *launch) speakingTo(supervisor call.Supervisor) call.Supervisor {
	return attributed{supervisor, l}
}

type attributed struct {
	supervisor call.Supervisor
	launch     *launch
}

func (a attributed) Ask(ctx context.Context, question call.Question) error {
	question.Argv, question.Dir, question.Job = a.launch.question.Argv, a.launch.question.Dir, a.launch.question.Job
	return a.supervisor.Ask(ctx, question)
}

func (a attributed) Observe(event call.Event) {
	event.Command = rights.CommandLine(a.launch.question.Argv)
	a.supervisor.Observe(event)
}
