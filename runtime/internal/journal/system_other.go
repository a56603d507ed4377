//go:build !linux

package journal

import (
	"errors"
	"os"

	"cordon/runtime/internal/nofollow"
)

func adopt(string, nofollow.Dir, string) error { return errors.ErrUnsupported }

func flushableDevice(*os.File) (uint64, bool) { return 0, false }

func flushDevice(*os.File) error { return errors.ErrUnsupported }
