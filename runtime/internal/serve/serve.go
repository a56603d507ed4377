// Package serve is the host's side of one call: it answers a worker's requests,
// and believes none of them.
package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/wire"
)

// Call is all that a worker can reach during one call.
type Call struct {
	Files          sys.FS
	Services       map[string]call.Service
	Stdin          io.Reader // nil is empty
	Stdout, Stderr io.Writer // nil discards
	OutputLimit    int64
	// Fault is told the name of each import that was given a span out of range.
	Fault func(function string)
}

// ErrHungUp marks a failure to read from or write to the worker.
var ErrHungUp = errors.New("the worker hung up")

// maxHeader bounds a request's line of JSON: decoding a list of empty strings
// takes the host nearly thirty times its size.
const maxHeader = 2 << 20

var errLongHeader = errors.New("a request's line of JSON may have at most 2 MiB; send data in its body")

type server struct {
	Call
	printed    int64
	stdinEnded bool
	open       map[int64]sys.File
	lastHandle int64
	buffer     []byte
}

// Serve answers requests until the worker sends Done, and returns that frame.
// After an error the worker must not be used again. The caller closes c.Files,
// and kills the worker when ctx ends.
func Serve(ctx context.Context, conn *wire.Conn, c Call) (wire.Frame, error) {
	s := &server{Call: c, open: map[int64]sys.File{}}
	for ctx.Err() == nil {
		request, err := conn.Receive()
		if errors.Is(err, wire.ErrMalformed) {
			return wire.Frame{}, err
		} else if err != nil {
			return wire.Frame{}, fmt.Errorf("%w: %w", ErrHungUp, err)
		}
		var reply wire.Frame
		switch request.Kind {
		case wire.Done:
			return request, nil
		case wire.Output:
			err = s.print(request.A, request.Data)
		case wire.Fault:
			c.Fault(fmt.Sprintf("%.40s", request.Text))
		case wire.Stdin:
			reply, err = s.readStdin(ctx, request.A)
		case wire.Service:
			reply.Data, err = s.callService(ctx, request.Text, request.Data)
		default:
			reply, err = s.useFiles(request)
		}
		if err != nil {
			return wire.Frame{}, err
		}
		if request.Kind != wire.Output && request.Kind != wire.Close && request.Kind != wire.Fault && ctx.Err() == nil {
			reply.Kind = wire.Reply
			if err := conn.Send(reply); err != nil {
				return wire.Frame{}, fmt.Errorf("%w: %w", ErrHungUp, err)
			}
		}
	}
	return wire.Frame{}, context.Cause(ctx)
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrMalformed, fmt.Sprintf(format, args...))
}

// print passes on what fits in the output limit, which both streams share.
func (s *server) print(fd int64, data []byte) error {
	to := s.Stdout
	if fd == 2 {
		to = s.Stderr
	} else if fd != 1 {
		return malformed("output to descriptor %d", fd)
	}
	fits := data[:min(int64(len(data)), s.OutputLimit-s.printed)]
	s.printed += int64(len(fits))
	if to != nil && len(fits) > 0 {
		if _, err := to.Write(fits); err != nil {
			return fmt.Errorf("writing the output: %w", err)
		}
	}
	if len(fits) < len(data) {
		return call.SizeLimit("output", s.OutputLimit)
	}
	return nil
}

func (s *server) readStdin(ctx context.Context, size int64) (wire.Frame, error) {
	if size <= 0 || size > wire.MaxChunk {
		return wire.Frame{}, malformed("a read of %d bytes", size)
	} else if s.Stdin == nil || s.stdinEnded {
		return wire.Frame{}, nil
	}
	// The read may outlast the call, which then has no more use for the buffer.
	buffer := s.space(int(size))
	var n int
	result := make(chan error, 1)
	go func() {
		var err error
		n, err = io.ReadAtLeast(s.Stdin, buffer, 1)
		result <- err
	}()
	select {
	case <-ctx.Done():
		return wire.Frame{}, context.Cause(ctx)
	case err := <-result:
		s.stdinEnded = errors.Is(err, io.EOF)
		if err != nil && !s.stdinEnded {
			return wire.Frame{}, fmt.Errorf("reading the input: %w", err)
		}
		return wire.Frame{Data: buffer[:n]}, nil
	}
}

// space returns size bytes that are valid until it is next called.
func (s *server) space(size int) []byte {
	if size > len(s.buffer) {
		s.buffer = make([]byte, size)
	}
	return s.buffer[:size]
}

func (s *server) callService(ctx context.Context, name string, request []byte) ([]byte, error) {
	service := s.Services[name]
	if service == nil {
		return nil, malformed("a request for the service %.40q", name)
	}
	// A job may keep its request, and the frame's bytes are used again.
	header, body, _ := bytes.Cut(bytes.Clone(request), []byte("\n"))
	err := errLongHeader
	if len(header) <= maxHeader {
		header, body, err = service(ctx, header, body)
	}
	if _, limited := errors.AsType[*call.LimitError](err); limited {
		return nil, err
	} else if err != nil {
		_, denied := errors.AsType[*call.DeniedError](err)
		body = nil
		header, _ = json.Marshal(struct {
			Error  string `json:"error"`
			Denied bool   `json:"denied"`
		}{err.Error(), denied})
	}
	return bytes.Join([][]byte{header, body}, []byte("\n")), nil
}
