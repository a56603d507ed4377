package command

import (
	"fmt"
	"slices"
	"sync"
)

// maxOutput is the most that is kept of what one command prints.
const maxOutput = 1 << 20

// output keeps the start and the end of what is written to it, which is where
// a build says what it is doing and why it failed.
type output struct {
	mu         sync.Mutex
	half       int
	head, tail []byte
	written    int64
}

// newOutput keeps at most half of a call's output limit, so that the skill can
// print it all with words of its own.
func newOutput(limit int64) *output { return &output{half: int(min(limit/2, maxOutput) / 2)} }

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.written += int64(len(data))
	room := min(o.half-len(o.head), len(data))
	o.head = append(o.head, data[:room]...)
	o.tail = append(o.tail, data[room:]...)
	if len(o.tail) > 2*o.half {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-o.half:]...)
	}
	return len(data), nil
}

// contents returns what was kept, with a line in place of what was not.
func (o *output) contents() (kept []byte, truncated bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	tail := o.tail[max(len(o.tail)-o.half, 0):]
	var gap []byte
	if lost := o.written - int64(len(o.head)+len(tail)); lost > 0 {
		gap = fmt.Appendf(nil, "\n[%d bytes left out]\n", lost)
	}
	return slices.Concat(o.head, gap, tail), gap != nil
}
