// Package script runs a skill's JavaScript in an instance of the engine, inside a worker.
//
// The script gets nothing that a module does not: its runtime reaches files and
// the network by calling the functions that any guest may import.
package script

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/tetratelabs/wazero/api"

	"cordon/internal/base/javascript"
)

// A Function is one that a guest can import.
type Function struct {
	Params, Results []api.ValueType
	Run             api.GoFunc
}

// A Script is the source of one skill, and the engine that it was last put into.
type Script struct {
	name, source string
	positions    positions
	// system finds the functions that any guest may import.
	system func(from, name string) (Function, bool)

	engine *engine
	// Functions of the runtime; wasm-skills/typescript/src/host.ts describes them.
	load, start, turn, rejected value
	// ahead is set while the script's top level runs ahead of any call.
	ahead bool
}

// New returns the script whose file is called name. It runs nothing yet.
func New(name, source string, system func(from, name string) (Function, bool)) *Script {
	source, positions := cutSourceMap(strings.TrimPrefix(source, "\ufeff"))
	return &Script{name: name, source: source, positions: positions, system: system}
}

// maxStack leaves a margin in the engine's stack of 1 MiB, so that endless
// recursion is an exception rather than a trap.
const maxStack = 960 << 10

// Initialize takes a new instance of the engine as far as all calls have in common.
func (s *Script) Initialize(instance api.Module) error {
	s.engine = newEngine(instance)
	if err := attempt(s.startEngine); err != nil {
		return err
	}
	return s.runAhead()
}

func (s *Script) startEngine() {
	e := s.engine
	e.call("_initialize")
	if e.call32("qjs_init") != 0 {
		panic(stopped{errors.New("the JavaScript engine did not start")})
	}
	e.undefined = e.call32("qjs_get_undefined")
	e.call("qjs_set_max_stack_size", maxStack)
	e.call("qjs_set_module_loader", 1)

	host := e.call32("qjs_new_object")
	for _, name := range hostFunctions {
		e.setProperty(host, name, e.call32("qjs_new_host_function", e.cString(name), uint64(len(name)), 0))
	}
	e.setProperty(host, "script", e.newString(s.name))
	e.setProperty(e.call32("qjs_get_global"), "cordonHost", host)
	runtime := e.cString(javascript.Runtime)
	e.check(e.call32("qjs_eval", runtime, uint64(len(javascript.Runtime)), e.cString("cordon:runtime"), 0))
	e.free(runtime)
	s.load, s.start = e.property(host, "load"), e.property(host, "start")
	s.turn, s.rejected = e.property(host, "turn"), e.property(host, "rejected")
	e.call("qjs_set_promise_rejection_handler", 1)
	s.compile()
}

// compile parses the script, so that importing it later only has to run it.
// After a failure the import parses it again, and the call reports the error.
func (s *Script) compile() {
	const asModule, compileOnly = 1 << 0, 1 << 5
	e := s.engine
	context, source := e.call32("qjs_get_context_ptr"), e.cString(s.source)
	e.call("JS_Eval", context, source, uint64(len(s.source)), e.cString(s.name), asModule|compileOnly)
	e.release(e.call32("qjs_get_exception"))
	e.free(source)
}

var errNeedsCall = errors.New("the script's top level needs a call")

// runAhead runs the script's top level, so that calls need not. If that looks at
// anything that differs between calls (a file, a variable, the clock, a random
// number), or prints, it is taken back and left to each call. So a script cannot
// tell that it was not run from the top.
func (s *Script) runAhead() error {
	e := s.engine
	stack := e.instance.ExportedGlobal("__stack_pointer").(api.MutableGlobal)
	top, before := stack.Get(), bytes.Clone(e.bytes(0, uint64(e.instance.Memory().Size())))
	s.ahead = true
	err := attempt(func() {
		e.apply(s.load)
		s.runJobs()
	})
	s.ahead = false
	if !errors.Is(err, errNeedsCall) {
		return err
	}
	stack.Set(top)
	copy(e.bytes(0, uint64(len(before))), before)
	return nil
}

// onlyInCalls keeps run from whatever runs ahead.
func (s *Script) onlyInCalls(run api.GoFunc) api.GoFunc {
	return func(ctx context.Context, stack []uint64) {
		if s.ahead {
			panic(stopped{errNeedsCall})
		}
		run(ctx, stack)
	}
}

// runJobs runs microtasks until none is left. What one throws counts as a rejection.
func (s *Script) runJobs() {
	e := s.engine
	for e.call32("qjs_is_job_pending") != 0 {
		if int32(e.call32("qjs_execute_pending_job")) < 0 {
			s.reportRejection(e.call32("qjs_new_object"), e.call32("qjs_get_exception"), 0)
		}
	}
}

// Run makes one call. Its error is a *sys.ExitError if the script ended by itself.
func (s *Script) Run() error {
	return attempt(func() {
		s.engine.apply(s.start)
		for {
			s.runJobs()
			s.engine.apply(s.turn)
		}
	})
}
