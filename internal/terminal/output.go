package terminal

import (
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/markdown"
	"cordon/internal/terminal/style"
)

// Stdout returns a writer for one result. Into a pipe or file it goes byte for
// byte; on a terminal it is escaped, and Close ends an unfinished line.
func (t *Terminal) Stdout() io.WriteCloser {
	if !t.stdout.terminal {
		return unescaped{t.stdout.file}
	}
	return t.escaped(t.stdout)
}

// Stderr returns a writer for one stream of diagnostics. It is always escaped.
func (t *Terminal) Stderr() io.WriteCloser { return t.escaped(t.stderr) }

// Markdown returns a writer for a model's reply, which goes to stdout. A pipe
// or a plain terminal gets the escaped source.
func (t *Terminal) Markdown() io.WriteCloser {
	if t.stdout.plain() {
		return t.escaped(t.stdout)
	}
	s, renderer := &t.screen, &markdown.Renderer{Palette: t.stdout.palette}
	stopSpinner := func() {}
	return newStream(func(text string) error {
		// The text stops while the model writes a long tool call.
		stopSpinner()
		stopSpinner = t.Spinner("the model is writing")
		s.emit(len(text), func() {
			if s.reply != renderer {
				s.settle()
				s.endLine()
				s.reply, s.replyTo = renderer, t.stdout
			}
			renderer.Width = t.Width()
			s.putRows(t.stdout, renderer.Add(text))
		})
		return nil
	}, func() {
		stopSpinner()
		s.emit(0, s.settle)
	})
}

func (t *Terminal) escaped(to output) io.WriteCloser {
	if !to.terminal {
		return newStream(func(text string) error {
			_, err := to.file.WriteString(text)
			return err
		}, func() {})
	}
	s := &t.screen
	return newStream(func(text string) error {
		s.emit(len(text), func() {
			s.settle()
			s.put(to, text)
		})
		return nil
	}, func() { s.emit(0, s.endLine) })
}

// Activity prints one line for a tool call: its name, and what it touched.
func (t *Terminal) Activity(name, detail string) {
	palette := t.stderr.palette
	line := "* " + palette.Paint(style.Bold, printable.Line(name))
	if detail != "" {
		line += " " + palette.Paint(style.Faint, printable.Line(detail))
	}
	if !t.stderr.plain() {
		line = ansi.Truncate(line, t.Width(), "…")
	}
	t.print(line)
}

// Note prints a remark on stderr.
func (t *Terminal) Note(text string) { t.print(t.stderr.palette.Paint(style.Faint, message(text))) }

// Warn prints a warning on stderr.
func (t *Terminal) Warn(text string) {
	t.print(t.stderr.palette.Paint(style.Bold|style.Yellow, "warning:") + " " + message(text))
}

// Error prints an error on stderr.
func (t *Terminal) Error(text string) {
	t.print(t.stderr.palette.Paint(style.Bold|style.Red, "error:") + " " + message(text))
}

// message indents the later lines of text, so that none passes for a message of its own.
func message(text string) string {
	return strings.ReplaceAll(strings.TrimRight(printable.Text(text), "\n"), "\n", "\n  ")
}

func (t *Terminal) print(line string) {
	s := &t.screen
	s.emit(len(line), func() {
		if t.stderr.terminal {
			s.settle()
			s.endLine()
		}
		s.put(t.stderr, line+"\n")
	})
}

type unescaped struct{ io.Writer }

func (unescaped) Close() error { return nil }

// stream escapes what is written to it and hands it on.
type stream struct {
	mu      sync.Mutex
	escaper *printable.Writer
	end     func()
}

func newStream(write textFunc, end func()) *stream {
	return &stream{escaper: printable.NewWriter(write), end: end}
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.escaper.Write(p)
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.end()
	return s.escaper.Close()
}

type textFunc func(text string) error

func (f textFunc) Write(p []byte) (int, error) { return len(p), f(string(p)) }
