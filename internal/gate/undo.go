package gate

import (
	"cordon/internal/audit"
	"cordon/runtime"
)

// Undo reverts the newest change on record for the workspace. scope may be nil.
func (g *Gate) Undo(scope *Scope) ([]runtime.Change, error) {
	changes, err := g.runtime.Undo(g.catalog.Config.Workspace)
	if err != nil {
		return nil, err
	}
	record := audit.Record{Kind: audit.Undo, Asker: audit.Person}
	for _, change := range changes {
		record.Written = append(record.Written, change.Path)
	}
	g.Log(scope, record)
	return changes, nil
}

// History lists the changes that Undo would revert, in that order.
func (g *Gate) History() ([]runtime.Applied, error) {
	return g.runtime.History(g.catalog.Config.Workspace)
}

// Forget takes the newest change off the record, and leaves its files alone.
func (g *Gate) Forget() error { return g.runtime.Forget(g.catalog.Config.Workspace) }
