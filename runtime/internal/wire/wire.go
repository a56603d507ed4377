// Package wire is the protocol between the host and a worker process.
//
// Every message is one [Frame]. The worker asks and the host answers, one
// request at a time. The host believes nothing that it reads: a frame's size is
// checked here before anything is allocated, and its meaning by whoever serves it.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Limits of what a worker may send or hold.
const (
	MaxText        = 16 << 10  // a path, a name or a message
	MaxChunk       = 256 << 10 // bytes moved by one read or write
	MaxRequest     = 16 << 20  // one cordon_v1 request
	MaxEntries     = 512       // folder entries in one reply
	MaxDescriptors = 256       // files open at once
	ReadAhead      = 64 << 10  // bytes that a worker is given before a guest asks
)

// Kind says what a frame is. The comments give the fields in use and, after an
// arrow, those of the [Reply], whose A is always an errno.
type Kind byte

// From the host.
const (
	Build      Kind = iota + 1 // Data: the module; or A: Engine
	Load                       // read the cache entry; for A: Engine, Text: a script's name, Data: its source
	Initialize                 // get ready for a call, without making one
	Run                        // Text: argv, Data: the environment; see [JoinStrings]
	Reply
)

// From a worker.
const (
	Hello    Kind = iota + 16 // Text: why Landlock, seccomp and rlimits are missing; see [JoinStrings]
	Done                      // A: an Outcome, B: exit status, Text: the cause
	Stdin                     // A: size → Data
	Output                    // A: 1 or 2, Data; no reply
	Service                   // Text: name, Data: request → Data
	Open                      // Text: path, A: flags, B: mode → B: handle, C: 1 at end of file, Data: stat, first bytes
	Stat                      // Text: path → Data: stat
	Lstat                     // Text: path → Data: stat
	Mkdir                     // Text: path, A: mode
	Rmdir                     // Text: path
	Unlink                    // Text: path
	Rename                    // Text: from, Data: to
	Link                      // Text: old, Data: new
	Symlink                   // Text: target, Data: new
	Readlink                  // Text: path → Text
	Utimens                   // Text: path, B: access time, C: modification time
	Close                     // A: handle; no reply
	Fstat                     // A: handle → Data: stat
	Read                      // A: handle, B: offset, C: size → Data
	Write                     // A: handle, B: offset or AtEnd, Data → B: bytes written, C: where
	Truncate                  // A: handle, B: size
	Futimens                  // A: handle, B: access time, C: modification time
	Readdir                   // A: handle, B: count → Data: entries
	Rewind                    // A: handle of a folder
	Fault                     // Text: the import that was given a span out of range; no reply
)

// Engine is the A of a [Build] or [Load] whose module is the JavaScript engine.
const Engine = 1

// AtEnd is the offset of a [Write] that appends.
const AtEnd = -1

// Outcomes, in the A of a [Done] frame.
const (
	Exited  = iota // with the status in B
	Trapped        // the guest faulted
	Refused        // the module cannot be run
	Failed         // the worker could not do its part, or the cache entry is damaged
	OutOfMemory
	OutOfStack
	OutOfTable
	OutOfDescriptors
)

// ErrMalformed marks a frame that no honest worker sends.
var ErrMalformed = errors.New("malformed message")

// A Frame is one message.
type Frame struct {
	Kind    Kind
	A, B, C int64
	Text    string
	Data    []byte
}

const headerSize = 1 + 3*8 + 2*4

// A Conn carries frames over a pair of pipes. It is for one goroutine.
type Conn struct {
	in               *bufio.Reader
	out              *bufio.Writer
	maxText, maxData uint32
	scratch          []byte
}

// ToWorker returns the host's end, which refuses oversized frames.
func ToWorker(r io.Reader, w io.Writer) *Conn { return newConn(r, w, MaxText, MaxRequest) }

// ToHost returns the worker's end.
func ToHost(r io.Reader, w io.Writer) *Conn { return newConn(r, w, 1<<30, 1<<30) }

func newConn(r io.Reader, w io.Writer, maxText, maxData uint32) *Conn {
	const buffer = 32 << 10
	return &Conn{in: bufio.NewReaderSize(r, buffer), out: bufio.NewWriterSize(w, buffer), maxText: maxText, maxData: maxData}
}

// Queue holds f back until the next Send, which also reports any error.
func (c *Conn) Queue(f Frame) {
	header := append(c.out.AvailableBuffer(), byte(f.Kind))
	for _, n := range [...]int64{f.A, f.B, f.C} {
		header = binary.LittleEndian.AppendUint64(header, uint64(n))
	}
	header = binary.LittleEndian.AppendUint32(header, uint32(len(f.Text)))
	header = binary.LittleEndian.AppendUint32(header, uint32(len(f.Data)))
	_, _ = c.out.Write(header)
	_, _ = c.out.WriteString(f.Text)
	_, _ = c.out.Write(f.Data)
}

// Send writes f after all that was queued.
func (c *Conn) Send(f Frame) error {
	c.Queue(f)
	return c.out.Flush()
}

// Await blocks until the other end has sent something, or is gone.
func (c *Conn) Await() error {
	_, err := c.in.Peek(1)
	return err
}

// Receive reads a frame, whose Data is valid until the next Receive.
func (c *Conn) Receive() (Frame, error) {
	header, err := c.in.Peek(headerSize)
	if err != nil {
		return Frame{}, err
	}
	le := binary.LittleEndian
	f := Frame{Kind: Kind(header[0]), A: int64(le.Uint64(header[1:])), B: int64(le.Uint64(header[9:])), C: int64(le.Uint64(header[17:]))}
	text, data := le.Uint32(header[25:]), le.Uint32(header[29:])
	if text > c.maxText || data > c.maxData {
		return Frame{}, fmt.Errorf("%w: %d bytes of text and %d of data", ErrMalformed, text, data)
	}
	_, _ = c.in.Discard(headerSize)

	body, size := c.scratch, int(text+data)
	if size > cap(body) {
		body = make([]byte, size)
		if size <= MaxChunk+MaxText { // a rare large frame is not kept
			c.scratch = body
		}
	}
	body = body[:size]
	if _, err := io.ReadFull(c.in, body); err != nil {
		return Frame{}, err
	}
	f.Text, f.Data = string(body[:text]), body[text:]
	return f, nil
}
