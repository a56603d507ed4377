package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cordon/config"
	"cordon/internal/base/printable"
	"cordon/internal/cli/exit"
	"cordon/internal/install"
)

// offeredSkill is the JSON of `cordon skill add` when none of several was chosen.
type offeredSkill struct {
	Status string `json:"status"`
	install.Member
}

// planAdd returns the plans for what the person chose of a source, and their
// collection if they are to be shown as one.
func (a *app) planAdd(ctx context.Context, cfg *config.Config, addition install.Addition, f addFlags) ([]*install.Plan, *install.Collection, error) {
	store := install.Open(a.dirs.Cache)
	defer store.ShareFetches()()
	collection, err := store.Survey(ctx, cfg, addition)
	if err != nil {
		return nil, nil, err
	}
	if collection == nil {
		plan, err := store.PlanAdd(ctx, cfg, addition)
		if err == nil && f.name == "" {
			_, err = (&install.Collection{Source: plan.Source, Members: []install.Member{{Name: plan.Name}}}).Named(f.skills)
		}
		return []*install.Plan{plan}, nil, err
	}
	members, err := a.chooseMembers(ctx, collection, f)
	if err != nil {
		return nil, nil, err
	}
	if len(members) > 1 && (f.name != "" || f.digest != "") {
		return nil, nil, exit.Errorf(exit.Usage, "--name and --digest are for one skill; choose it with --skill")
	}
	plans, skipped, err := store.PlanEach(ctx, cfg, addition, members)
	if err != nil {
		return nil, nil, err
	}
	if len(plans) == 0 || len(skipped) > 0 && len(f.skills) > 0 {
		return nil, nil, errors.Join(skipped...)
	}
	for _, reason := range skipped {
		a.terminal.Warn("left out " + reason.Error())
	}
	if len(plans) == 1 {
		plans[0].Notes = append(plans[0].Notes, collection.Notes...)
		return plans, nil, nil
	}
	if a.json && f.dryRun { // the report that holds them is not shown
		for _, note := range collection.Notes {
			a.terminal.Note(printable.Line(note))
		}
	}
	return plans, collection, nil
}

func (a *app) chooseMembers(ctx context.Context, c *install.Collection, f addFlags) ([]install.Member, error) {
	if len(f.skills) > 0 {
		return c.Named(f.skills)
	} else if f.all || len(c.Members) == 1 {
		return c.Members, nil
	}
	width := 0
	for _, m := range c.Members {
		width = max(width, len(m.Name))
	}
	lines := make([]string, len(c.Members))
	for i, m := range c.Members {
		lines[i] = fmt.Sprintf("%-*s  %.100s", width, m.Name, strings.Join(strings.Fields(m.Description), " "))
	}
	if a.terminal.CanAsk() && !a.json {
		indexes, err := a.terminal.PickSeveral(ctx, "Add which skills?", lines)
		var chosen []install.Member
		for _, i := range indexes {
			chosen = append(chosen, c.Members[i])
		}
		return chosen, err
	}
	for i, m := range c.Members {
		var err error
		if a.json {
			err = printJSON(a, offeredSkill{"offered", m})
		} else {
			err = a.printf("%s\n", printable.Line(lines[i]))
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, exit.Errorf(exit.Failed, "%s holds %d skills; choose with --skill NAME, or take --all", c.Source, len(c.Members))
}
