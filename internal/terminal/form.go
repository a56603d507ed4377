package terminal

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
	"cordon/internal/terminal/tty"
)

// runForm shows a huh form of one field until the field's validator sets accepted.
// The field gets only the keys that takes lets through. Esc, if it is not one
// of them, interrupts as Ctrl-C does.
//
// The form is fed directly, not through a bubbletea Program. There a form ends
// some messages after Enter, and a key in between would still change the answer.
func (t *Terminal) runForm(ctx context.Context, field huh.Field, help string, takes func(tty.Key) bool, accepted *bool) error {
	// lipgloss would go by stdout, which may be a pipe. The theme decides on colour.
	lipgloss.SetColorProfile(termenv.ANSI)
	form := huh.NewForm(huh.NewGroup(field)).WithTheme(theme(t.stderr.palette)).WithShowHelp(false)
	form.Init()

	cancelled := false
	err := t.interact(ctx, func(width, height int) frame {
		footer := t.stderr.palette.Wrap([]style.Span{{Text: help, Style: style.Faint}}, width)
		form.WithWidth(max(minFormWidth, width-1))
		field.WithHeight(0) // or it keeps the height that it needed at another width
		form.Update(tea.WindowSizeMsg{Width: width, Height: max(1, height-len(footer))})
		var rows []string
		for row := range strings.Lines(form.View()) {
			if strings.TrimSpace(row) != "" {
				rows = append(rows, ansi.Truncate(strings.TrimRight(row, " \n"), width, ""))
			}
		}
		return frameOf(append(rows, footer...), width, height)
	}, func(k tty.Key) bool {
		cancelled = k.Name == "ctrl+c" || k.Name == "esc" && !takes(k)
		if !cancelled && takes(k) {
			for _, msg := range teaKeys(k) {
				form.Update(msg)
			}
		}
		return cancelled || *accepted
	})
	if cancelled {
		return ErrInterrupted
	}
	return err
}

func anyKey(tty.Key) bool { return true }

const (
	minFormWidth  = 10
	maxFieldRunes = 1024
)

func teaKeys(k tty.Key) []tea.KeyMsg {
	var keys []tea.KeyMsg
	// One rune at a time, or the typed word "down" would match the key of that name.
	for _, r := range printable.Line(strings.TrimRight(k.Text, "\n")) {
		if len(keys) < maxFieldRunes {
			keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
	}
	for _, known := range []tea.KeyType{
		tea.KeyEnter, tea.KeyEsc, tea.KeyUp, tea.KeyDown, tea.KeyLeft, tea.KeyRight, tea.KeyHome, tea.KeyEnd, tea.KeyBackspace,
		tea.KeyDelete, tea.KeyCtrlA, tea.KeyCtrlE, tea.KeyCtrlK, tea.KeyCtrlN, tea.KeyCtrlP, tea.KeyCtrlU, tea.KeyCtrlW,
	} {
		if known.String() == k.Name {
			keys = append(keys, tea.KeyMsg{Type: known})
		}
	}
	return keys
}

func theme(palette style.Palette) *huh.Theme {
	theme, plain := huh.ThemeBase(), lipgloss.NewStyle()
	accent, failure := plain.Bold(true), plain
	if palette == style.Colour {
		accent, failure = accent.Foreground(lipgloss.Color("6")), plain.Foreground(lipgloss.Color("1"))
	}
	f := &theme.Focused
	f.Title, f.Description, f.TextInput.Placeholder = plain.Bold(true), plain.Faint(true), plain.Faint(true)
	f.SelectSelector, f.SelectedOption, f.TextInput.Prompt = accent.SetString("> "), accent, accent
	f.ErrorMessage = failure
	return theme
}
