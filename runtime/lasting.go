package runtime

// This file holds what outlives the call that starts it, and serves later ones.

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"

	"cordon/runtime/internal/command"
	"cordon/runtime/internal/web"
)

// relay is the Supervisor of a lasting thing. It speaks to the call in progress,
// or else, as a job does, to the last one.
type relay struct {
	mu      sync.Mutex
	monitor *monitor
	// call is nil between calls.
	call context.Context
}

func (r *relay) now() (*monitor, context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.monitor, r.call
}

func (r *relay) set(m *monitor, call context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.monitor, r.call = m, call
}

// attend lends the relay to a call until the result is called.
func (r *relay) attend(ctx context.Context, o command.Options) (leave func()) {
	m := o.Supervisor.(*monitor)
	r.set(m, ctx)
	return func() { r.set(m, nil) }
}

func (r *relay) Ask(ctx context.Context, question Question) error {
	m, call := r.now()
	if call == nil {
		return m.Ask(ctx, question)
	}
	question.Job = question.Job && question.Method == "" // a request has somebody to wait for it
	return m.Ask(call, question)
}

func (r *relay) Observe(event Event) {
	m, _ := r.now()
	m.Observe(event)
}

// Pause stops the clock of the call in progress, while a person answers something.
func (r *relay) Pause() (resume func()) {
	m, _ := r.now()
	m.pause()
	return m.resume
}

// A Program is a native command that outlives the call that started it. It
// sees later changes to its files, and has no limit on time or output.
type Program struct {
	relay
	runtime *Runtime
	program command.Program
}

// StartProgram starts what [Runtime.RunProgram] runs. Its streams stay in use until
// it ends. Its requests go to the Supervisor of the latest call. Stop it afterwards.
func (r *Runtime) StartProgram(ctx context.Context, c Call, dir string) (*Program, error) {
	p := &Program{runtime: r}
	err := r.withCommands(ctx, c, func(ctx context.Context, o command.Options) (err error) {
		defer p.attend(ctx, o)()
		o.Supervisor = &p.relay
		streams := command.Streams{Stdin: c.Stdin, Stdout: c.Stdout, Stderr: cmp.Or(c.Stderr, io.Discard)}
		p.program, err = command.Start(ctx, o, c.Args, dir, streams, true)
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Done is closed when the program has ended.
func (p *Program) Done() <-chan struct{} { return p.program.Done() }

// During shows the program its files as they are now, and calls do, under c's time
// limit. If that succeeds, what the program wrote meanwhile is a change of c's.
// If not, stop the program, or a later call gets those changes. Calls must take turns.
func (p *Program) During(ctx context.Context, c Call, do func(context.Context) error) error {
	return p.runtime.withCommands(ctx, c, func(ctx context.Context, o command.Options) error {
		defer p.attend(ctx, o)()
		if err := do(ctx); err != nil {
			return err
		}
		return p.program.Offer(ctx, o)
	})
}

// Outcome drops the unsettled writes of a program that is Done, tells c of what
// it may have missed, and returns the results of [Runtime.RunProgram].
func (p *Program) Outcome(ctx context.Context, c Call) (exit int, err error) {
	err = p.runtime.withCommands(ctx, c, func(ctx context.Context, o command.Options) error {
		exit, err = p.program.Discard(ctx, o)
		return err
	})
	return exit, err
}

// Stop kills the program, waits until it is gone, and drops its unsettled writes.
func (p *Program) Stop() { p.program.Stop() }

// A Broker sends the requests of a client that the host itself runs, as it sends
// a module's. They go to the Supervisor of the latest call.
type Broker struct {
	relay
	runtime   *Runtime
	transport *web.Transport
}

// NewBroker takes its rights and secrets from c. Send nothing before the first
// call of During, and stop it afterwards.
func (r *Runtime) NewBroker(c Call) *Broker {
	b := &Broker{runtime: r}
	b.transport = web.NewTransport(web.Options{Rights: c.Rights, Supervisor: &b.relay, Secrets: c.Secrets, Env: c.Env})
	return b
}

// RoundTrip implements [http.RoundTripper].
func (b *Broker) RoundTrip(request *http.Request) (*http.Response, error) {
	return b.transport.RoundTrip(request)
}

// During calls do under c's time limit. Calls must take turns.
func (b *Broker) During(ctx context.Context, c Call, do func(context.Context) error) error {
	return b.runtime.withCommands(ctx, c, func(ctx context.Context, o command.Options) error {
		defer b.attend(ctx, o)()
		return do(ctx)
	})
}

// Stop closes the idle connections.
func (b *Broker) Stop() { b.transport.Close() }
