// Package journal applies a call's staged changes to the host, all or none, and
// can take the last ones back.
//
// New content is first written beside its place under a reserved name. Only then
// are old and new exchanged, by renames within one folder, which need next to no
// room and can be reversed. A record in Cordon's state folder says how far that
// has come, so that whoever comes next can settle an apply that was killed.
package journal

import (
	"context"
	"errors"
	"fmt"
	"os"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// Options describe the call whose changes are committed.
type Options struct {
	StateDir   string
	Rights     *rights.Rights
	Supervisor call.Supervisor
	Author     call.Author
}

// Commit checks changes against the rights and the host's files, asks the
// supervisor, and applies them. Changes that would alter nothing are left out,
// and if that is all of them nobody is asked.
func Commit(ctx context.Context, o Options, changes []vfs.Change) error {
	if len(changes) == 0 {
		return nil
	}
	return newStore(o.StateDir, o.Rights.Workspace).commit(ctx, o, changes)
}

// Judge refuses changes of which the rights do not allow every one.
func Judge(o Options, changes []vfs.Change) error {
	for _, c := range changes {
		decide := o.Rights.Write
		if c.Folder && !c.Before.Exists {
			decide = o.Rights.MakeFolder
		}
		if d := decide(c.Path); !d.Allowed {
			return call.Deny(o.Supervisor, d)
		}
	}
	return nil
}

// Ask puts a question to the supervisor, and reports a refusal to it.
func Ask(ctx context.Context, supervisor call.Supervisor, question call.Question) error {
	err := supervisor.Ask(ctx, question)
	if denial, ok := errors.AsType[*call.DeniedError](err); ok {
		return call.Deny(supervisor, denial.Decision)
	}
	return err
}

func (s *store) commit(ctx context.Context, o Options, changes []vfs.Change) error {
	if err := Judge(o, changes); err != nil {
		return err
	}
	p, err := s.newPlan(ctx, changes)
	if err != nil || len(p.Question.Changes) == 0 {
		return err
	}
	if err := Ask(ctx, o.Supervisor, p.Question); err != nil {
		return err
	}
	if err := p.Apply(ctx, o.Author); err != nil {
		return err
	}
	for _, c := range p.Question.Changes {
		o.Supervisor.Observe(call.Event{Kind: rights.Write, Target: c.Path})
	}
	return nil
}

// A Plan is changes that fit the host's files, ready to be asked about.
type Plan struct {
	// Question leaves out the changes that would alter nothing.
	Question call.Question
	store    *store
	record   *record
}

// NewPlan is for changes that have been judged by the rights already.
func NewPlan(ctx context.Context, stateDir, workspace string, changes []vfs.Change) (*Plan, error) {
	return newStore(stateDir, workspace).newPlan(ctx, changes)
}

func (s *store) newPlan(ctx context.Context, changes []vfs.Change) (*Plan, error) {
	r, err := s.plan(ctx, changes)
	if err != nil {
		return nil, unchanged(err)
	}
	question, err := s.review(ctx, r, repositoriesOf(s.workspace, changes))
	if err != nil {
		return nil, unchanged(err)
	}
	return &Plan{question, s, r}, nil
}

// Apply makes the changes, all or none, as one step of the history.
func (p *Plan) Apply(ctx context.Context, author call.Author) error {
	if len(p.Question.Changes) == 0 {
		return nil
	}
	p.record.Who, p.record.What = author.Who, author.What
	return p.store.locked(ctx, func() error { return p.store.apply(ctx, p.record) })
}

// Recover settles an apply that was cut short in the workspace: it is finished
// if every change had been made, and else taken back. With none to settle it
// costs one system call.
func Recover(stateDir, workspace string) error {
	s := newStore(stateDir, workspace)
	if _, err := os.Lstat(s.work); stateDir == "" || err != nil {
		return nil // Commit reports a state folder that cannot be used
	}
	return s.locked(context.Background(), func() error { return nil })
}

// ConflictError reports a path that is no longer as it was when a change to it
// was worked out.
type ConflictError struct {
	Path string
	undo bool
}

func (e *ConflictError) Error() string {
	if e.undo {
		return fmt.Sprintf("conflict: %s was changed afterwards, and undoing would lose that; put it back or move it away first, or pass over this change with `cordon undo --forget`", e.Path)
	}
	return fmt.Sprintf("conflict: %s was changed by someone else in the meantime, and their version is kept; run the skill again", e.Path)
}

func unchanged(err error) error { return fmt.Errorf("nothing was changed: %w", err) }
