package worker

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/tetratelabs/wazero/experimental"

	"cordon/runtime/internal/wall"
	"cordon/runtime/internal/wasmfile"
	"cordon/runtime/internal/wire"
)

const (
	maxCompileThreads = 4
	maxEntryFile      = 1 << 30
)

// build checks and compiles the one module that the host sends.
func build(c Config, conn *wire.Conn) error {
	entry, err := openEntry(c.Dir)
	if err != nil {
		return err
	}
	threads := min(runtime.GOMAXPROCS(0), maxCompileThreads)
	runtime.GOMAXPROCS(threads)
	debug.SetMemoryLimit(c.Memory / 2) // the rest is for machine code and fragmentation
	report := wall.Raise(wall.Options{Dir: c.Dir, Writable: true, Memory: uint64(c.Memory), FileSize: maxEntryFile})
	if err := greet(conn, report); err != nil {
		return err
	}

	request, err := conn.Receive()
	if err != nil {
		return err
	}
	ctx := context.Background()
	system, err := newSystem(ctx, conn)
	if err != nil {
		return err
	}
	var module wasmfile.Prepared
	if request.A == wire.Engine {
		module, err = system.prepareEngine()
	} else {
		module, err = wasmfile.Prepare(request.Data, system.provides)
	}
	if err != nil {
		return done(conn, 0, &ending{wire.Refused, err.Error()})
	}
	return done(conn, 0, entry.write(experimental.WithCompilationWorkers(ctx, threads), module))
}
