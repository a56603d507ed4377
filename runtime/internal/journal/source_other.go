//go:build !linux

package journal

import (
	"errors"

	"cordon/runtime/internal/nofollow"
)

func adopt(string, nofollow.Dir, string) error { return errors.ErrUnsupported }
