package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/approval"
	"cordon/internal/base/printable"
	"cordon/internal/terminal/lineedit"
	"cordon/internal/terminal/style"
	"cordon/internal/terminal/tty"
)

type (
	// Candidate is one way to complete a line. Its Text is inserted exactly as it is.
	Candidate = lineedit.Candidate
	// Completer is given the text before the cursor. Each candidate that it
	// returns would replace that text from the byte offset from.
	Completer = lineedit.Completer
)

// ReadLine reads one input, which may hold newlines. Ctrl-C starts it afresh,
// and Ctrl-D gives io.EOF. complete may be nil.
//
// From the first call until Close, keys typed between prompts are not echoed
// but kept for the next prompt, and Ctrl-C there raises SIGINT as usual.
func (t *Terminal) ReadLine(ctx context.Context, prompt string, complete Completer) (string, error) {
	if !t.Interactive() {
		return "", approval.ErrNobodyToAsk
	}
	history := t.history()
	ctx, done, err := t.takeTurn(ctx)
	if err != nil {
		return "", err
	}
	defer done()
	for {
		var line string
		if t.stderr.plain() {
			line, err = t.readPlain(ctx, printable.Line(prompt))
		} else {
			line, err = t.edit(ctx, prompt, lineedit.New(history.Entries(), complete))
		}
		if err == nil {
			t.warnOfHistory(history.Add(line))
		}
		if !errors.Is(err, ErrInterrupted) {
			return line, err
		}
	}
}

func (t *Terminal) warnOfHistory(err error) {
	if err != nil {
		t.Warn("history is not being saved: " + err.Error())
	}
}

func (t *Terminal) edit(ctx context.Context, prompt string, editor *lineedit.Editor) (string, error) {
	t.resting = tty.Busy
	outcome := lineedit.Editing
	err := t.interact(ctx, func(width, height int) frame {
		rows, row, column := editor.View(prompt, t.stderr.palette, width, height)
		return frame{rows, row, column, width}
	}, func(key tty.Key) bool {
		outcome = editor.Press(key)
		return outcome != lineedit.Editing
	})
	prompt = printable.Line(prompt)
	typed := t.stderr.palette.Paint(style.Bold|style.Cyan, prompt) +
		strings.ReplaceAll(printable.Text(editor.Text()), "\n", "\n"+strings.Repeat(" ", ansi.StringWidth(prompt)))
	switch outcome {
	case lineedit.Abandoned:
		typed, err = typed+"^C", ErrInterrupted
		if editor.Text() == "" {
			typed += t.stderr.palette.Paint(style.Faint, " (Ctrl-D leaves)")
		}
	case lineedit.Ended:
		err = io.EOF
	}
	t.screen.say(t.stderr, typed+"\n")
	if err != nil {
		return "", err
	}
	return editor.Text(), nil
}

// interact shows view and hands keys to press, until press reports the end.
func (t *Terminal) interact(ctx context.Context, view func(width, height int) frame, press func(tty.Key) (done bool)) error {
	if err := t.grab(); err != nil {
		return err
	}
	defer t.screen.show(nil)
	var shownWidth, shownHeight int
	for stale := true; ; {
		width, height := t.screen.size()
		if stale && !t.keyboard().Buffered() || width != shownWidth || height != shownHeight {
			f := view(width, height)
			t.screen.show(&f)
			stale, shownWidth, shownHeight = false, width, height
		}
		key, err := t.keyboard().Key(ctx)
		if err != nil {
			return err
		}
		switch key.Name {
		case tty.Idle:
			continue
		case "ctrl+l":
			t.screen.show(nil)
			t.screen.control(ansi.CursorHomePosition + ansi.EraseEntireScreen)
		case "ctrl+z":
			t.screen.show(nil)
			t.release()
			tty.Suspend()
			if err := t.grab(); err != nil {
				return err
			}
		default:
			if press(key) {
				return nil
			}
		}
		stale = true
	}
}

// readPlain leaves the editing to the terminal, where Ctrl-C is a signal.
func (t *Terminal) readPlain(ctx context.Context, prompt string) (string, error) {
	interruptible, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	t.screen.say(t.stderr, prompt)
	line, err := t.keyboard().Line(interruptible)
	t.screen.update(func() {
		if err == nil {
			t.screen.midLine = false // the terminal has echoed the newline
		}
		t.screen.endLine()
	})
	if err != nil && ctx.Err() == nil && interruptible.Err() != nil {
		err = ErrInterrupted
	}
	return line, err
}
