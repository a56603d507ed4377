package worker

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"cordon/runtime/internal/linear"
	"cordon/runtime/internal/wall"
	"cordon/runtime/internal/wire"
)

// runnerOverhead is what a runner may map beside the guest's linear memory: the
// machine code, the tables, and a stack that wazero doubles until it passes 50 MB.
const runnerOverhead = 768 << 20

// run loads one cache entry and serves its calls, one after another.
func run(c Config, conn *wire.Conn) error {
	runtime.GOMAXPROCS(runnerThreads)
	entry, entryErr := openEntry(c.Dir)
	memory := linear.OnHeap()
	if c.Reset != Copy {
		memory = linear.New(int(c.Memory))
	}
	options := wall.Options{Dir: c.Dir, Memory: runnerOverhead, FileSize: uint64(c.Memory)}
	if linear.IsOnHeap(memory) {
		options.Memory += 4 * uint64(c.Memory) // the snapshot, and copies left behind by growing
	}
	report := wall.Raise(options)
	if err := greet(conn, report); err != nil {
		return err
	}

	load, err := conn.Receive()
	if err != nil {
		return err
	} else if entryErr != nil {
		return done(conn, 0, entryErr)
	}
	ctx := context.Background()
	percent := debug.SetGCPercent(-1) // nearly all that loading allocates is kept
	guest, err := loadGuest(ctx, entry, load, conn, &guestMemory{Memory: memory, limit: uint64(c.Memory)})
	debug.SetGCPercent(percent)
	if err == nil && report.Seccomp == nil {
		err = wall.Seal()
	}
	if sendErr := done(conn, 0, err); err != nil || sendErr != nil {
		return sendErr
	}
	guest.alwaysFresh = c.Reset == Fresh
	return serveCalls(ctx, conn, guest)
}

func serveCalls(ctx context.Context, conn *wire.Conn, guest *guest) error {
	for {
		request, err := conn.Receive()
		if err != nil {
			return err
		}
		var status int32
		switch request.Kind {
		case wire.Initialize:
			err = guest.prepare(ctx)
		case wire.Run:
			status, err = guest.call(ctx, wire.SplitStrings(request.Text), wire.SplitStrings(string(request.Data)))
		default:
			err = fmt.Errorf("%w of kind %d", wire.ErrMalformed, request.Kind)
		}
		// After a fault nothing here is trusted again: the host starts another worker.
		if sendErr := done(conn, status, err); err != nil || sendErr != nil {
			return sendErr
		}
		if request.Kind == wire.Run {
			if err := guest.reset(ctx); err != nil {
				return err
			}
		}
	}
}
