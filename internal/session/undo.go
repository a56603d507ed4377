package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"cordon/internal/base/fault"
	"cordon/internal/base/printable"
	"cordon/runtime"
)

// Forgotten is what is said once a change is off the record.
const Forgotten = "The newest change stays as it is, and is off the list. Undo now reverts the one before it."

func (in *input) undo() error {
	switch in.RawArgs {
	case "":
		changes, err := in.Gate.Undo()
		if err != nil {
			return err
		}
		return in.print(RevertedText(changes))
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

// RevertedText tells what an undo did, in escaped lines. A git folder counts as one path.
func RevertedText(changes []runtime.Change) string {
	const most = 20
	var paths []string
	for _, change := range changes {
		path := change.Path
		if i := strings.Index("/"+path+"/", "/.git/"); i >= 0 {
			path = path[:i] + ".git"
		}
		paths = append(paths, path)
	}
	paths = slices.Compact(paths)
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
