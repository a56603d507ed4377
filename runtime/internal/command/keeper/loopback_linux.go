package keeper

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// loopbacks are the network namespaces that have a name.
type loopbacks struct {
	mu    sync.Mutex
	named map[string]*os.File
}

// enter moves this thread into the namespace called name, or into a new one if name is empty.
func (l *loopbacks) enter(name string) error {
	if name == "" {
		return newLoopback()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if namespace := l.named[name]; namespace != nil {
		return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
	}
	if err := newLoopback(); err != nil {
		return err
	}
	namespace, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		return err
	}
	if l.named == nil {
		l.named = map[string]*os.File{}
	}
	l.named[name] = namespace
	return nil
}

func (l *loopbacks) end(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.named[name].Close() // which a nil file takes too
	delete(l.named, name)
}

func newLoopback() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("cannot make a network namespace: %w", err)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	device, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	device.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, device)
}
