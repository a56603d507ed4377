// Package session takes lines of input, one after another, to where the router
// sends them: a meta command, a skill, or a turn of the model.
package session

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"cordon/config"
	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/model"
	"cordon/internal/skill/registry"
	"cordon/internal/terminal"
	"cordon/router"
)

// Options configure a Session.
type Options struct {
	Terminal *terminal.Terminal
	// Catalog is the one that Gate uses. ~reload replaces it in both.
	Catalog *catalog.Catalog
	Gate    *gate.Gate
	// Conversation is the one to go on with, or nil. The session closes it.
	Conversation *conversation.Conversation
	// Reload serves ~reload.
	Reload func(context.Context) (*catalog.Catalog, error)
	// Agent and Model are names, or empty for the defaults.
	Agent, Model string
	// Capture puts the output into each Result instead of printing it.
	Capture bool
	// AtPrompt is set if a person types the lines as they go.
	AtPrompt bool
	// NoSave keeps new conversations off the disk.
	NoSave bool
}

// Session is for one goroutine.
type Session struct {
	Options
	scope     *gate.Scope
	ranker    *Ranker
	providers map[config.Model]model.Provider
	// briefing is the project's instructions, as they were read for the scope briefed.
	briefing string
	briefed  *gate.Scope
	// last is the input that ~again repeats.
	last  string
	ended bool
}

// New checks the options' names. Close the result.
func New(options Options) (*Session, error) {
	s := &Session{Options: options, ranker: NewRanker(options.Catalog), providers: map[config.Model]model.Provider{}}
	if _, _, err := s.choose("", ""); exit.Code(err) == exit.Usage { // having no model is no mistake
		return nil, err
	}
	if options.Conversation == nil {
		options.Conversation = s.newConversation()
	}
	s.scope = gate.NewScope(options.Conversation)
	if err := s.resumeDraft(); err != nil {
		s.Terminal.Warn(err.Error())
	}
	return s, nil
}

func (s *Session) config() *config.Config { return s.Catalog.Config }
func (s *Session) saves() bool            { return !s.NoSave && s.config().SaveConversations }

func (s *Session) newConversation() *conversation.Conversation {
	if !s.saves() {
		return conversation.Unsaved()
	}
	return conversation.New(s.Catalog.Dirs.State, s.config().Workspace)
}

// Close ends the conversation, and makes room for it among the saved ones.
func (s *Session) Close() {
	err := s.scope.Conversation.Close()
	if err == nil && s.saves() && len(s.scope.Conversation.Messages()) > 0 {
		err = conversation.Prune(s.Catalog.Dirs.State, s.config().Workspace, s.config().KeepConversations)
	}
	if err != nil {
		s.Terminal.Warn(err.Error())
	}
}

// Ended reports whether the person has asked to leave.
func (s *Session) Ended() bool { return s.ended }

// Result is what became of one input. Its JSON form is part of the command line.
type Result struct {
	Branch router.Branch `json:"branch"`
	Name   string        `json:"name"`
	OK     bool          `json:"ok"`
	Exit   int           `json:"exit"`
	Output string        `json:"output"`
	Error  string        `json:"error"`
	// Notes is what a skill that succeeded said beside its output, such as that it is cut.
	Notes string `json:"notes,omitempty"`
	// Draft says that changes wait in a draft, unapplied.
	Draft bool `json:"draft,omitempty"`
}

// input is the state of one line on its way.
type input struct {
	*Session
	router.Decision
	// data is what was piped in, or nil.
	data     io.Reader
	captured bytes.Buffer
	notes    string
	cancel   context.CancelFunc
	// bounded is the skill whose script this line runs, or nil.
	bounded *registry.Skill
}

// Do handles one line, and tells of any error itself. data may be nil.
func (s *Session) Do(ctx context.Context, line string, data io.Reader) Result {
	return s.handle(ctx, data, func(ctx context.Context, in *input) error { return in.dispatch(ctx, line) })
}

func (s *Session) handle(ctx context.Context, data io.Reader, do func(context.Context, *input) error) Result {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.Gate.NextTurn(s.scope)
	defer s.useListed()
	in := &input{Session: s, data: data, cancel: cancel}
	err := in.withDraft(ctx, do)
	result := Result{Branch: in.Branch, Name: in.Name, OK: err == nil, Exit: exit.Code(err), Output: in.captured.String(), Notes: in.notes}
	result.Draft = !s.Gate.Draft().Empty()
	switch {
	case err == nil:
		return result
	case result.Exit == exit.Interrupted:
		result.Error = "cancelled"
		s.Terminal.Note("Cancelled.")
		return result
	case !exit.WasShown(err):
		s.Terminal.Error(err.Error())
	}
	result.Error = err.Error()
	return result
}

func (in *input) dispatch(ctx context.Context, line string) error {
	if err := in.routeListing(ctx, line); err != nil {
		return err
	}
	if in.Branch != router.BranchMeta && in.Branch != router.BranchUnknown {
		in.last = line
	}
	switch in.Branch {
	case router.BranchMeta:
		in.logRoute(in.Name)
		return in.meta(ctx)
	case router.BranchSkill:
		in.logRoute(in.Name)
		return in.skill(ctx)
	case router.BranchMacro:
		in.logRoute(in.Name)
		return in.macro(ctx)
	case router.BranchPrompt:
		return in.turn(ctx, turn{prompt: in.RawArgs})
	}
	in.logRoute() // a mistyped name is part of the input, and is not logged
	return in.unknown()
}

func (in *input) logRoute(names ...string) {
	in.Gate.Log(in.scope, audit.Record{Kind: audit.Route, Asker: audit.Person, Branch: string(in.Branch), Names: names})
}

func (in *input) unknown() error {
	if err := in.Catalog.Disabled(in.Name); err != nil {
		return err
	}
	typed := in.Typed
	if len(in.Via) > 0 {
		return exit.Errorf(exit.Usage, "%s leads nowhere (through %s); `cordon check` says why", typed, strings.Join(in.Via, ", "))
	}
	if advice := in.Catalog.Unpinned(in.Name); advice != "" && len(in.Suggestions) == 0 {
		return exit.Errorf(exit.Usage, "unknown command %s%s", typed, advice)
	}
	if len(in.Suggestions) > 0 {
		return exit.Errorf(exit.Usage, "unknown command %s; did you mean %s?", typed, strings.Join(in.Suggestions, " or "))
	}
	return exit.Errorf(exit.Usage, "unknown command %s; these are the commands:\n%s", typed, in.overview())
}

// stdout returns the writer for a result. Close it.
func (in *input) stdout() io.WriteCloser {
	if in.Capture {
		return unclosed{&in.captured}
	}
	return in.Terminal.Stdout()
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// print writes a result that ends in a newline.
func (in *input) print(text string) error {
	out := in.stdout()
	_, err := io.WriteString(out, strings.TrimSuffix(text, "\n")+"\n")
	return errors.Join(err, out.Close())
}

// Approve makes Ctrl-C in a form cancel the whole input, as it does elsewhere.
func (in *input) Approve(ctx context.Context, question approval.Question) (approval.Choice, error) {
	choice, err := in.Terminal.Approve(ctx, question)
	if errors.Is(err, terminal.ErrInterrupted) {
		in.cancel()
	}
	return choice, err
}

func (in *input) caller(asker audit.Asker) gate.Caller {
	return gate.Caller{Asker: asker, Scope: in.scope, Person: in, CanMend: in.AtPrompt, Reviewer: in.reviewer(), Bounded: in.bounded}
}
