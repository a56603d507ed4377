package scratch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"cordon/internal/catalog"
	"cordon/internal/gate"
	"cordon/internal/session"
	"cordon/internal/terminal"
)

// Cordon is the program as the command line wires it, inside this process.
type Cordon struct {
	gate     *gate.Gate
	catalog  *catalog.Catalog
	terminal *terminal.Terminal
	null     *os.File

	mu       sync.Mutex
	warnings []error
}

// Open loads what is in h. Close the result.
func (h *Home) Open() (*Cordon, error) {
	cfg, err := h.loadConfig()
	if err != nil {
		return nil, err
	}
	loaded, err := catalog.Load(cfg, h.Dirs)
	if err != nil {
		return nil, err
	}
	if problems := loaded.Problems(); len(problems) > 0 {
		return nil, errors.New(problems[0])
	}
	c := &Cordon{catalog: loaded}
	if c.null, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	c.terminal = terminal.New(terminal.Options{Stdin: c.null, Stdout: c.null, Stderr: c.null})
	c.gate = gate.New(loaded, gate.Options{Warn: c.warn})
	return c, nil
}

func (c *Cordon) warn(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings = append(c.warnings, errors.New(message))
}

// Close ends the workers. It fails if there was a warning, such as that the
// audit log is not being written.
func (c *Cordon) Close() error {
	c.gate.Close()
	c.terminal.Close()
	return errors.Join(append(c.warnings, c.null.Close())...)
}

// A Session takes lines, from one goroutine.
type Session struct{ *session.Session }

// NewSession returns a session that shares c's workers and saves no conversation.
func (c *Cordon) NewSession() (Session, error) {
	s, err := session.New(session.Options{Catalog: c.catalog, Terminal: c.terminal, Gate: c.gate, Capture: true, NoSave: true})
	return Session{s}, err
}

// Output returns what a line prints. data may be nil.
func (s Session) Output(line string, data io.Reader) (string, error) {
	result := s.Do(context.Background(), line, data)
	if !result.OK {
		return "", fmt.Errorf("%s: exit %d: %s", line, result.Exit, result.Error)
	}
	return result.Output, nil
}

// InSession opens h for as long as use runs.
func (h *Home) InSession(use func(Session) error) error {
	c, err := h.Open()
	if err != nil {
		return err
	}
	s, err := c.NewSession()
	if err == nil {
		err = use(s)
	}
	return errors.Join(err, c.Close())
}

// Expect makes a check that produce gives exactly want.
func Expect(want string, produce func() (string, error)) func() error {
	return func() error {
		got, err := produce()
		if err == nil && got != want {
			err = fmt.Errorf("wrong result: got %d bytes, %.200q; want %d bytes, %.200q", len(got), got, len(want), want)
		}
		return err
	}
}
