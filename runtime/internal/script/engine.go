package script

import (
	"context"
	"errors"

	"github.com/tetratelabs/wazero/api"
)

// A value is the address of a box in which the engine holds a JavaScript value.
type value = uint64

var errOutOfRange = errors.New("the JavaScript engine gave an address out of range")

// engine calls the C functions of one instance. The engine is as little trusted as
// the script in it. Its methods panic with an error, as an import does to stop a guest.
type engine struct {
	instance api.Module
	// idle holds functions that are not running. wazero gives each a native stack,
	// so one must never be entered again from an import that it called.
	idle      map[string][]api.Function
	undefined value
}

func newEngine(instance api.Module) *engine {
	return &engine{instance: instance, idle: map[string][]api.Function{}}
}

func (e *engine) call(name string, args ...uint64) uint64 {
	var function api.Function
	if idle := e.idle[name]; len(idle) > 0 {
		function, e.idle[name] = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		function = e.instance.ExportedFunction(name)
	}
	stack := make([]uint64, len(args)+1)
	copy(stack, args)
	if err := function.CallWithStack(context.Background(), stack); err != nil {
		panic(stopped{err})
	}
	e.idle[name] = append(e.idle[name], function)
	return stack[0]
}

// call32 is call for a result of 32 bits, above which the stack holds anything.
func (e *engine) call32(name string, args ...uint64) uint64 {
	return uint64(uint32(e.call(name, args...)))
}

// stopped carries the reason why the engine's code did not return.
type stopped struct{ error }

func (s stopped) Unwrap() error { return s.error }

// attempt turns the engine's stopping into an error.
func attempt(work func()) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case stopped:
			err = reason.error
		default:
			panic(reason)
		}
	}()
	work()
	return nil
}

// bytes is valid until the engine next runs.
func (e *engine) bytes(at, size uint64) []byte {
	span, ok := e.instance.Memory().Read(uint32(at), uint32(size))
	if !ok {
		panic(stopped{errOutOfRange})
	}
	return span
}

func (e *engine) word(at uint64) uint64 {
	word, ok := e.instance.Memory().ReadUint32Le(uint32(at))
	if !ok {
		panic(stopped{errOutOfRange})
	}
	return uint64(word)
}

func (e *engine) setWord(at, word uint64) {
	if !e.instance.Memory().WriteUint32Le(uint32(at), uint32(word)) {
		panic(stopped{errOutOfRange})
	}
}

func (e *engine) allocate(size int) uint64 { return e.call32("wasm_malloc", uint64(size)) }
func (e *engine) free(at uint64)           { e.call("wasm_free", at) }
func (e *engine) release(v value)          { e.call("qjs_free_value", v) }

// cString copies text into memory that the caller frees.
func (e *engine) cString(text string) uint64 {
	at := e.allocate(len(text) + 1)
	span := e.bytes(at, uint64(len(text)+1))
	span[copy(span, text)] = 0
	return at
}

func (e *engine) goString(at uint64) string { return string(e.bytes(at, e.call32("strlen", at))) }

func (e *engine) newString(text string) value {
	at := e.cString(text)
	defer e.free(at)
	return e.call32("qjs_new_string", at, uint64(len(text)))
}

func (e *engine) newNumber(n float64) value { return e.call32("qjs_new_number", api.EncodeF64(n)) }
func (e *engine) number(v value) float64    { return api.DecodeF64(e.call("qjs_get_float64", v)) }

// span calls a function that returns an address, and a length through its last argument.
func (e *engine) span(function string, v value) (at, size uint64) {
	sizeAt := e.allocate(4)
	defer e.free(sizeAt)
	at = e.call32(function, v, sizeAt)
	if at == 0 {
		return 0, 0
	}
	return at, e.word(sizeAt)
}

func (e *engine) text(v value) string {
	at, size := e.span("qjs_get_string_len", v)
	defer e.call("qjs_free_cstring", at)
	return string(e.bytes(at, size))
}

// check stops the engine if result is an exception, which the runtime lets none escape as.
func (e *engine) check(result value) value {
	if e.call32("qjs_is_exception", result) != 0 {
		panic(stopped{errors.New(e.text(e.call32("qjs_get_exception")))})
	}
	return result
}

func (e *engine) property(object value, name string) value {
	at := e.cString(name)
	defer e.free(at)
	return e.check(e.call32("qjs_get_prop_string", object, at))
}

func (e *engine) setProperty(object value, name string, to value) {
	at := e.cString(name)
	defer e.free(at)
	e.call("qjs_set_prop_string", object, at, to)
}

// apply calls a JavaScript function that returns a number.
func (e *engine) apply(function value, args ...value) float64 {
	list := e.allocate(4*len(args) + 4)
	for i, arg := range args {
		e.setWord(list+4*uint64(i), arg)
	}
	result := e.check(e.call32("qjs_call", function, e.undefined, uint64(len(args)), list))
	e.free(list)
	defer e.release(result)
	return e.number(result)
}
