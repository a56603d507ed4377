package scan

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/vfs"
)

const (
	maxContext   = 100 // lines on each side of a match
	maxSearchers = 8
	batchFiles   = 32
)

type searchRequest struct {
	selection
	Pattern    string `json:"pattern"`
	Literal    bool   `json:"literal"`
	IgnoreCase bool   `json:"ignore_case"`
	Context    int    `json:"context"`
}

// Search returns the service that finds lines in the text files under a path.
func Search(files *vfs.FS, around Surroundings) call.Service {
	return func(ctx context.Context, header, _ []byte) ([]byte, []byte, error) {
		request, err := decode[searchRequest](header)
		if err == nil {
			err = request.check(around)
		}
		if err != nil {
			return nil, nil, err
		}
		if request.Context < 0 || request.Context > maxContext {
			return nil, nil, fmt.Errorf("context must be between 0 and %d", maxContext)
		}
		wanted, err := compile(request.Pattern, request.Literal, request.IgnoreCase)
		if err != nil {
			return nil, nil, err
		}
		results := report{page: page[line]{skip: request.Offset, limit: request.Limit}, context: request.Context}
		return results.reply("lines", search(ctx, files, request.selection, wanted, &results))
	}
}

// batch is a run of files that one goroutine sifts.
type batch struct {
	files   []found // each holds its tree open
	matched []found
	err     error
	sifted  chan struct{}
}

// search sifts the files in parallel, only asking whether each has a match, and
// then reads those that do again, in order. So the results of a file never wait
// in memory for its turn, whatever the offset.
func search(ctx context.Context, files *vfs.FS, s selection, wanted *pattern, results *report) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	searchers := min(runtime.GOMAXPROCS(0), maxSearchers)
	unsifted, inOrder := make(chan *batch, 2*searchers), make(chan *batch, 2*searchers)

	// Every goroutine has ended, and so reported its reads, before the reply.
	var running sync.WaitGroup
	defer running.Wait()
	var walkErr error
	running.Go(func() {
		defer close(inOrder)
		defer close(unsifted)
		walkErr = batches(ctx, files, s, func(b *batch) {
			unsifted <- b
			inOrder <- b
		})
	})
	for range searchers {
		running.Go(func() {
			r := reader{files: files, wanted: wanted}
			for b := range unsifted {
				b.sift(ctx, &r)
			}
		})
	}

	r := reader{files: files, wanted: wanted}
	for b := range inOrder {
		<-b.sifted
		for _, f := range b.matched {
			if err == nil {
				err = results.file(ctx, &r, f)
			}
		}
		if err == nil {
			err = b.err
		}
		b.release()
		if err != nil {
			stop()
		}
	}
	if err != nil {
		return err
	}
	return walkErr
}

func batches(ctx context.Context, files *vfs.FS, s selection, send func(*batch)) error {
	next := &batch{sifted: make(chan struct{})}
	w := walker{files: files, selection: s}
	w.visit = func(f found) error {
		if !f.entry.Type().IsRegular() {
			return nil
		}
		if f.tree != nil {
			f.tree.Hold()
		}
		next.files = append(next.files, f)
		if len(next.files) == batchFiles {
			send(next)
			next = &batch{sifted: make(chan struct{})}
		}
		return nil
	}
	err := w.run(ctx)
	send(next)
	return err
}

func (b *batch) sift(ctx context.Context, r *reader) {
	defer close(b.sifted)
	for _, f := range b.files {
		err := r.lines(ctx, f, false, func(_ int, _ []byte, at int) error {
			if at >= 0 {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			b.matched = append(b.matched, f)
		} else if b.err = err; err != nil {
			return
		}
	}
}

func (b *batch) release() {
	for _, f := range b.files {
		if f.tree != nil {
			f.tree.Close()
		}
	}
}
