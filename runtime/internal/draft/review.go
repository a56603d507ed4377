package draft

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/vfs"
)

// ErrChanged means that a Review no longer tells what would be applied.
var ErrChanged = errors.New("nothing was changed: the draft or its files changed during the review")

// A Review is what applying the draft would do.
type Review struct {
	call.Review
	revision   int
	reconciled reconciled
	plan       *journal.Plan
}

// Review compares the draft with the host's files as they are now.
func (d *Draft) Review(ctx context.Context) (*Review, error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	if err := journal.Recover(d.stateDir, d.workspace); err != nil {
		return nil, err
	}
	fitted, err := d.reconcile()
	if err != nil {
		return nil, err
	}
	plan, err := journal.NewPlan(ctx, d.stateDir, d.workspace, fitted.changes)
	if err != nil {
		return nil, err
	}
	r := &Review{revision: d.revision, reconciled: fitted, plan: plan, Review: call.Review{
		Changes: plan.Question.Changes, Summary: plan.Question.Summary, Warning: plan.Question.Warning,
		Conflicts: fitted.conflicts, Commands: slices.Clone(d.commands),
	}}
	for _, c := range r.Changes {
		e := fitted.entries[c.Path]
		r.Ask = r.Ask || e.Ask
		if e.NeedsPerson != "" && !slices.Contains(r.NeedsPerson, e.NeedsPerson) {
			r.NeedsPerson = append(r.NeedsPerson, e.NeedsPerson)
		}
	}
	return r, nil
}

// Apply applies what r shows at the paths, or all if they are nil, as one change
// of the journal. The rest stays in the draft. If what is set, it stands in the
// history for the names of the calls.
func (d *Draft) Apply(ctx context.Context, r *Review, paths []string, what string) ([]call.Change, error) {
	done, settled, err := d.apply(ctx, r, paths, what)
	d.announce(settled)
	return done, err
}

func (d *Draft) apply(ctx context.Context, r *Review, paths []string, what string) (done []call.Change, settled []*entry, err error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	// Once more, so that a file that was only touched since is no conflict.
	fitted, err := d.reconcile()
	if err != nil {
		return nil, nil, err
	}
	samePath := func(a, b vfs.Change) bool { return a.Path == b.Path }
	if r.revision != d.revision || !slices.Equal(fitted.conflicts, r.Conflicts) || !slices.EqualFunc(fitted.changes, r.reconciled.changes, samePath) {
		return nil, nil, ErrChanged
	}
	changes, plan := fitted.changes, r.plan
	if paths != nil {
		changes = choose(changes, paths)
	}
	if !slices.Equal(changes, r.reconciled.changes) {
		if plan, err = journal.NewPlan(ctx, d.stateDir, d.workspace, changes); err != nil {
			return nil, nil, err
		}
	}
	if what == "" {
		what = strings.Join(d.what, ", ")
	}
	err = plan.Apply(ctx, call.Author{Who: d.who, What: what})
	if errors.As(err, new(*journal.ConflictError)) {
		return nil, nil, ErrChanged
	} else if err != nil {
		return nil, nil, err
	}
	if paths == nil {
		settled = slices.DeleteFunc(d.all(), func(e *entry) bool { return fitted.heldBack[journal.GitFolder(e.name())] })
	} else {
		for _, c := range changes {
			settled = append(settled, fitted.entries[c.Path])
		}
	}
	return plan.Question.Changes, settled, d.forget(settled)
}

// choose returns the changes at the paths, with the new folders above them and
// all below a folder that goes.
func choose(changes []vfs.Change, paths []string) (chosen []vfs.Change) {
	named, above := map[string]bool{}, map[string]bool{}
	for _, p := range paths {
		named[p] = true
		for dir := parentOf(p); dir != "" && !above[dir]; dir = parentOf(dir) {
			above[dir] = true
		}
	}
	gone := map[string]bool{}
	for _, c := range changes {
		if named[c.Path] || gone[parentOf(c.Path)] || above[c.Path] && c.Folder && !c.Before.Mode.IsDir() {
			chosen, gone[c.Path] = append(chosen, c), !c.Folder
		}
	}
	return chosen
}

// Discard empties the draft, and returns the paths that it held.
func (d *Draft) Discard() (paths []string, err error) {
	d.changing.Lock()
	entries := d.all()
	err = d.forget(entries)
	d.changing.Unlock()
	d.announce(entries)
	for _, e := range entries {
		paths = append(paths, e.name())
	}
	return paths, err
}

// forget takes entries out. The caller holds changing.
func (d *Draft) forget(entries []*entry) error {
	if len(entries) == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range entries {
		d.drop(e.name())
	}
	d.revision++
	if err := d.rewriteLog(); err != nil {
		return err
	}
	return d.sweep()
}

// Keep marks all that the draft holds as still to be agreed to.
func (d *Draft) Keep() error {
	d.changing.Lock()
	defer d.changing.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.folders) == 0 {
		return nil
	}
	for _, e := range d.all() {
		e.Ask = true
	}
	return d.rewriteLog()
}
