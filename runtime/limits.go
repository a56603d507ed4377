package runtime

import (
	"errors"
	"math"
	"time"

	"cordon/internal/base/limits"
)

const (
	maxArguments = 16 << 20
	// maxMemory is a page short of what 32 bits can address: wazero cannot count the last.
	maxMemory = min(1<<32-64<<10, math.MaxInt)
)

func withDefaults(l Limits) (Limits, error) {
	if l.Memory < 0 || l.Output < 0 || l.Disk < 0 || l.Time < 0 || l.CommandMemory < 0 || l.CommandDisk < 0 || l.Processes < 0 {
		return l, errors.New("a limit is negative")
	}
	l = Limits(limits.Limits(l).OrDefaults())
	l.Memory = min(l.Memory, maxMemory)
	return l, nil
}

func timeLimit(limit time.Duration) *LimitError {
	return &LimitError{Limit: "time", Value: limit.String()}
}
