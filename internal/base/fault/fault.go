// Package fault says what kind of failure an error is. What follows from that,
// such as an exit code, is for the edge to choose.
package fault

import (
	"context"
	"errors"
	"fmt"

	"cordon/internal/base/hclfile"
)

// Kind is a reason for failing that callers tell apart.
type Kind int

// The kinds.
const (
	None         Kind = iota // there is no error
	Other                    // none of the below
	Invalid                  // a mistake in arguments or configuration
	Denied                   // not allowed, or not trusted
	Limit                    // a limit was hit
	Cancelled                // the person gave up
	OutputClosed             // nobody reads the output any more
)

type marked struct {
	error
	kind Kind
}

func (e *marked) Unwrap() error { return e.error }

// With gives err a kind. It leaves nil alone.
func With(kind Kind, err error) error {
	if err == nil {
		return nil
	}
	return &marked{err, kind}
}

// Errorf returns a new error of a kind.
func Errorf(kind Kind, format string, args ...any) error {
	return With(kind, fmt.Errorf(format, args...))
}

// Of returns the kind of err.
func Of(err error) Kind {
	if e, ok := errors.AsType[*marked](err); ok {
		return e.kind
	}
	switch {
	case err == nil:
		return None
	case errors.Is(err, context.Canceled):
		return Cancelled
	case errors.As(err, new(*hclfile.Diagnostics)):
		return Invalid
	}
	return Other
}
