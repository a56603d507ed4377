package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// converse is the interactive prompt.
func (a *app) converse(ctx context.Context, s *opened) error {
	c := s.Catalog
	if c.Config.SaveConversations && !s.NoSave {
		a.terminal.SaveHistory(filepath.Join(c.Dirs.State, "history"))
	}
	a.terminal.Note(fmt.Sprintf("Cordon in %s: %s.", c.Config.Workspace, s.Counts()))
	a.terminal.Note("~help lists them, Tab completes, Ctrl-D leaves.")
	if len(c.Config.Models) == 0 {
		a.terminal.Note("Plain language needs a model; `cordon init` sets one up.")
	}
	s.WarnOfProblems()
	for _, note := range s.Catalog.Skills.Unloaded(s.Catalog.Config) {
		a.terminal.Note(note)
	}
	if s.Conversation != nil {
		a.showResumed(s.Conversation)
	}
	s.MentionDraft()

	defer warmInBackground(ctx, s.gate)()

	a.onInterrupt.Store(new(context.CancelFunc(func() {}))) // the prompt sees to Ctrl-C itself
	for !s.Ended() {
		line, err := a.terminal.ReadLine(ctx, "> ", s.Complete)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if strings.TrimSpace(line) != "" {
			a.answer(ctx, s, line)
		}
	}
	s.Leave(ctx)
	return nil
}

// answer handles one typed line, which is all that Ctrl-C then cancels.
func (a *app) answer(ctx context.Context, s *opened, line string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a.onInterrupt.Store(&cancel)
	_ = a.report(s.Do(ctx, line, nil)) // the session has told the person
}
