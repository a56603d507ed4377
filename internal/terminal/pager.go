package terminal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
	"cordon/internal/terminal/tty"
)

// page lets the person scroll through a box. A plain terminal gets it all at once.
func (t *Terminal) page(ctx context.Context, b *box) error {
	if t.stderr.plain() {
		t.screen.say(t.stderr, b.text.String())
		return nil
	}
	rows := strings.Split(strings.TrimSuffix(b.text.String(), "\n"), "\n")
	top, shown := 0, 1
	return t.browse(ctx, func(height int) ([]string, string) {
		shown = min(height, len(rows))
		top = max(0, min(top, len(rows)-shown))
		return rows[top : top+shown], fmt.Sprintf("%d-%d of %d · space next · b back · ↑↓ line · q done", top+1, top+shown, len(rows))
	}, func(key string) bool {
		atEnd := top+shown >= len(rows)
		moves := map[string]int{" ": shown, "b": -shown, "down": 1, "enter": 1, "up": -1, "home": -len(rows), "end": len(rows)}
		top = max(0, top+moves[key])
		return key == "q" || key == "esc" || key == " " && atEnd
	})
}

// tick has the person mark some of items, and returns their indexes.
func (t *Terminal) tick(ctx context.Context, title string, items []string) (indexes []int, err error) {
	if t.stderr.plain() {
		return t.tickPlain(ctx, title, items)
	}
	ticked, at := make([]bool, len(items)), 0
	err = t.browse(ctx, func(height int) ([]string, string) {
		rows, shown := []string{t.stderr.palette.Paint(style.Bold, title)}, max(1, height-1)
		top := at / shown * shown
		for i := top; i < min(len(items), top+shown); i++ {
			cursor, mark := "  ", "[ ] "
			if i == at {
				cursor = "> "
			}
			if ticked[i] {
				mark = "[x] "
			}
			rows = append(rows, cursor+mark+printable.Line(items[i]))
		}
		return rows, fmt.Sprintf("%d of %d · ↑↓ move · space tick · a all · enter done · esc back", at+1, len(items))
	}, func(key string) bool {
		switch key {
		case "down":
			at = min(at+1, len(items)-1)
		case "up":
			at = max(at-1, 0)
		case " ":
			ticked[at] = !ticked[at]
		case "a":
			ticked = slices.Repeat([]bool{slices.Contains(ticked, false)}, len(items))
		case "esc":
			clear(ticked)
		}
		return key == "enter" || key == "esc"
	})
	for i, is := range ticked {
		if is {
			indexes = append(indexes, i)
		}
	}
	return indexes, err
}

func (t *Terminal) tickPlain(ctx context.Context, title string, items []string) ([]int, error) {
	list := title + "\n"
	for i, item := range items {
		list += fmt.Sprintf("  %d. %s\n", i+1, printable.Line(item))
	}
	t.screen.say(t.stderr, list)
	for {
		line, err := t.readPlain(ctx, "Their numbers, or none to go back: ")
		if err != nil {
			return nil, err
		}
		var indexes []int
		for _, word := range strings.Fields(strings.ReplaceAll(line, ",", " ")) {
			n, _ := strconv.Atoi(word)
			indexes = append(indexes, n-1)
		}
		slices.Sort(indexes)
		if len(indexes) == 0 || indexes[0] >= 0 && indexes[len(indexes)-1] < len(items) {
			return slices.Compact(indexes), nil
		}
	}
}

// browse shows rows above a line of help, until press says that it is done.
func (t *Terminal) browse(ctx context.Context, view func(height int) (rows []string, help string), press func(key string) (done bool)) error {
	cancelled := false
	err := t.interact(ctx, func(width, height int) frame {
		rows, help := view(max(1, height-2))
		rows = append(slices.Clone(rows), t.stderr.palette.Paint(style.Faint, help))
		for i, row := range rows {
			rows[i] = ansi.Truncate(row, width, "…")
		}
		return frameOf(rows, width, height)
	}, func(k tty.Key) bool {
		cancelled = k.Name == "ctrl+c"
		return cancelled || press(cmp.Or(k.Name, k.Text))
	})
	if cancelled {
		return ErrInterrupted
	}
	return err
}
