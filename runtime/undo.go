package runtime

import (
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/journal"
)

type (
	// An Author says who wanted a change and what made it.
	Author = call.Author
	// An Applied change is one that is on record for undoing.
	Applied = call.Applied
)

// Undo reverts the newest change on record for workspace, and returns what it
// did. It refuses to overwrite later edits.
func (r *Runtime) Undo(workspace string) ([]Change, error) {
	return journal.Undo(r.options.StateDir, workspace)
}

// History lists the changes that Undo would revert, in that order.
func (r *Runtime) History(workspace string) ([]Applied, error) {
	return journal.History(r.options.StateDir, workspace)
}

// Forget takes the newest change off the record and leaves its files alone, so
// that Undo can reach the ones before it.
func (r *Runtime) Forget(workspace string) error {
	return journal.Forget(r.options.StateDir, workspace)
}
