package gate

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/internal/base/hostpath"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// maxWalked bounds the search for what a command could read. Past it, the
// command is taken to read something of every rule.
const maxWalked = 200_000

// An exposure is a flow rule that is set off, or that a command would set off.
type exposure struct {
	flow
	// what says which files could leave, and how they came within reach.
	what string
	mark conversation.Read
	// pending is set if the conversation does not have the mark yet.
	pending bool
}

// exposures returns the rules that bear on q.
func (s *supervisor) exposures(ctx context.Context, q runtime.Question) []exposure {
	var all []exposure
	marks := s.Scope.Conversation.Reads()
	readable := s.readableBy(ctx, q)
	for _, f := range *s.gate.flows.Load() {
		e := exposure{flow: f}
		var clauses []string
		if files, ok := readable[f.key]; ok {
			e.mark = conversation.Read{Rule: f.key, File: files, ByCommand: true}
			e.pending = !slices.ContainsFunc(marks, e.mark.Repeats)
			clauses = append(clauses, "the command could read "+files)
		} else if mark, ok := f.markAmong(marks, true); ok {
			e.mark = mark
			clauses = append(clauses, "a command in this conversation could read "+mark.File)
		}
		if mark, ok := f.markAmong(marks, false); ok {
			if clauses == nil {
				e.mark = mark
			}
			clauses = append(clauses, "this conversation has read "+s.Scope.nameFiles(f.key, mark.File))
		}
		if clauses != nil {
			e.what = strings.Join(clauses, ", and ")
			all = append(all, e)
		}
	}
	return all
}

func (f flow) markAmong(marks []conversation.Read, byCommand bool) (conversation.Read, bool) {
	for _, mark := range marks {
		// The second test catches a rule that was added or renamed since.
		if mark.ByCommand == byCommand && (mark.Rule == f.key || f.matches(mark.File)) {
			return mark, true
		}
	}
	return conversation.Read{}, false
}

// search is one look for what a command could read. A package manager makes
// thousands of requests, and all share it.
type search struct {
	reads *rights.Rights
	flows *[]flow
}

// readableBy says, by the key of each rule, which of its files q's command could read.
func (s *supervisor) readableBy(ctx context.Context, q runtime.Question) map[string]string {
	key := search{q.Reads, s.gate.flows.Load()}
	found := map[string]string{}
	switch {
	case q.Unconfined:
		for _, f := range *key.flows {
			found[f.key] = "any file"
		}
	case q.Reads != nil:
		if earlier, ok := s.searches.Load(key); ok {
			return earlier.(map[string]string)
		}
		found = key.run(ctx)
		if ctx.Err() == nil {
			s.searches.Store(key, found)
		}
	}
	return found
}

func (s search) run(ctx context.Context) map[string]string {
	r, open, found := s.reads, slices.Clone(*s.flows), map[string]string{}
	roots := r.Roots(rights.Read)
	walked := 0
	for _, root := range roots {
		// A folder that cannot be listed may still hold files that open by name.
		_ = filepath.WalkDir(hostpath.Absolute(r.Workspace, root), func(path string, entry fs.DirEntry, err error) error {
			walked++
			if walked > maxWalked || ctx.Err() != nil {
				for _, f := range open {
					found[f.key] = "more files than can be checked"
				}
				open = nil
			}
			if len(open) == 0 {
				return fs.SkipAll
			}
			name := hostpath.Name(r.Workspace, path)
			if entry != nil && entry.IsDir() && !r.List(name).Allowed {
				return fs.SkipDir
			}
			if entry == nil || entry.IsDir() && err == nil {
				return nil
			}
			for _, f := range open {
				if f.matches(name) && (err != nil || r.Read(name).Allowed) {
					found[f.key] = f.nameReach(r.Workspace, roots, name)
				}
			}
			open = slices.DeleteFunc(open, func(f flow) bool { return found[f.key] != "" })
			return nil
		})
	}
	return found
}

// nameReach words what a command could read. Under a rule for all files, the first
// that was found says nothing, so it names the places instead.
func (f flow) nameReach(workspace string, roots []string, first string) string {
	if !f.coversAll() || len(roots) == 1 && roots[0] == first {
		return first
	}
	places := slices.Clone(roots)
	for i, root := range places {
		if hostpath.Absolute(workspace, root) == workspace {
			places[i] = "the workspace"
		}
	}
	return "the files of " + approval.Summary(places, 0)
}
