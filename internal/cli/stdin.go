package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cordon/internal/cli/exit"
)

// stdin is what was piped in, or nil. Reading it ends when ctx does, so that a
// signal is not left waiting for a writer.
func (a *app) stdin(ctx context.Context) io.Reader {
	if a.terminal.Interactive() {
		return nil
	}
	return interruptible{ctx, os.Stdin}
}

type interruptible struct {
	ctx  context.Context
	file *os.File
}

func (r interruptible) Read(p []byte) (n int, err error) {
	buffer := make([]byte, min(len(p), 256<<10))
	var size int
	done := make(chan error, 1)
	go func() {
		var err error
		size, err = r.file.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer[:size]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

const maxLineBytes = 1 << 20

// eachLine hands over each line of stdin that is not blank, until do has had
// enough. A failure does not stop it; the first one is returned.
func (a *app) eachLine(ctx context.Context, do func(line string) (more bool, err error)) error {
	lines := bufio.NewScanner(transform.NewReader(a.stdin(ctx), unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	var first error
	for more := true; more && ctx.Err() == nil && lines.Scan(); {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		var err error
		if more, err = do(lines.Text()); first == nil {
			first = err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return exit.Errorf(exit.Usage, "a line of stdin is over %d MiB; to send data, pipe it to cordon -p 'LINE'", maxLineBytes>>20)
	} else if lines.Err() != nil {
		return lines.Err()
	}
	return first
}
