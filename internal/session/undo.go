package session

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"cordon/internal/agent"
	"cordon/internal/approval"
	"cordon/internal/base/fault"
	"cordon/internal/base/printable"
	"cordon/runtime"
)

// Forgotten is what is said once a change is off the record.
const Forgotten = "The newest change stays as it is, and is off the list. Undo now reverts the one before it."

func (in *input) undo() error {
	switch in.RawArgs {
	case "":
		return in.revert()
	case "--list":
		history, err := in.Gate.History()
		if err != nil {
			return err
		}
		return in.print(HistoryText(history))
	case "--forget":
		if err := in.Gate.Forget(); err != nil {
			return err
		}
		return in.print(Forgotten)
	}
	return fault.Errorf(fault.Invalid, "~undo takes no arguments but --list or --forget")
}

func (in *input) revert() error {
	if !in.Gate.Draft().Empty() {
		return fault.Errorf(fault.Invalid, "the open draft rests on the files as they are; apply or discard it first, with ~draft")
	}
	changes, err := in.Gate.Undo(in.scope)
	if err != nil {
		return err
	}
	text := RevertedText(changes)
	return errors.Join(in.print(text), agent.Notify(in.scope.Conversation, "The user undid the last change that was applied.", text))
}

// RevertedText tells what an undo did, in escaped lines.
func RevertedText(changes []runtime.Change) string {
	const most = 20
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	paths = approval.FoldGit(paths)
	var text strings.Builder
	for _, path := range paths[:min(most, len(paths))] {
		text.WriteString("Reverted " + printable.Line(path) + "\n")
	}
	if len(paths) > most {
		fmt.Fprintf(&text, "and %d more\n", len(paths)-most)
	}
	return cmp.Or(text.String(), "That change left nothing to revert.\n")
}

// HistoryText lists the changes that can be undone, in escaped lines.
func HistoryText(history []runtime.Applied) string {
	var text strings.Builder
	for i, change := range history {
		about := cmp.Or(change.What, "a skill")
		if change.Who != "" {
			about = change.Who + ": " + about
		}
		if change.TooLarge {
			about += " (too large to undo)"
		}
		fmt.Fprintf(&text, "%d. %s  %s\n", i+1, change.Time.Local().Format(time.DateTime), printable.Line(about))
		for _, line := range change.Summary {
			text.WriteString("     " + printable.Line(line) + "\n")
		}
	}
	return cmp.Or(text.String(), "No change is on record for this workspace.\n")
}
