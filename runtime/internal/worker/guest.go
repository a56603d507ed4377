package worker

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"

	"cordon/runtime/internal/wasmfile"
	"cordon/runtime/internal/wire"
)

// A guest is a loaded module, and the instance that will take its next call.
type guest struct {
	engine   wazero.Runtime
	compiled wazero.CompiledModule
	system   *system
	memory   *guestMemory

	entry        string
	initializers []string
	alwaysFresh  bool

	instance api.Module // nil until prepare
	snapshot *snapshot  // nil if instance serves one call only
}

// A snapshot is what, beside the bytes of its memory, an instance goes back to.
type snapshot struct {
	size    int
	globals []api.MutableGlobal
	values  []uint64
}

func loadGuest(ctx context.Context, e *entry, load wire.Frame, conn *wire.Conn, memory *guestMemory) (g *guest, err error) {
	g = &guest{memory: memory, entry: wasmfile.CommandEntry}
	if g.engine, g.compiled, err = e.read(ctx); err != nil {
		return nil, err
	}
	if g.system, err = newSystem(ctx, conn); err != nil {
		return nil, err
	}
	g.system.memory = memory
	if load.A == wire.Engine {
		g.system.useScript(load.Text, string(load.Data))
	}

	exports := g.compiled.ExportedFunctions()
	if exports[wasmfile.StartFunction] != nil {
		g.initializers = append(g.initializers, wasmfile.StartFunction)
	}
	if exports[wasmfile.ReactorEntry] != nil {
		g.entry = wasmfile.ReactorEntry
		if exports[wasmfile.ReactorInit] != nil {
			g.initializers = append(g.initializers, wasmfile.ReactorInit)
		}
	}
	return g, g.system.link(ctx, g.engine, g.compiled.ImportedFunctions())
}

// prepare makes and initializes an instance, unless a clean one is waiting.
func (g *guest) prepare(ctx context.Context) error {
	if g.instance != nil {
		return nil
	}
	if err := g.instantiate(ctx); err != nil {
		return err
	}
	if err := g.initialize(ctx); err != nil {
		return err
	}
	if g.alwaysFresh {
		return nil
	}
	s := &snapshot{size: len(g.memory.bytes)}
	for {
		global, ok := g.instance.ExportedGlobal(wasmfile.StatePrefix + strconv.Itoa(len(s.globals))).(api.MutableGlobal)
		if !ok {
			break
		}
		s.globals, s.values = append(s.globals, global), append(s.values, global.Get())
	}
	if len(s.globals) == 0 { // the module has state that cannot be restored
		return nil
	}
	g.snapshot = s
	return g.memory.Snapshot()
}

func (g *guest) instantiate(ctx context.Context) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *ending: // the first memory is over the limit
			err = r
		default:
			panic(r)
		}
	}()
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions()
	if g.instance, err = g.engine.InstantiateModule(experimental.WithMemoryAllocator(ctx, g.memory), g.compiled, config); err != nil {
		return &ending{wire.Refused, "it cannot be instantiated: " + err.Error()}
	}
	return nil
}

// initialize runs the module's set-up with no arguments and no rights.
func (g *guest) initialize(ctx context.Context) error {
	if len(g.initializers) == 0 && g.system.script == nil {
		return nil
	}
	printed, err := g.system.beginWithoutRights(ctx)
	if err != nil {
		return err
	}
	defer g.system.end(ctx)
	if err := g.runInitializers(ctx); err != nil {
		e := g.explain(err)
		e.cause = strings.TrimSpace(fmt.Sprintf("%s while initializing\n%s", e.cause, *printed))
		return e
	}
	return nil
}

func (g *guest) runInitializers(ctx context.Context) error {
	if script := g.system.script; script != nil {
		return script.Initialize(g.instance)
	}
	for _, name := range g.initializers {
		if _, err := g.instance.ExportedFunction(name).Call(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (g *guest) runEntry(ctx context.Context) (int32, error) {
	if script := g.system.script; script != nil {
		return 0, script.Run()
	}
	var result [1]uint64
	err := g.instance.ExportedFunction(g.entry).CallWithStack(ctx, result[:])
	return int32(result[0]), err
}

// call runs the entry point, and returns its exit status.
func (g *guest) call(ctx context.Context, args, env []string) (int32, error) {
	if err := g.prepare(ctx); err != nil {
		return 0, err
	}
	if err := g.system.begin(ctx, args, env); err != nil {
		return 0, err
	}
	defer g.system.end(ctx)
	status, err := g.runEntry(ctx)
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return int32(exit.ExitCode()), nil
	} else if err != nil {
		return 0, g.explain(err)
	}
	return status, nil
}

// explain says why the instance stopped with err.
func (g *guest) explain(err error) *ending {
	failedToGrow := func(global string) bool { return int32(g.instance.ExportedGlobal(global).Get()) == -1 }
	cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n")
	if e, ok := errors.AsType[*ending](err); ok {
		return e
	} else if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		cause = fmt.Sprintf("exit status %d", exit.ExitCode())
	}
	switch {
	case failedToGrow(wasmfile.MemoryGrown):
		return &ending{outcome: wire.OutOfMemory}
	case failedToGrow(wasmfile.TableGrown):
		return &ending{outcome: wire.OutOfTable}
	case cause == "stack overflow": // wazero does not export this error
		return &ending{outcome: wire.OutOfStack}
	}
	return &ending{wire.Trapped, cause}
}

// reset undoes a call. It runs none of the guest's code, since no time limit
// is watching it.
func (g *guest) reset(ctx context.Context) error {
	if s := g.snapshot; s != nil {
		for i, global := range s.globals {
			global.Set(s.values[i])
		}
		if restored, err := g.memory.restore(g.instance, s.size); restored || err != nil {
			return err
		}
	}
	err := g.instance.Close(ctx)
	g.instance, g.snapshot, g.memory.bytes = nil, nil, nil
	return errors.Join(err, g.memory.Clear())
}
