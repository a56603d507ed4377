package terminal

import (
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

const (
	tailLines = 5
	tailBytes = 8 << 10
)

// tail keeps the end of a running command's output. A write draws nothing, so a
// command that floods costs a copy; the spinner's next step shows what is there.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-tailBytes):]...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	return len(p), nil
}

// lines returns the last lines that hold anything, safe for a terminal.
func (t *tail) lines() []string {
	t.mu.Lock()
	text := string(t.text)
	t.mu.Unlock()
	var lines []string
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		line = strings.TrimRight(ansi.Strip(line), "\r \t")
		line = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar redraws its line
		if line != "" && len(lines) < tailLines {
			lines = append(lines, printable.Line(style.ExpandTabs(line)))
		}
	}
	slices.Reverse(lines)
	return lines
}
