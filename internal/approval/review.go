package approval

import (
	"context"
	"strings"

	"cordon/runtime"
)

// Reviewer is a person who can decide about a draft.
type Reviewer interface {
	// Review returns Keep with any error, which is as for Person.Approve.
	Review(context.Context, Review) (Verdict, error)
}

// Review is a draft that waits for an answer. None of its text is escaped.
type Review struct {
	Summary []runtime.Item
	// Conflicts tell what was edited meanwhile, and how applying spares it.
	Conflicts []string
	Commands  []runtime.CommandResult
	Notes     []string
	// TakesRequest says that a model is there to be told what to change.
	TakesRequest bool
}

// Fate is what becomes of a draft, in the words of the audit log.
type Fate string

// The fates.
const (
	Keep    Fate = "keep"
	Apply   Fate = "apply"
	Discard Fate = "discard"
)

// Verdict is the answer to a Review.
type Verdict struct {
	// Chosen are paths to apply. Fate is for the rest.
	Chosen []string
	Fate   Fate
	// Request says what to change in a draft that is kept.
	Request string
}

// postpone leaves the question to the review of the draft that the changes join.
func (r *Request) postpone() Answer {
	for _, change := range r.Changes {
		r.Postpone(change.Path, strings.Join(r.needsPerson, "; "))
	}
	return AtReview
}
