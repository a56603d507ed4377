package runtime

import (
	"context"
	"errors"
	"sync"
	"time"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/wire"
	"cordon/runtime/rights"
)

// A monitor stands between a call and its Supervisor. It keeps the call's clock,
// which stops during a question, and ends the call at the first limit of any kind.
type monitor struct {
	skill      string
	supervisor Supervisor
	end        context.CancelCauseFunc

	mu       sync.Mutex
	limit    time.Duration
	left     time.Duration
	since    time.Time
	timer    *time.Timer // nil while the clock stands
	holds    int         // reasons for the clock to stand
	reported bool        // whether the supervisor has heard of a limit
}

// newMonitor returns a monitor whose clock stands until resume.
func newMonitor(skill string, supervisor Supervisor, limit time.Duration, end context.CancelCauseFunc) *monitor {
	return &monitor{skill: skill, supervisor: supervisor, end: end, limit: limit, left: limit, holds: 1}
}

func (m *monitor) resume() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holds--
	if m.holds == 0 {
		m.since, m.timer = time.Now(), time.AfterFunc(m.left, func() { m.end(timeLimit(m.limit)) })
	}
}

func (m *monitor) pause() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holds++
	if m.holds == 1 {
		m.timer.Stop()
		m.left -= time.Since(m.since)
	}
}

func (m *monitor) Ask(ctx context.Context, question Question) error {
	m.pause()
	defer m.resume()
	return m.supervisor.Ask(ctx, question)
}

func (m *monitor) Observe(event Event) {
	if event.Limit != nil {
		m.end(event.Limit)
		m.mu.Lock()
		repeated := m.reported
		m.reported = true
		m.mu.Unlock()
		if repeated {
			return
		}
	}
	m.supervisor.Observe(event)
}

// report tells the supervisor why a call ended, if nothing else has.
func (m *monitor) report(err error) {
	if limit, ok := errors.AsType[*LimitError](err); ok {
		m.Observe(Event{Limit: limit})
	} else if wall, ok := errors.AsType[wallError](err); ok {
		m.Observe(Event{Kind: wall.Decision.Kind, Target: wall.Decision.Target, Denial: wall.DeniedError})
	} else if refusal, ok := errors.AsType[*ModuleError](err); ok {
		denial := loadDenial(refusal.name, refusal.reason)
		m.Observe(Event{Kind: denial.Decision.Kind, Target: denial.Decision.Target, Denial: denial})
	} else if errors.Is(err, wire.ErrMalformed) {
		m.misuse("the host", "its worker broke the protocol")
	}
}

// misuse reports a request that was refused for its form, whatever the rights.
func (m *monitor) misuse(target string, cause rights.Cause) {
	_ = call.Deny(m, rights.Decision{Skill: m.skill, Kind: "call", Target: target, Cause: cause})
}
