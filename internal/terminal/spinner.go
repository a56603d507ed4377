package terminal

import (
	"io"
	"slices"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

const (
	spinnerDelay = 400 * time.Millisecond // quicker work shows nothing
	spinnerStep  = 100 * time.Millisecond
)

// task is a piece of work that has lasted long enough for the spinner.
type task struct {
	label   string
	started time.Time
	output  *tail // nil if it has none to show
}

// Spinner shows label and the time spent until stop is called, if that takes a
// while. Spinners that overlap share one row. A plain terminal gets a single
// line instead, and a pipe nothing.
func (t *Terminal) Spinner(label string) (stop func()) { return t.startSpinner(label, nil) }

// Progress is Spinner with the last lines written to output below it. They go when it stops.
func (t *Terminal) Progress(label string) (output io.Writer, stop func()) {
	lines := &tail{}
	return lines, t.startSpinner(label, lines)
}

func (t *Terminal) startSpinner(label string, output *tail) (stop func()) {
	if !t.stderr.terminal {
		return func() {}
	}
	work := &task{printable.Line(label), time.Now(), output}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		t.spin(work, stopping)
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
}

func (t *Terminal) spin(work *task, stopping <-chan struct{}) {
	s := &t.screen
	wait := func(d time.Duration) bool {
		select {
		case <-time.After(d):
			return t.closed.Err() == nil
		case <-stopping:
			return false
		}
	}
	if !wait(spinnerDelay) {
		return
	}
	if t.stderr.plain() {
		s.update(func() {
			if s.answered == nil && !s.midLine {
				s.put(t.stderr, work.label+"...\n")
			}
		})
		return
	}
	s.update(func() {
		s.tasks = append(s.tasks, work)
		slices.SortStableFunc(s.tasks, func(a, b *task) int { return a.started.Compare(b.started) })
	})
	for wait(spinnerStep) {
		s.update(func() {})
	}
	s.update(func() { s.tasks = slices.DeleteFunc(s.tasks, func(other *task) bool { return other == work }) })
}

// spinnerRows shows the newest task, which is the most specific.
func (s *screen) spinnerRows(width int) []string {
	work := s.tasks[len(s.tasks)-1]
	elapsed := time.Since(work.started)
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	clock := " " + elapsed.Truncate(time.Second).String()
	head := string(frames[int(elapsed/spinnerStep)%len(frames)]) + " " + work.label
	rows := []string{ansi.Truncate(head, max(1, width-1-len(clock)), "…") + clock}
	if work.output != nil {
		for _, line := range work.output.lines() {
			rows = append(rows, ansi.Truncate("  | "+line, max(1, width-1), "…"))
		}
	}
	for i, row := range rows {
		rows[i] = s.display.palette.Paint(style.Faint, ansi.Truncate(row, width, ""))
	}
	return rows
}
