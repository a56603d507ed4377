package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/huh"

	"cordon/internal/approval"
	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
	"cordon/internal/terminal/tty"
)

// ask gives the keyboard and the screen to questions alone.
func (t *Terminal) ask(ctx context.Context, questions func(context.Context) error) error {
	if !t.CanAsk() {
		return approval.ErrNobodyToAsk
	}
	ctx, done, err := t.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	defer t.screen.hold()()
	if err := t.grab(); err != nil {
		return err
	}
	if err = questions(ctx); errors.Is(err, io.EOF) {
		return ErrInterrupted
	}
	return err
}

// Pick has the person choose one of items, and returns its index.
func (t *Terminal) Pick(ctx context.Context, title string, items []string) (index int, err error) {
	if len(items) == 0 {
		return 0, errors.New("there is nothing to choose from")
	}
	err = t.ask(ctx, func(ctx context.Context) error {
		index, err = t.choose(ctx, title, items, true)
		return err
	})
	return index, err
}

// choose asks for one of items. The first is the default.
func (t *Terminal) choose(ctx context.Context, title string, items []string, filter bool) (int, error) {
	title = printable.Line(title)
	options := make([]huh.Option[int], len(items))
	for i, item := range items {
		options[i] = huh.NewOption(printable.Line(item), i)
	}
	if t.stderr.plain() {
		return t.choosePlain(ctx, title, options)
	}
	index, accepted := 0, false
	field := huh.NewSelect[int]().Title(title).Options(options...).Value(&index).Validate(func(int) error {
		accepted = true
		return nil
	})
	// huh lets letters move a selection, and Up wrap round to the last item. Keys
	// that were meant for the prompt would then answer "always".
	help, takes := "↑↓ choose · enter confirm", func(k tty.Key) bool {
		return k.Name == "enter" || k.Name == "down" || k.Name == "up" && index > 0
	}
	if filter {
		help, takes = "/ filter · "+help, anyKey
	}
	if err := t.runForm(ctx, field, help, takes, &accepted); err != nil {
		return 0, err
	}
	t.recordAnswer(title, options[index].Key)
	return index, nil
}

func (t *Terminal) choosePlain(ctx context.Context, title string, options []huh.Option[int]) (int, error) {
	list := title + "\n"
	for i, option := range options {
		list += fmt.Sprintf("  %d. %s\n", i+1, option.Key)
	}
	t.screen.say(t.stderr, list)
	for {
		line, err := t.readPlain(ctx, fmt.Sprintf("Choose 1-%d [1]: ", len(options)))
		if err != nil {
			return 0, err
		}
		if n, err := strconv.Atoi(cmp.Or(strings.TrimSpace(line), "1")); err == nil && n >= 1 && n <= len(options) {
			return n - 1, nil
		}
	}
}

// enter asks for a line that check accepts. An empty answer stands for fallback.
func (t *Terminal) enter(ctx context.Context, title, hint, fallback string, check func(string) error) (string, error) {
	var typed string
	answer := func() string { return cmp.Or(strings.TrimSpace(typed), fallback) }
	if t.stderr.plain() {
		prompt := title + ": "
		if fallback != "" {
			prompt = title + " [" + fallback + "]: "
		}
		for advice := hint; ; {
			t.screen.say(t.stderr, advice+"\n")
			var err error
			if typed, err = t.readPlain(ctx, prompt); err != nil {
				return "", err
			}
			if err = check(answer()); err == nil {
				return answer(), nil
			}
			advice = err.Error()
		}
	}
	accepted := false
	field := huh.NewInput().Title(title).Description(hint).Placeholder(fallback).CharLimit(maxFieldRunes).Value(&typed).
		Validate(func(string) error {
			err := check(answer())
			accepted = err == nil
			return err
		})
	if err := t.runForm(ctx, field, "enter confirm", anyKey, &accepted); err != nil {
		return "", err
	}
	t.recordAnswer(title+":", printable.Line(answer()))
	return answer(), nil
}

// recordAnswer leaves a line in the scrollback where the form was.
func (t *Terminal) recordAnswer(question, answer string) {
	spans := []style.Span{{Text: question + " ", Style: style.Faint}, {Text: answer, Style: style.Bold}}
	t.screen.say(t.stderr, strings.Join(t.stderr.palette.Wrap(spans, t.Width()), "\n")+"\n")
}
