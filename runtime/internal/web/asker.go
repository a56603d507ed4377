package web

import (
	"context"
	"errors"
	"net/url"
	"time"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// refusalTime is how long a refusal stands for a job, whose person may since have allowed the host.
const refusalTime = 5 * time.Second

// An asker puts a program's questions one at a time, so that the supervisor has
// the answer for a host before the next of many parallel requests to it. A
// supervisor remembers only consent, so the asker remembers refusals.
type asker struct {
	Options
	// life bounds a question in place of the request's context: a client that
	// gives up and tries again must not take the question from the screen.
	life     context.Context
	turn     chan struct{}
	refusals map[subject]refusal
}

// subject is what a refusal covers.
type subject struct {
	method, origin string
	trusted        bool
}

type refusal struct {
	decision rights.Decision
	given    time.Time
}

func newAsker(life context.Context, options Options) *asker {
	return &asker{Options: options, life: life, turn: make(chan struct{}, 1), refusals: map[subject]refusal{}}
}

func (a *asker) ask(ctx context.Context, question call.Question) error {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	about := subject{question.Method, question.URL, question.Trusted}
	if u, err := url.Parse(question.URL); err == nil {
		about.origin = originOf(u)
	}
	if r, refused := a.refusals[about]; refused && (!a.Sender.Job || time.Since(r.given) < refusalTime) {
		return &call.DeniedError{Decision: r.decision}
	}
	err := a.Supervisor.Ask(a.life, question)
	if denial, ok := errors.AsType[*call.DeniedError](err); ok && len(a.refusals) < maxRemembered {
		a.refusals[about] = refusal{denial.Decision, time.Now()}
	}
	return err
}
