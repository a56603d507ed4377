package web

import (
	"bytes"
	"io"
)

const chunkSize = 64 << 10

// redactingReader redacts a stream. It holds back only the end that could be the
// start of a secret, and never a finished line, so that events are not delayed.
type redactingReader struct {
	secrets *redactor
	source  io.Reader
	// buffer[ready:] is not yet judged, and its first masked bytes belong to a
	// secret whose mask has been given out.
	buffer        []byte
	ready, masked int
	clean         []byte
	err           error
	// found is whether there has been a secret.
	found bool
}

func (r *redactor) reader(source io.Reader) *redactingReader {
	return &redactingReader{secrets: r, source: source, buffer: make([]byte, 0, chunkSize+r.longest)}
}

func (r *redactingReader) Read(p []byte) (int, error) {
	for len(r.clean) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.fill()
	}
	n := copy(p, r.clean)
	r.clean = r.clean[n:]
	return n, nil
}

func (r *redactingReader) fill() {
	held := copy(r.buffer, r.buffer[r.ready:])
	n, err := r.source.Read(r.buffer[held:cap(r.buffer)])
	r.buffer, r.err = r.buffer[:held+n], err
	r.ready = r.settled()

	var known []span
	if r.masked > 0 {
		known = []span{{end: r.masked}}
	}
	spans := r.secrets.find(r.buffer, known...)
	r.clean, r.masked = r.buffer[:r.ready], 0
	if len(spans) == 0 {
		return
	}
	r.clean, r.found = appendMasked(nil, r.clean, spans), true
	for _, s := range spans {
		if (s.start < r.ready || s.mask == nil) && s.end > r.ready {
			r.masked = s.end - r.ready
		}
	}
}

// settled returns the length of the buffer's start, in which no secret begins
// that further bytes could complete. After a failure the rest is never given out.
func (r *redactingReader) settled() int {
	if r.err == io.EOF { //nolint:errorlint // a failure that wraps EOF is no clean end
		return len(r.buffer)
	}
	settled := max(0, len(r.buffer)-r.secrets.longest)
	if !r.secrets.spansLines {
		settled += bytes.LastIndexByte(r.buffer[settled:], '\n') + 1
	}
	return settled
}
