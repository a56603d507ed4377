package runtime

import (
	"io"
	"sync"

	"cordon/runtime/internal/call"
)

// outputRoom is the output limit of a program, which both its streams share.
type outputRoom struct {
	limit      int64
	supervisor Supervisor

	mu      sync.Mutex
	printed int64
}

// bound passes on to w, which may be nil, what fits. The rest ends the call.
func (o *outputRoom) bound(w io.Writer) io.Writer { return boundedWriter{o, w} }

type boundedWriter struct {
	room *outputRoom
	to   io.Writer
}

func (w boundedWriter) Write(data []byte) (n int, err error) {
	o := w.room
	o.mu.Lock()
	defer o.mu.Unlock()
	fits := data[:min(int64(len(data)), o.limit-o.printed)]
	o.printed += int64(len(fits))
	n = len(fits)
	if w.to != nil {
		n, err = w.to.Write(fits)
	}
	if err == nil && n < len(data) {
		limit := call.SizeLimit("output", o.limit)
		o.supervisor.Observe(Event{Limit: limit})
		err = limit
	}
	return n, err
}
