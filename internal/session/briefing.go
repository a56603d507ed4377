package session

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"cordon/internal/base/hostpath"
	"cordon/internal/catalog"
	"cordon/runtime/rights"
)

// The system prompt stays the same through a conversation: servers cache it, and some tie a
// model's reasoning to it. What can change, such as the date, goes with the person's message.

func today() string { return time.Now().Format("(Today is Monday, 2006-01-02.)") }

// surroundings tells the model where it is, and what it should not waste steps on.
func (s *Session) surroundings() string {
	workspace := s.config().Workspace
	text := fmt.Sprintf("The system is %s/%s. The workspace is %s.", runtime.GOOS, runtime.GOARCH, filepath.ToSlash(workspace))
	if here, inside := hostpath.Within(workspace, s.Catalog.Place.Current); inside && here != "." {
		text += fmt.Sprintf(" The user is in its folder %s.", here)
	}
	text += "\nThe sandbox withholds secrets such as .env and keys, most environment variables, and files outside the workspace that were not granted. Cordon's settings cannot be changed."
	commands := s.config().Skill(catalog.CommandSkill).Grant.Exec
	if slices.ContainsFunc(commands, func(rule rights.ExecRule) bool { return rule.Network || len(rule.HTTP) > 0 }) {
		return text + " Commands reach only the hosts that the user allows."
	}
	return text + " Commands have no network."
}

// projectInstructions reads AGENTS.md or CLAUDE.md once for a conversation, and again after ~reload.
func (s *Session) projectInstructions() (string, error) {
	if s.briefed == s.scope {
		return s.briefing, nil
	}
	text, linked, err := s.Catalog.Instructions()
	if err != nil {
		s.Terminal.Warn(err.Error())
	} else if linked != "" { // or a link would bring a file past the flow rules
		if err := s.Gate.NoteRead(s.scope, linked); err != nil {
			return "", err
		}
	}
	s.briefed, s.briefing = s.scope, text
	return text, nil
}

func paragraphs(texts ...string) string {
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n"))
}
