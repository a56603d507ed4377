//go:build !linux

package wall

import (
	"errors"
	"os"
	"runtime/metrics"
	"time"
)

// Raise has no wall to raise on this system. It only watches the heap, and ends
// the process the way the Go runtime does when memory runs out.
func Raise(o Options) Report {
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for range time.Tick(100 * time.Millisecond) {
			metrics.Read(heap)
			if heap[0].Value.Uint64() > o.Memory {
				_, _ = os.Stderr.WriteString("fatal error: out of memory\n")
				os.Exit(2)
			}
		}
	}()
	err := errors.New("only available on Linux")
	return Report{Landlock: err, Seccomp: err, Rlimits: err}
}

// Seal does nothing on this system.
func Seal() error { return nil }
