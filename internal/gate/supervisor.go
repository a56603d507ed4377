package gate

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"cordon/config"
	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// maxKept bounds each list of one call: a guest decides how many events there are.
const maxKept = 32

// supervisor watches one call.
type supervisor struct {
	Caller
	gate     *Gate
	settings config.Skill
	stop     context.CancelCauseFunc
	consent  *approval.Consent

	mu                             sync.Mutex
	read, written, hosts, commands tally[string]
	denials                        tally[rights.Decision]
	approvals                      tally[audit.Approval]
	limit                          *runtime.LimitError
	// setOff marks the flow rules that this call is known to have set off.
	setOff []bool
}

func (g *Gate) newSupervisor(caller Caller, skill string, stop context.CancelCauseFunc) *supervisor {
	cfg := g.catalog.Config
	return &supervisor{Caller: caller, gate: g, settings: cfg.Skill(skill), stop: stop, consent: &approval.Consent{
		Config: cfg, Person: caller.Person, AskedBy: askerNames[caller.Asker], Yes: g.options.Yes,
		Conversation: &caller.Scope.answers, Saved: g.saved, Warn: g.options.Warn,
	}}
}

var askerNames = map[audit.Asker]string{audit.Person: "you", audit.Model: "the model", audit.MCP: "the MCP client"}

// tally keeps the first distinct items and counts the others.
type tally[T comparable] struct {
	items []T
	more  int
}

func (t *tally[T]) add(item T) {
	switch {
	case slices.Contains(t.items, item):
	case len(t.items) < maxKept:
		t.items = append(t.items, item)
	default:
		t.more++
	}
}

func (s *supervisor) Observe(event runtime.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case event.Denial != nil:
		s.denials.add(event.Denial.Decision)
	case event.Limit != nil:
		s.limit = event.Limit
	case event.Kind == rights.Read:
		s.read.add(event.Target)
		s.noteRead(event.Target)
	case event.Kind == rights.Write:
		s.written.add(event.Target)
	case event.Kind == rights.HTTP:
		_, address, _ := strings.Cut(event.Target, " ")
		s.hosts.add(host(address))
	case event.Kind == rights.Exec:
		s.commands.add(event.Target)
	}
}

func host(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Host
	}
	return address
}

// noteRead sets off the flow rules that match name. If that cannot be saved, a
// resumed conversation would not know of it, so the call stops.
func (s *supervisor) noteRead(name string) {
	if s.setOff == nil {
		s.setOff = make([]bool, len(s.gate.flows))
	}
	for i, f := range s.gate.flows {
		if !s.setOff[i] && f.matches(name) {
			s.setOff[i] = true
			if err := s.Scope.Conversation.MarkRead(f.key, name); err != nil {
				s.stop(fmt.Errorf("cannot record what was read: %w", err))
			}
		}
	}
}

func (s *supervisor) record(outcome error) audit.Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := audit.Record{
		Kind: audit.Call, Outcome: outcome, Approvals: s.approvals.items,
		Read: s.read.items, Written: s.written.items, Hosts: s.hosts.items, Commands: s.commands.items,
		More: audit.More{
			Read: s.read.more, Written: s.written.more, Hosts: s.hosts.more, Commands: s.commands.more,
			Denials: s.denials.more, Approvals: s.approvals.more,
		},
	}
	for _, d := range s.denials.items {
		r.Denials = append(r.Denials, audit.Denial{Kind: string(d.Kind), Target: d.Target, Reason: string(d.Cause)})
	}
	if s.limit != nil {
		r.Limit = s.limit.Limit
	}
	return r
}
