package command

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
)

// Streams are a command's standard files. Stdin may be nil. Stdout gets both
// outputs if Stderr is nil, and may be nil too.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// pipes join Streams to a child.
type pipes struct {
	streams      Streams
	theirs, ours [3]*os.File
}

// connect also sends the last of the outputs, where errors go, to kept.
func (s Streams) connect(kept io.Writer) (*pipes, error) {
	p := &pipes{streams: s}
	var inErr, outErr, errErr error
	p.theirs[0], p.ours[0], inErr = os.Pipe()
	p.ours[1], p.theirs[1], outErr = os.Pipe()
	switch {
	case s.Stderr != nil:
		p.ours[2], p.theirs[2], errErr = os.Pipe()
		p.streams.Stderr = io.MultiWriter(kept, s.Stderr)
	case s.Stdout != nil:
		p.theirs[2], p.streams.Stdout = p.theirs[1], io.MultiWriter(kept, s.Stdout)
	default:
		p.theirs[2], p.streams.Stdout = p.theirs[1], kept
	}
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// copy starts to move the bytes. A read of Stdin that is blocked is left to finish.
func (p *pipes) copy() (drained chan struct{}) {
	for _, file := range p.theirs {
		file.Close()
	}
	go func() {
		defer p.ours[0].Close()
		if p.streams.Stdin != nil {
			_, _ = io.Copy(p.ours[0], p.streams.Stdin) // the command need not read it all
		}
	}()
	var outputs sync.WaitGroup
	for i, to := range map[int]io.Writer{1: p.streams.Stdout, 2: p.streams.Stderr} {
		if p.ours[i] != nil {
			outputs.Go(func() {
				defer p.ours[i].Close()
				_, _ = io.Copy(cmp.Or(to, io.Discard), p.ours[i]) // ends when the pipe does
			})
		}
	}
	drained = make(chan struct{})
	go func() {
		outputs.Wait()
		close(drained)
	}()
	return drained
}

func (p *pipes) close() {
	for _, file := range append(p.theirs[:], p.ours[:]...) {
		file.Close() // which a nil or closed file takes too
	}
}
