package runtime

import (
	"context"
	"io"
	"io/fs"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/command"
	"cordon/runtime/internal/draft"
	"cordon/runtime/internal/vfs"
)

// The errors of a Draft.
var (
	// ErrNoDraft means that none is kept.
	ErrNoDraft = draft.ErrNone
	// ErrDraftBusy means that the only drafts are held by other processes.
	ErrDraftBusy = draft.ErrBusy
	// ErrDraftChanged means that a Review is out of date. Nothing was applied.
	ErrDraftChanged = draft.ErrChanged
)

// A Draft holds the changes of many calls until they are applied as one. The
// calls that name it see them, and nothing else does. It is stored in StateDir
// and outlasts the process. It is safe for concurrent use.
type Draft struct{ draft *draft.Draft }

// A Review is what applying a Draft would do.
type Review struct {
	call.Review
	review *draft.Review
}

// A CommandResult is how a command ended that ran against a Draft.
type CommandResult = call.Result

// NewDraft returns an empty draft of workspace. Close it after the Runtime.
func (r *Runtime) NewDraft(workspace string) *Draft {
	d := draft.New(r.options.StateDir, workspace)
	d.Changed = r.stage.Refresh
	return &Draft{d}
}

// Patch writes the newest stored draft of workspace as a patch for `git apply`.
// It returns the paths that a patch cannot tell of.
func (r *Runtime) Patch(workspace string, w io.Writer) (omitted []string, err error) {
	return draft.Patch(r.options.StateDir, workspace, w)
}

// Collect has calls' changes join the draft until stop, and stores it under the
// name owner. At other times they join it only if it is not empty.
func (d *Draft) Collect(owner string) (stop func()) { return d.draft.Collect(owner) }

// Empty reports whether the draft holds no change.
func (d *Draft) Empty() bool { return d.draft.Empty() }

// Lstat reports whether the draft changes the file at name, a path as rights name
// it, and if so what is there. info is nil for a file that it removes.
func (d *Draft) Lstat(name string) (info fs.FileInfo, drafted bool, err error) {
	return d.draft.Lstat(name)
}

// Kept counts the workspace's other stored drafts that no process holds.
func (d *Draft) Kept() int { return d.draft.Kept() }

// Resume fills an empty draft with the newest that is stored under the name
// owner, or under any name if that is "".
func (d *Draft) Resume(owner string) error { return d.draft.Resume(owner) }

// Owner is the name under which the draft is stored.
func (d *Draft) Owner() string { return d.draft.Owner() }

// Ran notes, for the Review, how a command ended.
func (d *Draft) Ran(command string, passed bool) error { return d.draft.Ran(command, passed) }

// Review compares the draft with the workspace as it is now.
func (d *Draft) Review(ctx context.Context) (*Review, error) {
	review, err := d.draft.Review(ctx)
	if err != nil {
		return nil, err
	}
	return &Review{review.Review, review}, nil
}

// Apply makes the review's changes at paths, or all if paths is nil, and returns
// them. One Undo reverts them. If title is set, History gives it as What.
func (d *Draft) Apply(ctx context.Context, review *Review, paths []string, title string) ([]Change, error) {
	return d.draft.Apply(ctx, review.review, paths, title)
}

// Keep makes every later Review ask about what the draft holds now.
func (d *Draft) Keep() error { return d.draft.Keep() }

// Discard empties the draft, and returns the paths that it held.
func (d *Draft) Discard() ([]string, error) { return d.draft.Discard() }

// Close lets another process resume the draft.
func (d *Draft) Close() error { return d.draft.Close() }

// layer returns what c sees over the host's files, or nil.
func (c Call) layer() vfs.Layer {
	if c.Draft == nil || c.Draft.Empty() {
		return nil
	}
	return c.Draft.draft
}

// commandLayer is layer as a command's overlay takes it.
func (c Call) commandLayer() command.Layer {
	if c.layer() == nil {
		return command.Layer{}
	}
	dir, removed := c.Draft.draft.Tree()
	return command.Layer{Dir: dir, Removed: removed}
}
