package worker

import (
	"io"
	"slices"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/wire"
)

// host is the worker's line to the host, as a guest's imports use it.
type host struct {
	conn *wire.Conn
	// inCall is false while a module initializes: then nothing reaches the host.
	inCall bool
	// changes counts the requests that may have changed a file.
	changes int
	reply   []byte // to the last cordon_v1 request
	// openedFolder tells what the last thing to be opened was.
	openedFolder bool
}

// ask sends a request. The reply's Data is valid until the next one.
func (h *host) ask(request wire.Frame) (wire.Frame, sys.Errno) {
	if !h.inCall {
		return wire.Frame{}, sys.EACCES
	} else if len(request.Text) > wire.MaxText {
		return wire.Frame{}, sys.ENAMETOOLONG
	}
	h.send(request)
	reply, err := h.conn.Receive()
	if err != nil {
		panic(&ending{wire.Failed, err.Error()})
	}
	return reply, sys.Errno(reply.A)
}

// change is ask for a request after which what was read ahead may be stale.
func (h *host) change(request wire.Frame) (wire.Frame, sys.Errno) {
	h.changes++
	return h.ask(request)
}

// fault tells the host of a call that the worker has refused by itself.
func (h *host) fault(function string) {
	if h.inCall {
		h.send(wire.Frame{Kind: wire.Fault, Text: function})
	}
}

func (h *host) send(frame wire.Frame) {
	if err := h.conn.Send(frame); err != nil {
		panic(&ending{wire.Failed, err.Error()})
	}
}

type stdin struct{ host *host }

func (in stdin) Read(p []byte) (int, error) {
	reply, errno := in.host.ask(wire.Frame{Kind: wire.Stdin, A: int64(min(len(p), wire.MaxChunk))})
	if errno != 0 {
		return 0, errno
	} else if len(reply.Data) == 0 {
		return 0, io.EOF
	}
	return copy(p, reply.Data), nil
}

// output is not buffered, so what a guest printed survives its being killed.
type output struct {
	host *host
	fd   int64
}

func (out output) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, wire.MaxChunk) {
		out.host.send(wire.Frame{Kind: wire.Output, A: out.fd, Data: chunk})
	}
	return len(p), nil
}
