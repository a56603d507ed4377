package web

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// isZipped reports whether a response is encoded with gzip. No other encoding
// can be searched, so none is let through where a secret could be in it.
func (b *broker) isZipped(response *http.Response) (bool, error) {
	switch encoding := strings.ToLower(strings.Join(response.Header["Content-Encoding"], ", ")); {
	case encoding == "gzip" || encoding == "x-gzip":
		return true, nil
	case encoding != "" && encoding != "identity" && b.holdsSecrets():
		return false, fmt.Errorf("the response is encoded as %q, so it cannot be searched for secrets", encoding)
	}
	return false, nil
}

// unzip reads nothing until it is read. An empty body, as for HEAD, stays empty.
func unzip(zipped io.Reader) io.Reader { return &unzipper{source: zipped} }

type unzipper struct {
	source io.Reader
	plain  *gzip.Reader
}

func (u *unzipper) Read(p []byte) (_ int, err error) {
	if u.plain == nil {
		if u.plain, err = gzip.NewReader(u.source); err != nil {
			return 0, err
		}
	}
	return u.plain.Read(p)
}

const (
	// inflateWindow is how far a decompressor's input can be ahead of its output.
	inflateWindow = 32 << 10
	// maxHeldZip bounds the input that is held for one step of output.
	maxHeldZip = 4 << 20
)

var errZippedSecret = errors.New("the response holds a secret inside gzip that was not asked for")

// zipGuard passes a gzip stream on unchanged, as the checksum of a .tar.gz needs,
// but only as far as its content has been searched. It fails at a secret.
type zipGuard struct {
	source  *bufio.Reader
	content *redactingReader
	// taken is the input of the current step, and held that of the one before.
	taken, held []byte
	cleared     bytes.Buffer
	err         error
}

func (r *redactor) guardZip(zipped io.Reader) io.Reader {
	g := &zipGuard{source: bufio.NewReader(zipped)}
	g.content = r.reader(unzip(zipInput{g}))
	return g
}

func (g *zipGuard) Read(p []byte) (int, error) {
	for g.cleared.Len() == 0 {
		if g.err != nil {
			return 0, g.err
		}
		g.err = g.step()
	}
	return g.cleared.Read(p)
}

// step searches so much more content that the input of the step before is clear.
func (g *zipGuard) step() error {
	_, err := io.CopyN(io.Discard, g.content, int64(2*(inflateWindow+chunkSize+g.content.secrets.longest)))
	switch {
	case g.content.found:
		return errZippedSecret
	case err == nil:
		g.cleared.Write(g.held)
		g.held, g.taken = g.taken, g.held[:0]
	case errors.Is(err, io.EOF):
		g.cleared.Write(append(g.held, g.taken...))
	}
	return err
}

// zipInput notes what the decompressor takes. With ReadByte, it does not read ahead.
type zipInput struct{ *zipGuard }

func (z zipInput) Read(p []byte) (int, error) {
	n, err := z.source.Read(p)
	z.taken = append(z.taken, p[:n]...)
	return n, err
}

func (z zipInput) ReadByte() (byte, error) {
	if len(z.taken) > maxHeldZip {
		return 0, errors.New("the response's gzip is mostly padding")
	}
	c, err := z.source.ReadByte()
	if err == nil {
		z.taken = append(z.taken, c)
	}
	return c, err
}
