package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/approval"
	"cordon/internal/base/fault"
	"cordon/internal/base/printable"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/inspect"
	"cordon/internal/mcp/client"
	"cordon/internal/skill/registry"
	"cordon/runtime"
	"cordon/runtime/rights"
)

const maxDenialsShown = 10

// usageStatus is how a guest says that its arguments are wrong.
const usageStatus = 2

// Report is how a call went. Its texts hold a skill's own words.
type Report struct {
	// Err has a kind of package fault.
	Err error
	// Touched says in a few words what was read, changed, contacted and run.
	Touched string
	// Changed names the files that were changed, or is empty.
	Changed string
	// Drafted says that they were changed only in the draft.
	Drafted bool
	// Refused tells of the denials in spite of which the call succeeded, and of
	// what the sandbox withheld from a command that failed.
	Refused string
	// Reply is the whole result of a server's tool, or nil.
	Reply *client.Result
	// Jobs tells of the background jobs that had ended before the call. The person has heard.
	Jobs string
}

// StatusError is a guest's own failure: it has usually said why on stderr.
type StatusError struct {
	Skill  string
	Status int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s failed with exit status %d", e.Skill, e.Status)
}

func (s *supervisor) report(skill *registry.Skill, status int, err error) Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit, ok := errors.AsType[*runtime.LimitError](err); ok {
		s.noteLimit(limit)
	} else if refusal, ok := errors.AsType[*runtime.DeniedError](err); ok && !s.wasDenied(s.actor.naming(refusal.Decision)) {
		s.noteDenial(denial{Decision: refusal.Decision})
	}
	r := Report{Touched: s.touched(), Changed: approval.Summary(approval.FoldGit(s.record.Written), s.record.More.Written), Drafted: s.record.Drafted}
	r.Reply = s.reply
	switch {
	case err == nil && status == 0:
		if len(s.denials) > 0 {
			r.Refused = s.explainDenials(false)
		}
	case err != nil && fault.Of(err) != fault.Other: // the skill did not load, or was cancelled
		r.Err = err
	case errors.As(err, new(*runtime.ModuleError)):
		r.Err = fault.With(fault.Invalid, err)
	case s.limit != nil:
		r.Err = fault.Errorf(fault.Limit, "%s was %w%s", skill.Name, s.limit, s.limitAdvice())
	case len(s.denials) > 0:
		text := s.explainDenials(true)
		if err != nil && !errors.As(err, new(*runtime.DeniedError)) {
			text += "\nThen: " + err.Error()
		}
		r.Err = fault.With(fault.Denied, errors.New(text))
	case err != nil:
		r.Err = err
	case status == usageStatus && len(skill.Params()) > 0: // a plain WASI program may mean anything by 2
		r.Err = fault.With(fault.Invalid, &StatusError{skill.Name, status})
	default:
		r.Err = &StatusError{skill.Name, status}
	}
	r.Refused = strings.TrimSpace(r.Refused + "\n" + s.explainWithheld() + "\n" + s.advice)
	return r
}

// explainWithheld tells of the files for want of which a command may have failed.
func (s *supervisor) explainWithheld() string {
	var lines []string
	for _, d := range s.withheld[:min(len(s.withheld), maxDenialsShown)] {
		lead := "The sandbox is a likely cause: "
		if d.Kind == rights.Listen {
			lead = "Commands of this conversation reach the job's server, but a browser does not: "
		}
		lines = append(lines, lead+printable.Line(d.String()))
		if remedy := inspect.New(s.gate.catalog).Remedy(d.Decision); remedy != "" {
			lines = append(lines, remedy)
		}
	}
	return strings.Join(lines, "\n")
}

func (s *supervisor) wasDenied(decision rights.Decision) bool {
	return slices.ContainsFunc(s.denials, func(d denial) bool { return d.Decision == decision })
}

func (s *supervisor) touched() string {
	var parts []string
	add := func(verb string, things []string, more int) {
		if len(things) > 0 {
			parts = append(parts, verb+" "+approval.Summary(things, more))
		}
	}
	add("changed", approval.FoldGit(s.record.Written), s.record.More.Written)
	add("ran", s.record.Commands, s.record.More.Commands)
	add("contacted", s.record.Hosts, s.record.More.Hosts)
	if len(s.record.Written) == 0 {
		add("read", s.record.Read, s.record.More.Read)
	}
	return strings.Join(parts, "; ")
}

// explainDenials shows the last denials: the last is the likeliest cause of a failure.
func (s *supervisor) explainDenials(withRemedies bool) string {
	var lines []string
	hidden := max(0, len(s.denials)-maxDenialsShown)
	shown := s.denials[hidden:]
	for i, denial := range shown {
		lines = append(lines, printable.Line(denial.String()))
		if !withRemedies || slices.ContainsFunc(shown[i+1:], denial.sharesHost) {
			continue
		}
		if remedy := s.remedy(denial); remedy != "" && !slices.Contains(lines, remedy) {
			lines = append(lines, remedy)
		}
	}
	hidden += s.record.More.Denials
	if hidden > 0 {
		lines = append(lines, fmt.Sprintf("%d more things were denied; see `cordon audit`.", hidden))
	}
	return strings.Join(lines, "\n")
}

func limitNamed(l config.Limits, name string) int64 {
	return map[string]int64{
		"memory": l.Memory, "time": int64(l.Time), "output": l.Output, "disk": l.Disk,
		"command_memory": l.CommandMemory, "command_disk": l.CommandDisk, "processes": int64(l.Processes),
	}[name]
}

func (s *supervisor) limitAdvice() string {
	cfg := s.config
	value := limitNamed(cfg.Limits(s.settings.Name), s.limit.Limit)
	if value == 0 {
		return "; this limit is fixed"
	}
	for _, ceiling := range cfg.Ceilings {
		if limitNamed(ceiling.Limits, s.limit.Limit) == value {
			return "; the policy at " + ceiling.Origin + " allows no more"
		}
	}
	return fmt.Sprintf("; to raise it, set %s in the limits block of %s %q in agent.hcl", s.limit.Limit, hcledit.BlockType(s.settings), s.settings.Name)
}
