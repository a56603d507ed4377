package data

import (
	"runtime"
	"runtime/debug"
)

const (
	minPostponed = 512 << 10 // bytes of input
	heapPerByte  = 16        // records need nearly this much in any case
	// maxUncollected leaves room below the default limit of memory, 256 MiB.
	maxUncollected = 192 << 20
	// crowdedPercent is how much the heap of a large input may grow between later
	// collections. Go would let it double.
	crowdedPercent = 30
)

// postponeCollection holds the garbage collector back until input of this size has been read.
// Nearly all that reading allocates is kept, so collecting would take a third of the time for nothing.
func postponeCollection(inputSize int) {
	if inputSize < minPostponed {
		return
	}
	percent := debug.SetGCPercent(-1)
	limit := debug.SetMemoryLimit(int64(min(heapPerByte*inputSize, maxUncollected)))
	if heapPerByte*inputSize > maxUncollected/2 {
		percent = crowdedPercent
	}
	afterCollection := func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
	runtime.AddCleanup(new([64]byte), afterCollection, struct{}{})
}
