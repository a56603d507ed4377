package server

import (
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A client that gives up between two requests has no way to say so, and the call
// may hold a worker. maxWaiting leaves most of the runtime's workers free.
const (
	maxWait    = 30 * time.Minute
	maxWaiting = 16
)

var errNotWaiting = errors.New("no call is waiting for this answer, so it has no effect: the question was answered already or has expired; call again to be asked again")

// waiting holds the calls whose question has gone out as a result. They are
// paused and not run again, so nothing that they did before it happens twice, and
// what is approved is exactly what was shown.
type waiting struct {
	mu   sync.Mutex
	list []waiter // oldest first
}

type waiter struct {
	state    string
	call     *call
	question *question
	expiry   *time.Timer
}

// ask returns the result that carries q. Its state is good for one answer.
func (w *waiting) ask(c *call, q *question) *mcp.CallToolResult {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.list) == maxWaiting {
		w.remove(0).call.cancel()
	}
	state := rand.Text()
	w.list = append(w.list, waiter{state, c, q, time.AfterFunc(maxWait, func() {
		if expired, _ := w.take(state, c.tool); expired != nil {
			expired.cancel()
		}
	})})
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{answerField: q.form}, RequestState: state}
}

// take returns nil unless a call of that tool waits under state.
func (w *waiting) take(state, tool string) (*call, *question) {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.list, func(other waiter) bool { return other.state == state && other.call.tool == tool })
	if i < 0 {
		return nil, nil
	}
	taken := w.remove(i)
	return taken.call, taken.question
}

func (w *waiting) remove(i int) waiter {
	removed := w.list[i]
	removed.expiry.Stop()
	w.list = slices.Delete(w.list, i, i+1)
	return removed
}
