package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"cordon/internal/approval"
	"cordon/internal/base/fault"
	"cordon/internal/base/printable"
	"cordon/internal/mcp/client"
	"cordon/internal/skill/listing"
	"cordon/internal/skill/registry"
	"cordon/runtime"
)

// exitTime is how long a server whose input is closed gets to save its data and end.
const exitTime = 300 * time.Millisecond

// server is one MCP server. But for mu and visit, its fields belong to the call that has the turn.
type server struct {
	turn chan struct{}

	// link is nil while it is not running. program is set too, unless it is remote.
	link    link
	program *runtime.Program
	stdio   *client.Stdio
	client  *client.Client
	// started is the call that started it, and question what was agreed to then.
	started  runtime.Call
	question runtime.Question
	printed  *tail
	listing  listing.Listing
	// checked holds the entries of listing that were found to be as pinned.
	checked map[offer]bool

	mu sync.Mutex
	// visit is nil between calls.
	visit *visit
}

// link is the runtime's side of a server: its process, or its way to the broker.
type link interface {
	During(context.Context, runtime.Call, func(context.Context) error) error
	Pause() (resume func())
	Stop()
}

func (s *server) stop() {
	if s.stdio != nil {
		s.stdio.Close()
	}
	if s.program != nil {
		s.hasEnded(exitTime)
	}
	if s.client != nil {
		s.client.Close()
	}
	if s.link != nil {
		s.link.Stop()
	}
	s.link, s.program, s.stdio, s.client = nil, nil, nil, nil
}

func (s *server) hasEnded(within time.Duration) bool {
	if s.program == nil {
		return false
	}
	select {
	case <-s.program.Done():
		return true
	default:
	}
	if within == 0 {
		return false
	}
	select {
	case <-s.program.Done():
		return true
	case <-time.After(within):
		return false
	}
}

// visit is one call's use of a server.
type visit struct {
	*supervisor
	server *server
	served *registry.Served
	call   runtime.Call
	// ctx is set, under the server's mu, while the server is being talked to.
	ctx  context.Context
	link link
	// filling is held while a person has one of its forms.
	filling sync.Mutex
}

func (v *visit) name() string { return v.settings.Name }

func (v *visit) run(ctx context.Context) (*client.Result, error) {
	s := v.server
	// A process keeps the rights that it started with, so a mended grant needs another.
	if s.link != nil && (s.hasEnded(0) || !reflect.DeepEqual(s.started.Rights.Grant, v.call.Rights.Grant)) {
		s.stop()
	}
	wasRunning := s.link != nil
	result, err := v.exchange(ctx)
	if wasRunning && client.IsGone(err) {
		return v.exchange(ctx)
	}
	return result, err
}

func (v *visit) exchange(ctx context.Context) (result *client.Result, err error) {
	s := v.server
	if s.link == nil {
		err = v.start(ctx)
	} else if s.program != nil {
		err = v.settleFirst(ctx, approval.NewRequest(v.config, v.name(), s.question))
	}
	if err != nil {
		return nil, err
	}
	var refusal error
	answered := false
	err = s.link.During(ctx, v.lastingCall(), func(ctx context.Context) (err error) {
		defer v.attend(ctx)()
		if err := v.connect(ctx); err != nil {
			return err
		}
		result, refusal, err = v.request(ctx)
		answered = err == nil
		return err
	})
	if err != nil && !answered {
		return nil, v.failure(ctx, err)
	}
	return result, errors.Join(err, refusal)
}

// lastingCall has the rights that the runtime knows the server by.
func (v *visit) lastingCall() runtime.Call {
	call := v.call
	if v.server.program != nil {
		call.Rights = v.server.started.Rights.AsServer(v.server.started.Args, v.settings.Server.Process)
	}
	return call
}

func (v *visit) request(ctx context.Context) (result *client.Result, refusal, err error) {
	if err := v.list(ctx); err != nil {
		return nil, nil, err
	}
	name := v.served.Entry.Name
	if name == "" {
		return nil, nil, nil // the list was all that is wanted
	}
	if refusal := v.checkPin(); refusal != nil {
		return nil, refusal, nil
	}
	do := v.server.client.Call
	if v.served.IsPrompt {
		do = v.server.client.Prompt
	}
	result, err = do(ctx, name, json.RawMessage(v.call.Args[1]))
	return result, nil, err
}

// messageLimit leaves room for base64, and for a result that is there as text and as structure.
func (v *visit) messageLimit() int { return int(min(3*v.call.Limits.Output, 1<<30)) + listing.MaxBytes }

func (v *visit) start(ctx context.Context) error {
	s := v.server
	s.started, s.printed = v.call, &tail{}
	if v.settings.Server.URL != "" {
		s.link = v.gate.runtime.NewBroker(v.call)
		return nil
	}
	launch, err := v.served.Launch()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(v.served.DataDir, 0o700); err != nil {
		return err
	}
	s.started.Args = launch.Command
	stdio := client.NewStdio(s, v.messageLimit(), s.printed)
	call := v.call
	call.Rights = call.Rights.AsServer(launch.Command, v.settings.Server.Process)
	call.Args, call.Stdin, call.Stdout, call.Stderr = launch.Command, stdio.Stdin, stdio.Stdout, s.printed
	call.CommandEnv, call.CommandHome, call.CommandOutput = launch.Variables, v.served.DataDir, nil
	call.CommandReads = v.actor.catalog.Grants.OwnScript(v.settings)
	if launch.Packages != "" {
		call.CommandTools = []string{launch.Packages}
	}
	call.Loopback, call.Compartment = "", v.name()
	program, err := v.gate.runtime.StartProgram(ctx, call, ".")
	if err != nil {
		stdio.Close()
		return err
	}
	go func() {
		<-program.Done()
		stdio.Stdout.Close()
	}()
	s.link, s.program, s.stdio = program, program, stdio
	return nil
}

func (v *visit) connect(ctx context.Context) (err error) {
	switch s := v.server; {
	case s.client != nil:
	case s.stdio != nil:
		s.client, err = s.stdio.Connect(ctx)
	default:
		s.client, err = client.ConnectRemote(ctx, s, v.settings.Server.URL, s.link.(http.RoundTripper), v.messageLimit())
	}
	return err
}

// failure stops a server that gave no answer, which drops what it wrote, and says why.
// One that cannot write goes on after a call that was cancelled.
func (v *visit) failure(ctx context.Context, err error) error {
	s := v.server
	if ctx.Err() != nil && s.client != nil && !s.question.Writes && (s.stdio == nil || s.stdio.IsOpen()) {
		return err
	}
	defer s.stop()
	switch {
	case errors.Is(err, client.ErrTooLarge):
		return outputLimit(v.call)
	case ctx.Err() != nil || errors.As(err, new(*runtime.LimitError)) || errors.As(err, new(*runtime.DeniedError)):
		return err
	case s.hasEnded(exitTime):
		status, cause := s.program.Outcome(ctx, v.lastingCall())
		if cause != nil {
			return cause
		}
		err = fmt.Errorf("it ended with exit status %d", status)
	}
	return fault.Errorf(fault.Other, "the MCP server %s gave no answer: %w%s", v.name(), err, s.printed.lastLines())
}

func (t *tail) lastLines() string {
	const shown = 12
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.text))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return ". It printed:\n| " + printable.Text(strings.Join(lines[max(0, len(lines)-shown):], "\n| "))
}
