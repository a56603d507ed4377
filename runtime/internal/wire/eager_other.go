//go:build !linux

package wire

import (
	"io"
	"os"
)

// Eager returns pipe. Only Linux has a quicker way to wait for it.
func Eager(pipe *os.File) io.Reader { return pipe }
