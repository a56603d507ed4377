package gate

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"cordon/config"
	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/mcp/client"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// supervisor watches one call, and the jobs that it leaves running.
type supervisor struct {
	Caller
	gate     *Gate
	actor    actor
	config   *config.Config
	settings config.Skill
	stop     context.CancelCauseFunc
	consent  *approval.Consent
	// heading is what all the records of the call have in common.
	heading audit.Record
	started time.Time
	// attended is who answers the call's questions, while anybody does.
	attended attendance
	// answering lets one later call at a time attend to a job.
	answering sync.Mutex
	// searches holds the result of each search.
	searches sync.Map

	mu sync.Mutex
	// record holds what has happened and is not logged yet.
	record  audit.Record
	denials []denial
	limit   *runtime.LimitError
	// withheld are the files that a failed command missed, and the ports of a job that are not published.
	withheld []denial
	// untrusted has the remedy for each request that only the default flow rule held back.
	untrusted map[string]string
	// advice is added to the report of a call that failed.
	advice string
	// reply is set if the call was a server's.
	reply *client.Result
	// command is the last that was staged and waited for.
	command string
	ended   bool
}

// denial is a refusal, with the command line of the program that met it, if one did.
type denial struct {
	rights.Decision
	command string
}

var askerNames = map[audit.Asker]string{audit.Person: "you", audit.Model: "the model", audit.MCP: "the MCP client"}

func (g *Gate) newSupervisor(caller Caller, a actor, stop context.CancelCauseFunc) *supervisor {
	cfg, skill := a.catalog.Config, a.skill.Name
	s := &supervisor{Caller: caller, gate: g, actor: a, config: cfg, settings: cfg.Skill(a.skill.Grantee()), stop: stop, started: time.Now()}
	s.heading = g.recorder.place(caller.Scope, audit.Record{Kind: audit.Call, Call: newCallID(), Skill: skill, Tool: a.tool, Asker: caller.Asker})
	s.record, s.untrusted = s.heading, map[string]string{}
	s.attended.begin(caller.Person)
	s.consent = &approval.Consent{
		Config: cfg, Person: &s.attended, AskedBy: askerNames[caller.Asker], Yes: g.options.Yes,
		Reviews: caller.Reviewer != nil || g.options.LeaveDraft,
		Call:    new(approval.Memory), Conversation: &caller.Scope.answers, Saved: g.saved, Warn: g.options.Warn,
	}
	return s
}

// setDigest names the code in the call's records.
func (s *supervisor) setDigest(digest string) { s.heading.Digest, s.record.Digest = digest, digest }

func (s *supervisor) Observe(event runtime.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.logLater()
	switch {
	case event.Denial != nil:
		s.noteDenial(denial{event.Denial.Decision, event.Command})
	case event.Limit != nil:
		s.noteLimit(event.Limit)
	case event.Withheld != nil:
		s.withheld = append(s.withheld, denial{*event.Withheld, event.Command})
	case event.Kind == rights.Read:
		s.record.AddRead(event.Target)
		// If that cannot be saved, a resumed conversation would not know of it.
		if err := s.gate.NoteRead(s.Scope, event.Target); err != nil {
			s.stop(fmt.Errorf("cannot record what was read: %w", err))
		}
	case event.Kind == rights.Write:
		s.record.AddWritten(event.Target)
	case event.Kind == rights.HTTP:
		method, address, _ := strings.Cut(event.Target, " ")
		s.record.AddRequest(host(address), audit.Request{Method: method, URL: address, Secrets: event.Secrets, Command: event.Command})
	case event.Kind == rights.Exec:
		s.record.AddCommand(event.Target)
	}
}

func host(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Host
	}
	return address
}

func (s *supervisor) noteDenial(d denial) {
	d.Decision = s.actor.naming(d.Decision)
	d.command = cmp.Or(d.command, s.commandOf(d.Decision))
	isNew := s.record.AddDenial(audit.Denial{Kind: string(d.Kind), Target: d.Target, Reason: string(d.Cause), Command: d.command})
	if isNew && !s.ended {
		s.denials = append(s.denials, d)
	}
}

// commandOf returns the command line that met a denial, if the call ran only one. The caller holds s.mu.
func (s *supervisor) commandOf(d rights.Decision) string {
	if d.Exec == "" || len(s.record.Commands) != 1 {
		return ""
	}
	return s.record.Commands[0]
}

func (s *supervisor) noteLimit(limit *runtime.LimitError) {
	s.limit, s.record.Limit = limit, limit.Limit
}

func (s *supervisor) noteAnswer(kind, target string, answer approval.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record.AddApproval(audit.Approval{Kind: kind, Target: target, Answer: string(answer)})
	s.logLater()
}

// end logs the call. What happens after that is a job's doing.
func (s *supervisor) end(outcome error) {
	s.attended.end()
	s.mu.Lock()
	s.ended = true
	record := s.takeRecord()
	s.mu.Unlock()
	record.Outcome, record.Duration = outcome, time.Since(s.started)
	_ = s.gate.recorder.write(record)
}

// takeRecord returns what has happened, and begins a record for the jobs.
func (s *supervisor) takeRecord() audit.Record {
	record := s.record
	s.record = s.heading
	s.record.Kind = audit.Job
	return record
}
