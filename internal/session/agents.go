package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/internal/base/printable"
	"cordon/internal/cli/exit"
)

func (in *input) switchAgent() error {
	if len(in.Args) > 1 {
		return exit.Errorf(exit.Usage, "usage: ~agent NAME, and then the request on a line of its own")
	} else if len(in.Args) == 1 {
		chosen, err := in.Catalog.Agent(in.Args[0])
		if err != nil {
			return err
		}
		in.Agent = chosen.Name
		return in.print(printable.Line(fmt.Sprintf("Now using agent %s, with %s.", chosen.Name, skillsOf(chosen.Skills))))
	}
	rows := table{}
	for _, name := range slices.Sorted(maps.Keys(in.config().Agents)) {
		about := skillsOf(in.config().Agents[name].Skills)
		if name == cmp.Or(in.Agent, "default") {
			about += " (in use)"
		}
		rows.add(name, about)
	}
	return in.print(rows.String(in.width()))
}

func skillsOf(names []string) string {
	if names == nil {
		return "every skill"
	}
	return cmp.Or(strings.Join(names, ", "), "no skills")
}

func (in *input) compact(ctx context.Context) error {
	before := len(in.scope.Conversation.Messages())
	if before == 0 {
		return in.print("There is nothing to summarise yet.")
	}
	chosen, m, err := in.choose("", "")
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	if err := in.newTurn(chosen, m).Compact(ctx, in.RawArgs); err != nil {
		return turnError(ctx, err)
	}
	return in.print("A summary now stands for " + count(before, "message") + ".")
}
