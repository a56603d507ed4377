package web

import (
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"
)

// TLS reads and writes 16 KiB at a time, and a system call for each would be most
// of a download's cost. So a body is passed on in batches, each of which waits
// batchTime at most.
const (
	batchSize = 256 << 10
	batchTime = time.Millisecond
)

type batch [batchSize + batchSize/64]byte // with room for what TLS adds

var batches = sync.Pool{New: func() any { return new(batch) }}

// respond passes a response on as it comes.
func respond(w http.ResponseWriter, to *gatheringConn, response *http.Response) {
	w.Header()["Content-Type"] = nil // or one would be guessed
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	r := &relay{w: w, to: to, data: batches.Get().(*batch)}
	defer batches.Put(r.data)
	if !errors.Is(r.copy(response.Body), io.EOF) {
		panic(http.ErrAbortHandler) // so that the client does not take the part for the whole
	}
}

type relay struct {
	w    http.ResponseWriter
	to   *gatheringConn
	data *batch

	mu sync.Mutex
	// data[sent:filled] waits to be sent. Only copy changes filled.
	sent, filled int
	// due is whether the timer is set, and err why the relay has ended.
	due bool
	err error
}

func (r *relay) copy(body io.Reader) error {
	r.due = true // for the headers
	timer := time.AfterFunc(batchTime, r.sendDue)
	defer timer.Stop()
	for {
		n, err := body.Read(r.data[r.filled:batchSize])
		if err := r.add(n, err, timer); err != nil {
			return err
		}
	}
}

// add takes the result of one read.
func (r *relay) add(n int, err error, timer *time.Timer) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.filled += n
	if err != nil || r.filled == batchSize {
		r.send()
		r.sent, r.filled, r.due = 0, 0, false
		timer.Stop()
	} else if !r.due {
		r.due = true
		timer.Reset(batchTime)
	}
	if r.err == nil {
		r.err = err
	}
	return r.err
}

func (r *relay) sendDue() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.due = false
	r.send()
}

func (r *relay) send() {
	if r.err != nil {
		return
	}
	r.to.gather()
	var err error
	if r.sent < r.filled {
		_, err = r.w.Write(r.data[r.sent:r.filled])
	}
	r.err = errors.Join(err, http.NewResponseController(r.w).Flush(), r.to.release())
	r.sent = r.filled
}

// A gatheringConn makes one write of all those between gather and release.
type gatheringConn struct {
	net.Conn

	mu       sync.Mutex
	space    *batch
	gathered []byte
}

func (c *gatheringConn) gather() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.space = batches.Get().(*batch)
	c.gathered = c.space[:0]
}

func (c *gatheringConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.space == nil {
		return c.Conn.Write(p)
	}
	c.gathered = append(c.gathered, p...)
	return len(p), nil
}

func (c *gatheringConn) release() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.Conn.Write(c.gathered)
	batches.Put(c.space)
	c.space, c.gathered = nil, nil
	return err
}
