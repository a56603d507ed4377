package script

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tetratelabs/wazero/api"
	"golang.org/x/text/encoding/unicode"

	"cordon/internal/base/javascript"
)

// Import returns a function that the engine imports.
func (s *Script) Import(from, name string) (Function, bool) {
	if from != "env" {
		function, provided := s.system(from, name)
		function.Run = s.onlyInCalls(function.Run)
		return function, provided
	}
	switch name {
	case "host_call":
		return callback(5, 1, func(args []uint64) uint64 { return s.hostCall(args[0], args[1], args[3], args[4]) }), true
	case "host_module_normalize":
		return callback(2, 1, func(args []uint64) uint64 { return s.normalize(args[1]) }), true
	case "host_module_load":
		return callback(2, 1, func(args []uint64) uint64 { return s.loadModule(args[0], args[1]) }), true
	case "host_promise_rejection":
		return callback(3, 0, func(args []uint64) uint64 { return s.reportRejection(args[0], args[1], args[2]) }), true
	case "host_get_timezone_offset": // a worker knows no zone but UTC
		return callback(2, 1, func([]uint64) uint64 { return 0 }), true
	case "host_interrupt": // at the time limit the host kills the worker
		return callback(0, 1, func([]uint64) uint64 { return 0 }), true
	}
	return Function{}, false
}

// callback makes a function whose parameters and result, if it has one, are i32.
func callback(params, results int, run func(args []uint64) uint64) Function {
	i32 := []api.ValueType{api.ValueTypeI32}
	return Function{slices.Repeat(i32, params), slices.Repeat(i32, results), func(_ context.Context, stack []uint64) {
		for i := range params {
			stack[i] = uint64(uint32(stack[i]))
		}
		stack[0] = run(stack)
	}}
}

func (s *Script) normalize(specifierAt uint64) uint64 {
	name := s.engine.goString(specifierAt)
	if module, found := javascript.Find(name); found {
		name = module.Name
	}
	return s.engine.cString(name)
}

// loadModule returns the address of a module's source, or 0 after throwing.
func (s *Script) loadModule(nameAt, sizeAt uint64) uint64 {
	e := s.engine
	name, source := e.goString(nameAt), s.source
	if module, found := javascript.Find(name); found {
		source = fmt.Sprintf("const m = require(%q); export default m; export const {%s} = m;", module.Name, strings.Join(module.Exports, ","))
	} else if name != s.name {
		failure := e.call32("qjs_new_error")
		e.setProperty(failure, "message", e.newString(fmt.Sprintf("cannot import %q: a script imports only what Cordon provides; `cordon skill build` bundles other files and packages into it", name)))
		e.call("qjs_throw", failure)
		return 0
	}
	e.setWord(sizeAt, uint64(len(source)))
	return e.cString(source)
}

func (s *Script) reportRejection(promise, reason value, handled uint64) uint64 {
	e := s.engine
	flag := e.newNumber(float64(handled))
	e.apply(s.rejected, promise, reason, flag)
	for _, v := range []value{promise, reason, flag} {
		e.release(v)
	}
	return 0
}

// hostFunctions are those of the Host in wasm-skills/typescript/src/host.ts.
var hostFunctions = []string{"invoke", "address", "encode", "decode", "locate"}

// maxArguments is enough for invoke and path_open.
const maxArguments = 11

func (s *Script) hostCall(nameAt, nameSize, count, listAt uint64) value {
	e := s.engine
	var args [maxArguments]value
	for i := range uint64(maxArguments) {
		args[i] = e.undefined
		if i < count {
			args[i] = e.word(listAt + 4*i)
		}
	}
	switch name := string(e.bytes(nameAt, nameSize)); name {
	case "invoke":
		return s.invoke(e.text(args[0]), e.text(args[1]), args[2:])
	case "address":
		at, _ := e.span("qjs_get_array_buffer", args[0])
		return e.newNumber(float64(at))
	case "encode":
		at, size := e.span("qjs_get_string_len", args[0])
		defer e.call("qjs_free_cstring", at)
		return e.call32("qjs_new_array_buffer", at, size)
	case "decode":
		return s.decode(uint64(e.number(args[0])), uint64(e.number(args[1])), e.number(args[2]) != 0)
	case "locate":
		return e.newString(s.positions.locate(s.name, int(e.number(args[0])), int(e.number(args[1]))))
	default:
		panic(stopped{fmt.Errorf("the JavaScript engine asked for the function %.40q", name)})
	}
}

// invoke calls what a module would import, with the arguments that a module would give.
func (s *Script) invoke(from, name string, args []value) value {
	function, provided := s.system(from, name)
	if !provided || len(function.Params) > len(args) {
		panic(stopped{fmt.Errorf("the JavaScript runtime asked for the function %.40q", name)})
	}
	stack := make([]uint64, len(function.Params)+1)
	for i, kind := range function.Params {
		stack[i] = uint64(int64(s.engine.number(args[i])))
		if kind == api.ValueTypeI32 {
			stack[i] = uint64(uint32(stack[i]))
		}
	}
	s.onlyInCalls(function.Run)(context.Background(), stack)
	return s.engine.newNumber(float64(int32(stack[0])))
}

func (s *Script) decode(at, size uint64, strict bool) value {
	e := s.engine
	encoded := e.bytes(at, size)
	switch {
	case utf8.Valid(encoded):
		return e.call32("qjs_new_string", at, size)
	case strict:
		return e.call32("qjs_dup_value", e.undefined)
	}
	mended, _ := unicode.UTF8.NewDecoder().Bytes(encoded) // it replaces, and never fails
	return e.newString(string(mended))
}
