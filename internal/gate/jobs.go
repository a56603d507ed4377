package gate

// A background job goes on asking and telling the supervisor of the call that
// started it, when that call has long been logged and nobody waits for it.

import (
	"context"
	"slices"
	"sync"
	"time"

	"cordon/internal/approval"
	"cordon/runtime"
)

const (
	// jobRecordDelay gathers what a job does into few records.
	jobRecordDelay = 2 * time.Second
	// maxPostponed bounds the questions that wait: a job decides how many there are.
	maxPostponed = 8
)

// logLater has a job's doings logged soon. The caller holds s.mu.
func (s *supervisor) logLater() {
	if !s.ended {
		return
	}
	if _, due := s.gate.unlogged.LoadOrStore(s, true); !due {
		time.AfterFunc(jobRecordDelay, s.logJob)
	}
}

func (s *supervisor) logJob() {
	s.mu.Lock()
	defer s.mu.Unlock() // held while writing, so that Close waits for it
	if _, due := s.gate.unlogged.Load(s); due {
		_ = s.gate.recorder.write(s.takeRecord())
		s.gate.unlogged.Delete(s)
	}
}

func (g *Gate) logJobs() {
	for s := range g.unlogged.Range {
		s.(*supervisor).logJob()
	}
}

// attendance is a person who is there only for a time, so that no question is
// drawn over the prompt.
type attendance struct {
	asking sync.RWMutex // read-locked during each question
	person approval.Person
	ctx    context.Context
	leave  context.CancelFunc
}

func (a *attendance) begin(person approval.Person) {
	a.asking.Lock()
	defer a.asking.Unlock()
	a.person = person
	a.ctx, a.leave = context.WithCancel(context.Background())
}

// end withdraws the open questions, and waits until they are gone.
func (a *attendance) end() {
	a.leave()
	a.asking.Lock()
	defer a.asking.Unlock()
	a.person = nil
}

func (a *attendance) Approve(ctx context.Context, question approval.Question) (approval.Choice, error) {
	a.asking.RLock()
	defer a.asking.RUnlock()
	if a.person == nil {
		return approval.No, approval.ErrNobodyToAsk
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.ctx, cancel)()
	choice, err := a.person.Approve(ctx, question)
	if err != nil && a.ctx.Err() != nil {
		return approval.No, approval.ErrNobodyToAsk
	}
	return choice, err
}

// postponed is a job's question that found nobody to answer it.
type postponed struct {
	job      *supervisor
	question runtime.Question
}

func (s *supervisor) postpone(question runtime.Question) {
	s.Scope.mu.Lock()
	defer s.Scope.mu.Unlock()
	sameHost := func(p postponed) bool { return p.job == s && host(p.question.URL) == host(question.URL) }
	if len(s.Scope.postponed) < maxPostponed && !slices.ContainsFunc(s.Scope.postponed, sameHost) {
		s.Scope.postponed = append(s.Scope.postponed, postponed{s, question})
	}
}

// askPostponed puts the questions of the skill's jobs to this call's person. The
// requests have failed by now; a yes lets the job's next ones through.
func (s *supervisor) askPostponed(ctx context.Context) {
	var due []postponed
	s.Scope.mu.Lock()
	s.Scope.postponed = slices.DeleteFunc(s.Scope.postponed, func(p postponed) bool {
		isDue := p.job.settings.Name == s.settings.Name
		if isDue {
			due = append(due, p)
		}
		return isDue
	})
	s.Scope.mu.Unlock()
	for _, p := range due {
		p.job.answering.Lock()
		p.job.attended.begin(s.Person)
		_ = p.job.decide(ctx, p.question) // the answer is logged, and nothing waits for it
		p.job.attended.end()
		p.job.answering.Unlock()
	}
}
