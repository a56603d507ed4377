//go:build !linux

package journal

import (
	"errors"
	"os"

	"cordon/runtime/internal/nofollow"
)

// Adopt would give the private file source the name path too. Only Linux stages commands.
func Adopt(source, path string) error { return errors.ErrUnsupported }

func adopt(string, nofollow.Dir, string) error { return errors.ErrUnsupported }

func flushableDevice(*os.File) (uint64, bool) { return 0, false }

func flushDevice(*os.File) error { return errors.ErrUnsupported }
