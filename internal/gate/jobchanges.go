package gate

import (
	"context"
	"strings"

	"cordon/internal/audit"
	"cordon/runtime"
)

// noteJob remembers under whose grant a job's changes are to be offered.
func (s *supervisor) noteJob() {
	owner := runtime.JobOwner{Skill: s.settings.Name}
	if s.Bounded != nil {
		owner.Compartment = s.Bounded.Name
	}
	s.gate.jobStarts.Store(owner, s.heading)
}

// SettleJobs offers caller the changes of the jobs that have ended, each under the grant
// that started it. It returns what it told the person of that.
func (g *Gate) SettleJobs(ctx context.Context, caller Caller) string {
	g.offering.Lock()
	defer g.offering.Unlock()
	var notes []string
	for _, owner := range g.runtime.EndedJobs(g.catalog.Config.Workspace) {
		start, found := g.jobStarts.Load(owner)
		if !found || ctx.Err() != nil {
			continue
		}
		if note := jobNote(g.settleJobsOf(ctx, start.(audit.Record), caller)); note != "" {
			notes = append(notes, note)
		}
	}
	text := strings.Join(notes, "\n")
	if text != "" && g.options.Note != nil {
		g.options.Note(text)
	}
	return text
}

func (g *Gate) settleJobsOf(ctx context.Context, start audit.Record, caller Caller) Report {
	request := Request{Caller: caller, Skill: g.catalog.Skills.Get(start.Skill)}
	request.Asker, request.Bounded = start.Asker, nil
	if start.Tool != "" && request.Skill != nil {
		request.Bounded, request.Skill = request.Skill, g.catalog.Skills.Get(start.Tool)
	}
	if request.Skill == nil { // a reload took it away, and its jobs' changes with it
		return Report{}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := g.newSupervisor(request.Caller, g.actorOf(request), stop)
	s.heading.Kind, s.heading.Call, s.heading.Digest = audit.Job, start.Call, start.Digest
	s.record = s.heading
	err := g.runtime.SettleJobs(ctx, g.newCall(request, s))
	report := s.report(request.Skill, 0, err)
	s.end(report.Err)
	return report
}

func jobNote(report Report) string {
	const ended = "A job has ended"
	var lines []string
	if report.Changed != "" && report.Drafted {
		lines = append(lines, ended+", and changed "+report.Changed+" in the draft.")
	} else if report.Changed != "" {
		lines = append(lines, ended+", and changed "+report.Changed+".")
	}
	if report.Err != nil {
		lines = append(lines, ended+": "+report.Err.Error())
	} else if report.Refused != "" {
		lines = append(lines, ended+": "+report.Refused)
	}
	return strings.Join(lines, "\n")
}
