// Package ptytest runs a program on a real pseudo-terminal for a test. The
// terminal answers no queries. Tests wait for text, never for time to pass.
package ptytest

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// Keys, as a terminal sends them.
const (
	Enter     = "\r"
	AltEnter  = "\x1b\r"
	Tab       = "\t"
	Backspace = "\x7f"
	Up        = "\x1b[A"
	Down      = "\x1b[B"
	Esc       = "\x1b"
	CtrlC     = "\x03"
	CtrlD     = "\x04"
)

// Paste is text as a terminal sends it when it is pasted.
func Paste(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

// patience is long because the machine may be busy; only a failing test uses it up.
const patience = 90 * time.Second

// Size is a window's size. The zero value is 80 by 24.
type Size struct{ Cols, Rows int }

func (s Size) orDefault() Size { return cmp.Or(s, Size{80, 24}) }

func (s Size) winsize() *pty.Winsize {
	s = s.orDefault()
	return &pty.Winsize{Cols: uint16(s.Cols), Rows: uint16(s.Rows)}
}

// Session is a running program and its terminal.
type Session struct {
	t       testing.TB
	cmd     *exec.Cmd // nil after Open
	pty     *os.File
	size    Size
	changed chan struct{}
	ended   chan struct{} // the program has exited and all of its output is read
	matched int           // how much of the text Expect has used up

	mu  sync.Mutex
	raw []byte
}

// Start runs cmd with a new terminal as its controlling one, and as each
// standard file that cmd leaves nil. The end of the test kills it.
func Start(t testing.TB, cmd *exec.Cmd, size Size) *Session {
	t.Helper()
	terminal, err := pty.StartWithAttrs(cmd, size.winsize(), controlling(cmd))
	s := watch(t, terminal, err, size, cmd)
	t.Cleanup(func() { _ = cmd.Process.Kill() }) // it may have exited
	return s
}

// Open returns a new terminal and the file through which the test's own process
// uses it. Ctrl-C raises no signal there.
func Open(t testing.TB, size Size) (*Session, *os.File) {
	t.Helper()
	terminal, device, err := pty.Open()
	if err == nil {
		err = pty.Setsize(terminal, size.winsize())
	}
	s := watch(t, terminal, err, size, nil)
	t.Cleanup(func() { device.Close() })
	return s, device
}

func watch(t testing.TB, terminal *os.File, err error, size Size, cmd *exec.Cmd) *Session {
	t.Helper()
	if errors.Is(err, pty.ErrUnsupported) {
		t.Skip("this system has no pseudo-terminals")
	} else if err != nil {
		t.Fatal(err)
	}
	s := &Session{t: t, cmd: cmd, pty: terminal, size: size.orDefault(), changed: make(chan struct{}, 1), ended: make(chan struct{})}
	go s.read()
	t.Cleanup(func() { terminal.Close() })
	return s
}

func (s *Session) read() {
	defer close(s.ended)
	buf := make([]byte, 32<<10)
	for {
		n, err := s.pty.Read(buf)
		s.mu.Lock()
		s.raw = append(s.raw, buf[:n]...)
		s.mu.Unlock()
		select {
		case s.changed <- struct{}{}:
		default:
		}
		if err != nil {
			if s.cmd != nil {
				_ = s.cmd.Wait() // Wait reports the exit code
			}
			return
		}
	}
}

// Send types keys, in one write.
func (s *Session) Send(keys string) {
	s.t.Helper()
	if _, err := s.pty.WriteString(keys); err != nil {
		s.t.Fatalf("sending keys: %v\n%s", err, s.Screen())
	}
}

// Resize changes the window. Screen does not fold or rejoin the rows written before.
func (s *Session) Resize(size Size) {
	s.t.Helper()
	if err := pty.Setsize(s.pty, size.winsize()); err != nil {
		s.t.Fatal(err)
	}
	s.size = size
}

// Raw returns every byte that the program has written to the terminal.
func (s *Session) Raw() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.raw)
}

// Screen returns what a person would see now, with the scrollback above it.
func (s *Session) Screen() string { return render(s.Raw(), s.size) }

// Expect waits for text to be written after whatever the last Expect matched.
// Escape sequences and carriage returns are ignored.
func (s *Session) Expect(text string) {
	s.t.Helper()
	s.await(text, func() bool {
		written := strings.ReplaceAll(ansi.Strip(s.Raw()), "\r", "")
		i := strings.Index(written[s.matched:], text)
		if i >= 0 {
			s.matched += i + len(text)
		}
		return i >= 0
	})
}

// ExpectScreen waits until Screen contains text.
func (s *Session) ExpectScreen(text string) {
	s.t.Helper()
	s.await(text, func() bool { return strings.Contains(s.Screen(), text) })
}

func (s *Session) await(text string, found func() bool) {
	s.t.Helper()
	for timeout := time.After(patience); !found(); {
		select {
		case <-s.changed:
		case <-s.ended:
			if !found() {
				s.t.Fatalf("the program ended without showing %q:\n%s", text, s.Screen())
			}
			return
		case <-timeout:
			s.t.Fatalf("timed out waiting for %q:\n%s", text, s.Screen())
		}
	}
}

// Wait waits for the program to exit, and returns its exit code: -1 after a signal.
func (s *Session) Wait() int {
	s.t.Helper()
	select {
	case <-s.ended:
	case <-time.After(patience):
		s.t.Fatalf("the program did not exit:\n%s", s.Screen())
	}
	return s.cmd.ProcessState.ExitCode()
}
