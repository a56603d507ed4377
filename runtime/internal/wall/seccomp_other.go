//go:build linux && !amd64 && !arm64

package wall

import (
	"errors"
	"os"
)

var errArchitecture = errors.New("only available on amd64 and arm64")

func limitSystemCalls(bool) error { return errArchitecture }

// Seal does nothing on this architecture.
func Seal() error { return nil }

// CommandFilter fails on this architecture.
func CommandFilter() ([]byte, error) { return nil, errArchitecture }

// Listen fails on this architecture.
func Listen(bool) (*os.File, error) { return nil, errArchitecture }

// IsPlainRename is never asked on this architecture.
func IsPlainRename(uint32) bool { return false }

// IsLink is never asked on this architecture.
func IsLink(uint32) bool { return false }
