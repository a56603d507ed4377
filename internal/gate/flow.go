package gate

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"cordon/config"
	"cordon/internal/base/hostpath"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// maxWalked bounds the search for what a command could read. Past it, the
// command is taken to read something of every rule.
const maxWalked = 200_000

// flow is a flow rule, ready to match files.
type flow struct {
	config.Flow
	// key names the rule in a conversation. Rules add up, so names may repeat.
	key string
	// files matches as a deny does: below a folder too, and in any spelling.
	files *rights.Rights
}

func newFlows(cfg *config.Config) []flow {
	flows := make([]flow, len(cfg.Flows))
	count := map[string]int{}
	for i, rule := range cfg.Flows {
		flows[i] = flow{rule, rule.Name, &rights.Rights{Workspace: cfg.Workspace, Deny: rule.AfterReading}}
		count[rule.Name]++
		if count[rule.Name] > 1 {
			flows[i].key = fmt.Sprintf("%s #%d", rule.Name, count[rule.Name])
		}
	}
	return flows
}

func (f flow) matches(name string) bool {
	// "**" as a deny also covers the rest of the machine, which suits a flow too.
	return !f.files.Undenied(name).Allowed
}

// An exposure is a file that was read, or could be, with the rule that it sets off.
type exposure struct {
	flow
	file string
	// pending is set if only the command being asked about could read the file.
	pending bool
}

func (e exposure) String() string {
	if e.pending {
		return "the command could read " + e.file
	}
	return "this conversation has read " + e.file
}

// NoteRead tells the flow rules of a file that reached the conversation by
// another way than a skill.
func (g *Gate) NoteRead(scope *Scope, name string) error {
	for _, f := range g.flows {
		if f.matches(name) {
			if err := scope.Conversation.MarkRead(f.key, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// jobRead is a rule that one of a skill's jobs has set off.
type jobRead struct{ skill, rule string }

// addJobRead keeps the first file that set a rule off.
func (g *Gate) addJobRead(read jobRead, file string) {
	g.jobReadsMu.Lock()
	defer g.jobReadsMu.Unlock()
	g.jobReads[read] = cmp.Or(g.jobReads[read], file)
}

// noteJobReads sets the rules of a skill's jobs off in scope too: a job outlives its
// conversation, and its skill can bring its output into the next.
func (g *Gate) noteJobReads(scope *Scope, skill string) error {
	g.jobReadsMu.Lock()
	defer g.jobReadsMu.Unlock()
	for read, file := range g.jobReads {
		if read.skill != skill {
			continue
		}
		if err := scope.Conversation.MarkRead(read.rule, file); err != nil {
			return err
		}
	}
	return nil
}

// exposures returns the rules that are set off, or that q's command would set off.
func (s *supervisor) exposures(ctx context.Context, q runtime.Question) []exposure {
	var exposures []exposure
	var quiet []flow
	reads := s.Scope.Conversation.Reads()
next:
	for _, f := range s.gate.flows {
		for _, read := range reads {
			// The second test catches a rule that was added or renamed since.
			if read.Rule == f.key || f.matches(read.File) {
				exposures = append(exposures, exposure{flow: f, file: read.File})
				continue next
			}
		}
		quiet = append(quiet, f)
	}
	if q.Kind != rights.Exec {
		return exposures
	}
	if q.Unconfined {
		return append(exposures, exposeAll(quiet, "any file")...)
	}
	return append(exposures, readable(ctx, q.Reads, quiet)...)
}

func exposeAll(flows []flow, file string) []exposure {
	var exposures []exposure
	for _, f := range flows {
		exposures = append(exposures, exposure{f, file, true})
	}
	return exposures
}

// readable finds, for each rule, one matching file that r allows to be read.
func readable(ctx context.Context, r *rights.Rights, flows []flow) []exposure {
	var exposures []exposure
	walked := 0
	for _, root := range r.Roots(rights.Read) {
		// A folder that cannot be listed may still hold files that open by name.
		_ = filepath.WalkDir(hostpath.Absolute(r.Workspace, root), func(path string, entry fs.DirEntry, err error) error {
			walked++
			if walked > maxWalked || ctx.Err() != nil {
				exposures, flows = append(exposures, exposeAll(flows, "more files than can be checked")...), nil
			}
			if len(flows) == 0 {
				return fs.SkipAll
			}
			name := hostpath.Name(r.Workspace, path)
			switch {
			case entry == nil:
			case entry.IsDir() && !r.List(name).Allowed:
				return fs.SkipDir
			case !entry.IsDir() || err != nil:
				flows = slices.DeleteFunc(flows, func(f flow) bool {
					hit := f.matches(name) && (err != nil || r.Read(name).Allowed)
					if hit {
						exposures = append(exposures, exposure{f, name, true})
					}
					return hit
				})
			}
			return nil
		})
	}
	return exposures
}
