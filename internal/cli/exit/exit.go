// Package exit gives errors the program's exit codes. It is for the edges: the
// packages within say only what kind of fault an error is.
package exit

import (
	"errors"
	"fmt"

	"cordon/internal/base/fault"
)

// The exit codes. Scripts rely on them.
const (
	OK          = 0
	Failed      = 1
	Usage       = 2 // also configuration, and an unknown command
	Denied      = 3 // also untrusted
	Limit       = 4
	Interrupted = 130
	ClosedPipe  = 141 // as a shell reports SIGPIPE
)

type coded struct {
	error
	code  int
	shown bool
}

func (e *coded) Unwrap() error { return e.error }

// With gives err a code. It leaves nil alone.
func With(code int, err error) error {
	if err == nil {
		return nil
	}
	return &coded{error: err, code: code}
}

// Errorf returns a new error with a code.
func Errorf(code int, format string, args ...any) error {
	return With(code, fmt.Errorf(format, args...))
}

// Shown marks err as already explained, so that it only sets the exit code.
func Shown(err error) error {
	if err == nil {
		return nil
	}
	return &coded{error: err, code: Code(err), shown: true}
}

// WasShown reports whether err came from Shown.
func WasShown(err error) bool {
	e, ok := errors.AsType[*coded](err)
	return ok && e.shown
}

// Code returns the exit code for err.
func Code(err error) int {
	if e, ok := errors.AsType[*coded](err); ok {
		return e.code
	}
	return codes[fault.Of(err)]
}

var codes = map[fault.Kind]int{
	fault.None: OK, fault.Other: Failed, fault.Invalid: Usage, fault.Denied: Denied, fault.Limit: Limit,
	fault.Cancelled: Interrupted, fault.OutputClosed: ClosedPipe,
}
