package audit

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"cordon/internal/base/printable"
)

// Story tells what happened in one conversation, turn by turn, with all that its
// records hold. It is safe to show on a terminal. There must be a record.
func Story(records []Record) string {
	var s story
	first, last := records[0], records[len(records)-1]
	s.line("Conversation %s: %s on %s, in %s", first.Conversation, first.User, first.Machine, first.Workspace)
	s.line("From %s to %s", first.Time.Local().Format(time.DateTime), last.Time.Local().Format(time.DateTime))
	turn := -1
	for _, r := range records {
		if r.Turn != turn {
			turn = r.Turn
			s.line("")
			if turn > 0 {
				s.line("Turn %d", turn)
			}
		}
		s.line("  %s  %s", r.Time.Local().Format(time.TimeOnly), r.headline())
		s.details(r)
	}
	return s.String()
}

type story struct{ strings.Builder }

func (s *story) line(format string, args ...any) {
	s.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (r Record) headline() string {
	asker := cmp.Or(map[Asker]string{Person: "the person", Model: "the model", MCP: "the MCP client"}[r.Asker], "Cordon")
	switch r.Kind {
	case Route:
		if r.Branch == "prompt" {
			return "a prompt from " + asker + after("; skills that may fit: ", strings.Join(r.Names, ", "))
		}
		return strings.TrimSpace(fmt.Sprintf("a line from %s: %s %s", asker, r.Branch, strings.Join(r.Names, ", ")))
	case Start:
		return fmt.Sprintf("%s called %s, which has NO END in the log: it still runs, or Cordon was killed", asker, r.actor())
	case Call:
		return fmt.Sprintf("%s called %s: exit %d after %s", asker, r.actor(), r.Exit, r.Duration.Round(time.Millisecond))
	case Job:
		return "a background job of " + r.actor() + " went on"
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%s %s %s by %s", r.Kind, r.Action, r.Skill, asker)), " ")
}

func (s *story) details(r Record) {
	items := func(label string, items []string, more int) {
		for _, item := range items {
			s.line("      %-7s %s", label, item)
		}
		if more > 0 {
			s.line("      %-7s … and %d more", label, more)
		}
	}
	items("read", r.Read, r.More.Read)
	items("asked", texts(r.Approvals, Approval.text), r.More.Approvals)
	items("ran", r.Commands, r.More.Commands)
	items("sent", texts(r.Requests, Request.text), r.More.Requests)
	items(r.writeVerb(), r.Written, r.More.Written)
	items("DENIED", texts(r.Denials, Denial.text), r.More.Denials)
	if r.Limit != "" {
		items("LIMIT", []string{r.Limit}, 0)
	}
}

func texts[T any](items []T, text func(T) string) []string {
	var all []string
	for _, item := range items {
		all = append(all, text(item))
	}
	return all
}

func (a Approval) text() string {
	return strings.TrimSpace(a.Kind+" "+a.Target) + " (" + a.Answer + ")"
}

func (r Request) text() string {
	return r.Method + " " + r.URL + after(", with the secret ", r.Secrets) + after(", by ", r.Command)
}

func (d Denial) text() string {
	return d.Kind + " " + d.Target + after(", by ", d.Command) + after(": ", d.Reason)
}

// after returns text with its lead, or nothing if there is no text.
func after(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + text
}
