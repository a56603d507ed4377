package approval

import (
	"cordon/config"
	"cordon/runtime/rights"
)

// findNeed asks package rights whose answer the request needs.
func (r *Request) findNeed(cfg *config.Config) {
	step := rights.Step{Kind: r.Kind, Staged: r.Staged, Writes: r.Writes, Unconfined: r.Unconfined, InHistory: len(r.InHistory) > 0}
	for _, change := range r.Changes {
		step.Paths = append(step.Paths, change.Path)
	}
	if r.Kind == rights.Write && r.Argv != nil {
		step.ByCommand = true
		step.CommandSaved = r.Dir == "." && cfg.ApprovedExec(r.skill, r.Argv)
	}
	need, reason := cfg.Consent(r.skill).Needs(step)
	r.asked = need != rights.NoAnswer
	r.everyTime = r.everyTime || need == rights.FreshAnswer
	if step.InHistory {
		r.notes = append(r.notes, "Note that "+InHistory(r.InHistory)+".")
	}
	if need >= rights.PersonsAnswer {
		r.needsPerson = append(r.needsPerson, reason)
	}
}

// askedKinds names what a grant's ask list must leave out for there to be no question.
func (r *Request) askedKinds() string {
	if r.Kind == rights.Exec && !r.Staged {
		return `"exec" and "write"`
	}
	return `"` + string(r.Kind) + `"`
}
