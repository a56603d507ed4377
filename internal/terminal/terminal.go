// Package terminal is all that Cordon shows to a person and asks of one: the
// prompt, forms, replies, activity lines and the spinner. Every string given to
// it is treated as untrusted and escaped. Its methods may be called from
// several goroutines; prompts and forms take turns.
package terminal

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"cordon/internal/terminal/lineedit"
	_ "cordon/internal/terminal/noquery" // must be linked wherever bubbletea is
	"cordon/internal/terminal/style"
	"cordon/internal/terminal/tty"
)

var (
	// ErrInterrupted means that the person pressed Ctrl-C instead of answering.
	// It is a context.Canceled too.
	ErrInterrupted error = interrupted{}
)

type interrupted struct{}

func (interrupted) Error() string { return "interrupted" }
func (interrupted) Unwrap() error { return context.Canceled }

// Options are the program's standard files.
type Options struct {
	Stdin, Stdout, Stderr *os.File
}

// Terminal is a person's terminal, or the pipes that stand in for one.
type Terminal struct {
	stdin          *os.File
	stdout, stderr output
	screen         screen
	keyboard       func() *tty.Input // nil if there is none
	history        func() *lineedit.History
	historyFile    string // empty to save nothing

	closed context.Context
	close  context.CancelFunc

	// Holding turn gives the keyboard, and the fields after it, to one prompt or form.
	turn    chan struct{}
	grabbed bool     // the terminal is not as it was found
	resting tty.Mode // the mode between prompts
	opened  *os.File // the controlling terminal, when stdin is not it
}

// output is stdout or stderr, and what it can show.
type output struct {
	file     *os.File
	terminal bool
	pipe     bool // or a socket: its reader can go away
	palette  style.Palette
}

func newOutput(file *os.File) output {
	o := output{file: file, terminal: isTerminal(file)}
	if info, err := file.Stat(); err == nil {
		o.pipe = info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
	}
	switch {
	case !o.terminal || os.Getenv("TERM") == "dumb" || !tty.EnableEscapes(file):
		o.palette = style.None
	case os.Getenv("NO_COLOR") != "":
		o.palette = style.Mono
	default:
		o.palette = style.Colour
	}
	return o
}

// plain reports whether the output must get no escape sequences at all.
func (o output) plain() bool { return o.palette == style.None }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// New returns a Terminal. It reads nothing and sends the terminal no queries.
func New(o Options) *Terminal {
	t := &Terminal{stdin: o.Stdin, stdout: newOutput(o.Stdout), stderr: newOutput(o.Stderr), turn: make(chan struct{}, 1)}
	t.closed, t.close = context.WithCancel(context.Background())
	t.screen.display = t.stderr
	if !t.stderr.terminal {
		t.screen.display = t.stdout
	}
	t.keyboard = sync.OnceValue(t.openKeyboard)
	t.history = sync.OnceValue(func() *lineedit.History {
		history, err := lineedit.OpenHistory(t.historyFile)
		t.warnOfHistory(err)
		return history
	})
	return t
}

func (t *Terminal) openKeyboard() *tty.Input {
	if t.Interactive() {
		return tty.NewInput(t.stdin)
	}
	file, err := tty.Open()
	if err != nil {
		return nil
	}
	t.opened = file
	return tty.NewInput(file)
}

// Interactive reports whether stdin is a terminal, so that ReadLine works.
func (t *Terminal) Interactive() bool { return isTerminal(t.stdin) }

// ShowsResults reports whether stdout is a terminal.
func (t *Terminal) ShowsResults() bool { return t.stdout.terminal }

// WritesToPipe reports whether stdout or stderr can be closed by its reader.
func (t *Terminal) WritesToPipe() bool { return t.stdout.pipe || t.stderr.pipe }

// SaveHistory keeps typed lines in a file. Call it before the first ReadLine.
func (t *Terminal) SaveHistory(file string) { t.historyFile = file }

// CanAsk reports whether a person can see a question and answer it.
func (t *Terminal) CanAsk() bool { return t.stderr.terminal && t.keyboard() != nil }

// Width is the window's width in cells, or 80 without a window.
func (t *Terminal) Width() int {
	width, _ := t.screen.size()
	return width
}

// Close ends any prompt or form and puts the terminal back as it was found.
// It must run before the program exits.
func (t *Terminal) Close() {
	t.close()
	t.turn <- struct{}{}
	defer func() { <-t.turn }()
	t.screen.finish()
	t.release()
	if t.opened != nil {
		t.opened.Close()
	}
}

// takeTurn waits for the keyboard. The context that it returns also ends on Close.
func (t *Terminal) takeTurn(ctx context.Context) (_ context.Context, done func(), err error) {
	select {
	case t.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if err := errors.Join(ctx.Err(), t.closed.Err()); err != nil {
		<-t.turn
		return nil, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(t.closed, cancel)
	return ctx, func() {
		stop()
		cancel()
		if t.resting == tty.Original {
			t.release()
		} else {
			_ = t.keyboard().SetMode(t.resting) // it fails only once the terminal is gone
		}
		<-t.turn
	}, nil
}

// grab has keys arrive one by one, and pastes arrive marked as such.
func (t *Terminal) grab() error {
	if t.stderr.plain() {
		return nil
	}
	t.grabbed = true
	if err := t.keyboard().SetMode(tty.Raw); err != nil {
		return err
	}
	t.screen.control(ansi.SetBracketedPasteMode)
	return nil
}

func (t *Terminal) release() {
	if t.grabbed {
		t.grabbed = false
		t.screen.control(ansi.ResetBracketedPasteMode)
		_ = t.keyboard().SetMode(tty.Original) // it fails only once the terminal is gone
	}
}
