package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/huh"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/tty"
)

// PickSeveral has the person choose one or more of items, and returns their indexes in order.
func (t *Terminal) PickSeveral(ctx context.Context, title string, items []string) (chosen []int, err error) {
	title = printable.Line(title)
	err = t.ask(ctx, func(ctx context.Context) error {
		if t.stderr.plain() {
			chosen, err = t.pickSeveralPlain(ctx, title, items)
			return err
		}
		options := make([]huh.Option[int], len(items))
		for i, item := range items {
			options[i] = huh.NewOption(fmt.Sprintf("%.*s", max(20, t.Width()-10), printable.Line(item)), i)
		}
		valid, accepted := false, false
		field := huh.NewMultiSelect[int]().Title(title).Options(options...).Filterable(false).Value(&chosen).Validate(func(now []int) error {
			valid = len(now) > 0
			return nil
		})
		// huh validates at each tick too, so only Enter may end the form.
		return t.runForm(ctx, field, "↑↓ move · space choose · ctrl+a all · enter confirm", func(k tty.Key) bool {
			accepted = k.Name == "enter" && valid
			return k.Name != "enter" && k.Name != "esc"
		}, &accepted)
	})
	slices.Sort(chosen)
	return slices.Compact(chosen), err
}

func (t *Terminal) pickSeveralPlain(ctx context.Context, title string, items []string) (chosen []int, err error) {
	list := title
	for i, item := range items {
		list += fmt.Sprintf("\n  %d. %.100s", i+1, printable.Line(item))
	}
	_, err = t.enter(ctx, "Numbers, or all", list, "", func(answer string) error {
		chosen = nil
		words := strings.Fields(strings.ReplaceAll(answer, ",", " "))
		for i := range items {
			if strings.EqualFold(answer, "all") || slices.Contains(words, strconv.Itoa(i+1)) {
				chosen = append(chosen, i)
			}
		}
		if len(chosen) < max(1, len(words)) {
			return errors.New("write numbers from the list, each once")
		}
		return nil
	})
	return chosen, err
}
