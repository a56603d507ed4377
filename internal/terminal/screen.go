package terminal

import (
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"cordon/internal/terminal/markdown"
	"cordon/internal/terminal/style"
)

// maxHeld is how many bytes of output may pile up behind a question before
// their writers have to wait for the answer.
const maxHeld = 4 << 20

// screen orders everything that is written. Finished text scrolls up; below it
// is a live part that is redrawn: the prompt or form if there is one, else the
// reply's draft and the spinner.
type screen struct {
	mu      sync.Mutex
	display output // where the live part goes
	midLine bool   // the finished text does not end in a newline
	drawn   frame

	input   *frame
	reply   *markdown.Renderer
	replyTo output
	tasks   []*task

	answered  chan struct{} // not nil while a question is open
	held      []func()
	heldBytes int
}

// frame is the live part: its rows, the cursor's place in them, and the window's width.
type frame struct {
	rows               []string
	row, column, width int
}

func (s *screen) size() (width, height int) {
	width, height, err := term.GetSize(int(s.display.file.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}

// update runs change under the lock, then brings the live part up to date.
func (s *screen) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.draw(s.live())
}

// emit is update for size bytes of output. While a question is open the output
// is held back, so that nothing comes between the question and what it is about.
func (s *screen) emit(size int, write func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.answered != nil && s.heldBytes > maxHeld {
		answered := s.answered
		s.mu.Unlock()
		<-answered
		s.mu.Lock()
	}
	if s.answered != nil {
		s.held, s.heldBytes = append(s.held, write), s.heldBytes+size
		return
	}
	write()
	s.draw(s.live())
}

// hold keeps all other output back until release is called.
func (s *screen) hold() (release func()) {
	s.update(func() {
		s.settle()
		s.endLine()
		s.answered = make(chan struct{})
	})
	return func() {
		s.update(func() {
			close(s.answered)
			for _, write := range s.held {
				write()
			}
			s.answered, s.held, s.heldBytes = nil, nil, 0
			for _, work := range s.tasks {
				work.started = time.Now() // the wait for the answer was not its work
			}
		})
	}
}

// show makes f the prompt or form on display; nil removes it.
func (s *screen) show(f *frame) {
	s.update(func() {
		s.settle()
		s.endLine()
		s.input = f
	})
}

// say prints for the prompt or form that has the turn, past any hold.
func (s *screen) say(to output, text string) {
	s.update(func() {
		s.settle()
		s.endLine()
		s.input = nil
		s.put(to, text)
	})
}

func (s *screen) control(sequence string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.display.file.WriteString(sequence)
}

func (s *screen) finish() {
	s.update(func() {
		s.settle()
		s.endLine()
		s.tasks = nil
	})
}

// The methods below need the lock. They ignore write errors, because a terminal
// that has gone away leaves nobody to tell.

// put writes finished text in place of the live part.
func (s *screen) put(to output, text string) {
	if text == "" {
		return
	}
	if to.terminal {
		s.draw(frame{})
		s.midLine = !strings.HasSuffix(text, "\n")
	}
	_, _ = to.file.WriteString(text)
}

func (s *screen) putRows(to output, rows []string) {
	if len(rows) > 0 {
		s.put(to, strings.Join(rows, "\n")+"\n")
	}
}

func (s *screen) endLine() {
	if s.midLine {
		s.put(s.display, "\n")
	}
}

// settle makes the reply's draft final, so that what follows appears below it.
func (s *screen) settle() {
	if s.reply != nil {
		s.putRows(s.replyTo, s.reply.Flush())
		s.reply = nil
	}
}

func (s *screen) live() frame {
	switch {
	case s.display.plain() || s.midLine:
		return frame{}
	case s.input != nil:
		return *s.input
	case s.answered != nil || s.reply == nil && len(s.tasks) == 0:
		return frame{}
	}
	width, height := s.size()
	var rows []string
	if s.reply != nil {
		for _, row := range s.reply.Draft() {
			rows = append(rows, strings.Split(ansi.Hardwrap(style.ExpandTabs(row), width, true), "\n")...)
		}
	}
	if len(s.tasks) > 0 {
		rows = append(rows, s.spinnerRows(width)...)
	}
	return frameOf(rows, width, height)
}

// frameOf keeps the last rows that fit the window, with the cursor after them.
func frameOf(rows []string, width, height int) frame {
	if len(rows) == 0 {
		return frame{}
	}
	rows = rows[max(0, len(rows)-height):]
	last := len(rows) - 1
	return frame{rows, last, min(width-1, ansi.StringWidth(rows[last])), width}
}
