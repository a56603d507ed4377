package audit

import (
	"fmt"
	"strings"
	"time"

	"cordon/internal/base/printable"
)

// shownItems is how many items of a list fit in a line.
const shownItems = 3

// String renders the record as one line, in local time, that is safe to show on a terminal.
func (r Record) String() string {
	parts := []string{r.Time.Local().Format(time.DateTime), string(r.Kind)}
	add := func(s string) {
		if s != "" {
			parts = append(parts, s)
		}
	}
	add(r.Action)
	add(r.actor())
	add(r.Source)
	add(list(r.Branch, r.Names, r.More.Names))
	if len(r.Names) == 0 {
		add(r.Branch)
	}
	if r.Asker != "" {
		add("by " + string(r.Asker))
	}
	if r.Kind == Call || r.Exit != 0 {
		add(fmt.Sprintf("exit %d", r.Exit))
	}
	if r.Duration > 0 {
		add(r.Duration.Round(100 * time.Microsecond).String())
	}
	add(list("read", r.Read, r.More.Read))
	add(list(r.writeVerb(), r.Written, r.More.Written))
	add(list("reached", r.Hosts, r.More.Hosts))
	add(list("ran", r.Commands, r.More.Commands))
	add(list("asked", texts(r.Approvals, Approval.text), r.More.Approvals))
	add(list("DENIED", texts(r.Denials, func(d Denial) string { return d.Kind + " " + d.Target }), r.More.Denials))
	if r.Limit != "" {
		add("LIMIT " + r.Limit)
	}
	add(after("conversation ", r.Conversation))
	return printable.Line(strings.Join(parts, "  "))
}

func (r Record) writeVerb() string {
	if r.Drafted {
		return "drafted"
	}
	return "wrote"
}

func list(label string, items []string, more int) string {
	if len(items) == 0 {
		return ""
	}
	shown := items[:min(len(items), shownItems)]
	text := label + " " + strings.Join(shown, ", ")
	more += len(items) - len(shown)
	if more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// actor names the skill, and the tool that it acted through.
func (r Record) actor() string {
	if r.Tool == "" {
		return r.Skill
	}
	return r.Skill + " through " + r.Tool
}
