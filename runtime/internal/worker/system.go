package worker

import (
	"context"
	"crypto/rand"
	"path"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"cordon/runtime/internal/script"
	"cordon/runtime/internal/wire"
)

// onlyMemory is (module (memory 0)).
const onlyMemory = "\x00asm\x01\x00\x00\x00\x05\x03\x01\x00\x00"

// system is all that a guest can import.
//
// wazero keeps arguments and descriptors in the instance that calls WASI, and
// cannot reset them. So each call gets a stand-in: a new, empty instance that
// shares the guest's memory, and in whose name the guest's WASI calls are made.
type system struct {
	host   *host
	memory *guestMemory
	script *script.Script // nil unless the module is the JavaScript engine

	wasi    map[string]api.FunctionDefinition
	engine  wazero.Runtime
	empty   wazero.CompiledModule
	config  wazero.ModuleConfig
	standIn api.Module

	descriptors []descriptor
}

// A function is one import.
type function struct {
	params, results []api.ValueType
	run             api.GoFunc
}

func newSystem(ctx context.Context, conn *wire.Conn) (*system, error) {
	// No code runs in this engine, and an interpreter is the quickest to set up.
	s := &system{host: &host{conn: conn}, engine: wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())}
	functions, err := wasi.NewBuilder(s.engine).Compile(ctx)
	if err != nil {
		return nil, err
	}
	s.wasi = functions.ExportedFunctions()
	s.config = wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithSysWalltime().WithNanotime(monotonic, 1).WithRandSource(rand.Reader).
		WithFSConfig(wazero.NewFSConfig().(sysfs.FSConfig).WithSysFSMount(hostFS{host: s.host}, "/"))
	s.empty, err = s.engine.CompileModule(ctx, []byte(onlyMemory))
	return s, err
}

func (s *system) function(from, name string) (function, bool) {
	if from == serviceModule {
		return s.serviceFunction(name)
	}
	definition := s.wasi[name]
	if from != wasi.ModuleName || definition == nil {
		return function{}, false
	}
	run := s.withDescriptors(name, definition.ParamNames(), s.wasiFunction(name, definition))
	return function{definition.ParamTypes(), definition.ResultTypes(), run}, true
}

// link gives engine the functions that a module imports.
func (s *system) link(ctx context.Context, engine wazero.Runtime, imports []api.FunctionDefinition) error {
	modules := map[string]wazero.HostModuleBuilder{}
	for _, definition := range imports {
		from, name, _ := definition.Import()
		f, provided := s.imported(from, name)
		if !provided {
			return errDamaged
		}
		if modules[from] == nil {
			modules[from] = engine.NewHostModuleBuilder(from)
		}
		modules[from].NewFunctionBuilder().WithGoFunction(f.run, f.params, f.results).Export(name)
	}
	for _, module := range modules {
		if _, err := module.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *system) wasiFunction(name string, definition api.FunctionDefinition) api.GoFunc {
	original := definition.GoFunction().(api.GoModuleFunction)
	forward := func(ctx context.Context, stack []uint64) {
		if view := s.standIn.Memory(); int(view.Size()) < len(s.memory.bytes) {
			view.Grow((uint32(len(s.memory.bytes)) - view.Size()) / pageSize)
		}
		original.Call(ctx, s.standIn, stack)
		if uint32(stack[0]) == errnoFault {
			s.host.fault(name)
		}
	}
	switch {
	case name == "poll_oneoff":
		return s.poll
	case name == "proc_exit":
		return func(_ context.Context, stack []uint64) { panic(sys.NewExitError(uint32(stack[0]))) }
	case strings.HasPrefix(name, "path_"):
		params := definition.ParamNames()
		return func(ctx context.Context, stack []uint64) {
			for i, param := range params {
				if strings.HasSuffix(param, "path") && (name != "path_symlink" || i > 0) {
					s.reportEscape(stack[i], stack[i+1])
				}
			}
			forward(ctx, stack)
		}
	}
	return forward
}

// reportEscape shows the host a path that begins with "..". wazero refuses it
// by itself, but then nobody would hear of the denial.
func (s *system) reportEscape(at, size uint64) {
	if b, ok := s.span(at, size); ok && len(b) <= wire.MaxText {
		if name := path.Clean(string(b)); name == ".." || strings.HasPrefix(name, "../") {
			_, _ = s.host.ask(wire.Frame{Kind: wire.Lstat, Text: name})
		}
	}
}

// span returns the guest's bytes at a pointer and length from its stack.
func (s *system) span(at, size uint64) ([]byte, bool) {
	at, size = uint64(uint32(at)), uint64(uint32(size))
	if at+size > uint64(len(s.memory.bytes)) {
		return nil, false
	}
	return s.memory.bytes[at : at+size], true
}

// begin sets up one call, with no open files.
func (s *system) begin(ctx context.Context, args, env []string) error {
	config := s.config.WithArgs(args...).WithStdin(stdin{s.host}).WithStdout(output{s.host, 1}).WithStderr(output{s.host, 2})
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		config = config.WithEnv(name, value)
	}
	s.host.inCall = true
	return s.makeStandIn(ctx, config)
}

// beginWithoutRights sets up an initialization, and returns where its output goes.
func (s *system) beginWithoutRights(ctx context.Context) (*firstBytes, error) {
	printed := new(firstBytes)
	return printed, s.makeStandIn(ctx, s.config.WithStdout(printed).WithStderr(printed))
}

func (s *system) makeStandIn(ctx context.Context, config wazero.ModuleConfig) (err error) {
	s.descriptors = append(s.descriptors[:0], firstDescriptors[:]...)
	s.standIn, err = s.engine.InstantiateModule(experimental.WithMemoryAllocator(ctx, memoryView{s.memory}), s.empty, config)
	return err
}

// end forgets a call. The host closes its files without being told.
func (s *system) end(ctx context.Context) {
	s.host.inCall, s.host.reply = false, nil
	_ = s.standIn.Close(ctx)
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const kept = 2 << 10
	*b = append(*b, p[:min(len(p), kept-len(*b))]...)
	return len(p), nil
}
