package wire

import (
	"io"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// eagerTime is how long a reader waits in the kernel before it tells Go's scheduler.
const eagerTime = time.Millisecond

// eagerWaiter is set while a reader so waits. It holds one of Go's processors, so only one may.
var eagerWaiter atomic.Bool

// Eager reads a pipe whose other end mostly answers at once. Parking a goroutine
// and waking it again takes several threads, and longer than the answer does.
func Eager(pipe *os.File) io.Reader { return eager{pipe, int32(pipe.Fd())} }

type eager struct {
	pipe *os.File
	fd   int32
}

func (e eager) Read(p []byte) (int, error) {
	if eagerWaiter.CompareAndSwap(false, true) {
		poll, timeout := unix.PollFd{Fd: e.fd, Events: unix.POLLIN}, unix.NsecToTimespec(int64(eagerTime))
		_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&poll)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
		eagerWaiter.Store(false)
	}
	return e.pipe.Read(p)
}
