package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// cancelTime is how long a server gets to be told that its call is cancelled.
const cancelTime = 200 * time.Millisecond

// Stdio joins a client to a process. Unlike the SDK's transport it passes over
// what is no message: many servers print a banner or a log on stdout.
type Stdio struct {
	// Stdin and Stdout are the process's ends. Close Stdout when it has ended.
	Stdin  io.Reader
	Stdout io.WriteCloser

	client    *Client
	in        *io.PipeReader
	out       *io.PipeWriter
	messages  chan jsonrpc.Message
	cancelled chan struct{}
	closed    context.Context
	close     context.CancelFunc
}

// NewStdio reads messages of up to limit bytes, and gives noise all other lines. Close the result.
func NewStdio(host Host, limit int, noise io.Writer) *Stdio {
	s := &Stdio{client: newClient(host), messages: make(chan jsonrpc.Message), cancelled: make(chan struct{}, 1)}
	s.client.stdio = s
	s.Stdin, s.out = io.Pipe()
	s.in, s.Stdout = io.Pipe()
	s.closed, s.close = context.WithCancel(context.Background())
	go s.read(limit, noise)
	return s
}

// Close ends both streams.
func (s *Stdio) Close() {
	s.close()
	s.in.Close()
	s.out.Close()
}

// IsOpen reports whether the streams can still be used.
func (s *Stdio) IsOpen() bool { return s.closed.Err() == nil }

func (s *Stdio) read(limit int, noise io.Writer) {
	defer close(s.messages)
	defer s.Close()
	lines := bufio.NewScanner(s.in)
	lines.Buffer(make([]byte, 64<<10), limit)
	for lines.Scan() {
		message := messageIn(lines.Bytes())
		if message == nil {
			_, _ = noise.Write(append(lines.Bytes(), '\n'))
			continue
		}
		// The SDK would handle it only after the reply that follows it, and so after the next call had begun.
		if request, ok := message.(*jsonrpc.Request); ok && strings.HasSuffix(request.Method, "s/list_changed") && !strings.Contains(request.Method, "resources") {
			s.client.listChanged.Store(true)
		}
		select {
		case s.messages <- message:
		case <-s.closed.Done():
			return
		}
	}
	s.client.tooLarge.Store(errors.Is(lines.Err(), bufio.ErrTooLong))
}

// messageIn also finds a message behind text that was printed without a line's end.
func messageIn(line []byte) jsonrpc.Message {
	const tries = 8 // the text may have braces of its own
	for try := range tries {
		start := bytes.IndexByte(line, '{')
		if start < 0 {
			break
		}
		// One that does not end with the line is quoted in a log.
		if try == 0 || json.Valid(line[start:]) {
			if message, err := jsonrpc.DecodeMessage(bytes.Clone(line[start:])); err == nil {
				return message
			}
		}
		line = line[start+1:]
	}
	return nil
}

// Connect begins the session. A server that refuses the handshake is tried in the protocol that has none.
func (s *Stdio) Connect(ctx context.Context) (_ *Client, err error) {
	c := s.client
	stop := context.AfterFunc(ctx, s.Close)
	defer stop()
	c.session, err = c.sdk.Connect(ctx, s.attempt(), &mcp.ClientSessionOptions{ProtocolVersion: lastWithHandshake})
	if errors.As(err, new(*jsonrpc.Error)) && s.closed.Err() == nil {
		c.session, err = c.sdk.Connect(ctx, s.attempt(), nil)
	}
	if err != nil {
		return nil, c.cause(ctx, err)
	}
	return c, nil
}

func (s *Stdio) awaitCancel() {
	select {
	case <-s.cancelled:
	case <-s.closed.Done():
	case <-time.After(cancelTime):
	}
}

// connection is one session's use of the streams, which outlast it.
type connection struct {
	stdio  *Stdio
	closed chan struct{}
	once   sync.Once
}

func (s *Stdio) attempt() *connection { return &connection{stdio: s, closed: make(chan struct{})} }

func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error {
	c.once.Do(func() { close(c.closed) })
	return nil
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-c.stdio.messages:
		if open {
			return message, nil
		}
	case <-c.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

// Write gives the streams up if ctx ends in the middle of a message: the server is not reading.
func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	stop := context.AfterFunc(ctx, c.stdio.Close)
	defer stop()
	_, err = c.stdio.out.Write(append(data, '\n')) // a pipe keeps concurrent writes whole
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "notifications/cancelled" {
		select {
		case c.stdio.cancelled <- struct{}{}:
		default:
		}
	}
	return err
}
