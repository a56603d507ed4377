// Package tty reads keys and lines from a terminal and switches its modes.
//
// One Input serves every prompt and form of a run, so what was read but not
// used stays for the next. A bubbletea Program cannot do that: it drops whatever
// it has read beyond the key that ended it.
package tty

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"
)

// MaxInput is the most bytes in one paste or line.
const MaxInput = 1 << 20

// quietTime is how long the keyboard must rest before a question is shown.
const quietTime = 150 * time.Millisecond

// Mode is how the terminal treats keys.
type Mode int

const (
	// Original is the mode that the terminal was found in.
	Original Mode = iota
	// Raw hands over every key at once, without echo.
	Raw
	// Busy keeps keys unechoed and unchanged for later, but Ctrl-C is a signal.
	Busy
)

// Input is a terminal's keyboard. It is not safe for concurrent use.
type Input struct {
	file     *os.File
	source   io.Reader // file, or a script in tests
	original *settings
	pending  []byte
	reading  chan chunk // not nil while a read is under way; it outlives a cancelled call
	cooked   int        // how many bytes still to be read were typed in the Original mode
	afterCR  bool
}

type chunk struct {
	data []byte
	err  error
}

// NewInput reads from file, which is a terminal.
func NewInput(file *os.File) *Input { return &Input{file: file, source: file} }

// SetMode switches the terminal's mode, keeping what has been typed.
func (in *Input) SetMode(mode Mode) error {
	if in.original != nil {
		err := setMode(in.file, *in.original, mode)
		if mode == Original {
			in.original = nil
		}
		return err
	}
	if mode == Original {
		return nil
	}
	original, err := getSettings(in.file)
	if err != nil {
		return err
	}
	in.original = &original
	err = setMode(in.file, original, mode)
	in.cooked = cookedBytes(in.file)
	return err
}

// Buffered reports whether more input is already at hand.
func (in *Input) Buffered() bool { return len(in.pending) > 0 }

var errTimeout = errors.New("no input")

// fill waits for more input, until timeout fires.
func (in *Input) fill(ctx context.Context, timeout <-chan time.Time) error {
	if in.reading == nil {
		in.reading = make(chan chunk, 1)
		go func(result chan<- chunk) {
			buf := make([]byte, 4096)
			n, err := in.source.Read(buf)
			result <- chunk{buf[:n], err}
		}(in.reading)
	}
	select {
	case c := <-in.reading:
		in.reading = nil
		for i := 0; i < len(c.data) && in.cooked > 0; i, in.cooked = i+1, in.cooked-1 {
			if c.data[i] == 0 {
				c.data[i] = '\x04'
			}
		}
		in.pending = append(in.pending, c.data...)
		return c.err
	case <-timeout:
		return errTimeout
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Discard drops everything typed so far, and goes on until the typing pauses.
func (in *Input) Discard(ctx context.Context) error {
	for quiet := false; ; {
		in.pending, in.cooked = nil, 0
		if err := flush(in.file); err != nil || quiet {
			return err
		}
		err := in.fill(ctx, time.After(quietTime))
		quiet = errors.Is(err, errTimeout)
		if err != nil && !quiet {
			return err
		}
	}
}

// Line reads one line in the Original mode, where the terminal does the editing.
func (in *Input) Line(ctx context.Context) (string, error) {
	for {
		if line, rest, ok := bytes.Cut(in.pending, []byte("\n")); ok {
			in.pending = rest
			return string(bytes.TrimSuffix(line, []byte("\r"))), nil
		}
		if err := in.fill(ctx, nil); err != nil {
			in.pending = nil
			return "", err
		}
	}
}
