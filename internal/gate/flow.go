package gate

import (
	"fmt"
	"slices"

	"cordon/config"
	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// flow is a flow rule, ready to match files.
type flow struct {
	config.Flow
	// key names the rule in a conversation. Rules add up, so names may repeat.
	key string
	// files matches as a deny does: below a folder too, and in any spelling.
	files *rights.Rights
}

func newFlows(cfg *config.Config) *[]flow {
	flows := make([]flow, len(cfg.Flows))
	count := map[string]int{}
	for i, rule := range cfg.Flows {
		flows[i] = flow{rule, rule.Name, &rights.Rights{Workspace: cfg.Workspace, Deny: rule.AfterReading}}
		count[rule.Name]++
		if count[rule.Name] > 1 {
			flows[i].key = fmt.Sprintf("%s #%d", rule.Name, count[rule.Name])
		}
	}
	return &flows
}

func (f flow) matches(name string) bool {
	// "**" as a deny also covers the rest of the machine, which suits a flow too.
	return f.coversAll() || !f.files.Undenied(name).Allowed
}

func (f flow) coversAll() bool {
	return slices.ContainsFunc(f.AfterReading, func(rule rights.PathRule) bool { return rule.Pattern == "**" })
}

// NoteRead sets off the flow rules that match a file that has reached the conversation.
func (g *Gate) NoteRead(scope *Scope, name string) error {
	for _, f := range *g.flows.Load() {
		if !f.matches(name) {
			continue
		}
		if err := scope.Conversation.MarkRead(f.key, name); err != nil {
			return err
		}
		scope.noteFile(f.key, name)
	}
	return nil
}

// maxCounted bounds the memory that counting distinct files takes.
const maxCounted = 100_000

// filesRead are those that matched one rule since the scope began.
type filesRead struct {
	all    map[string]bool
	latest []string // the newest first
}

func (s *Scope) noteFile(rule, name string) {
	const named = 3
	s.mu.Lock()
	defer s.mu.Unlock()
	files := s.read[rule]
	if files == nil {
		files = &filesRead{all: map[string]bool{}}
		s.read[rule] = files
	}
	if len(files.all) < maxCounted {
		files.all[name] = true
	}
	if !slices.Contains(files.latest, name) {
		files.latest = slices.Insert(files.latest[:min(len(files.latest), named-1)], 0, name)
	}
}

// nameFiles names what was read under a rule. A saved conversation keeps only the first.
func (s *Scope) nameFiles(rule, first string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := s.read[rule]
	if files == nil {
		return first + " and perhaps other files"
	}
	names := approval.Summary(files.latest, len(files.all)-len(files.latest))
	if !files.all[first] {
		names += ", and earlier files"
	}
	return names
}

// noteExposures has the conversation count as having read all that an approved command could.
func (s *supervisor) noteExposures(q runtime.Question, exposures []exposure) error {
	for _, e := range exposures {
		if q.Job {
			s.gate.jobReads.LoadOrStore(jobRead{s.settings.Name, e.key}, e.mark)
		}
		if e.pending {
			if err := s.Scope.Conversation.Mark(e.mark); err != nil {
				return err
			}
		}
	}
	return nil
}

// jobRead is a rule that one of a skill's jobs has set off.
type jobRead struct{ skill, rule string }

// noteJobReads sets the rules of a skill's jobs off in scope too: a job outlives its
// conversation, and its skill can bring its output into the next.
func (g *Gate) noteJobReads(scope *Scope, skill string) error {
	for read, mark := range g.jobReads.Range {
		if read.(jobRead).skill != skill {
			continue
		}
		if err := scope.Conversation.Mark(mark.(conversation.Read)); err != nil {
			return err
		}
	}
	return nil
}
