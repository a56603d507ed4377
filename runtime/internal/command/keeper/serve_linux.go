package keeper

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

const processName = "cordon-keeper"

// Like a worker, the keeper takes over before most of the program initialises.
func init() {
	if len(os.Args) == 2 && os.Args[0] == processName {
		serve(channel{os.Stdin}, os.Args[1])
		os.Exit(0)
	}
}

func memoryFolder(dir string) string { return dir + "/memory" }

// server is the keeper's side.
type server struct {
	// closing is closed when the host has gone.
	closing   chan struct{}
	loopbacks loopbacks
}

func serve(control channel, dir string) {
	defer control.hangUp() // which tells the host that the folder is gone
	defer os.RemoveAll(dir)
	memory, err := mountMemory(memoryFolder(dir))
	if err != nil {
		_ = send(control, failure(err))
		return
	}
	defer func() { _ = unix.Unmount(memoryFolder(dir), unix.MNT_DETACH) }()
	// A sandbox gets the host's /dev/null and the like, whose modes root could change. They still take writes.
	_ = unix.MountSetattr(unix.AT_FDCWD, "/dev", 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	_ = send(control, reply{}, memory)

	s := &server{closing: make(chan struct{})}
	var requests sync.WaitGroup
	defer requests.Wait()
	defer close(s.closing)
	for {
		r, files, err := receive[request](control)
		if err != nil {
			return
		}
		requests.Go(func() { s.answer(r, channel{files[0]}, files[1:]) })
	}
}

func (s *server) answer(r request, host channel, files []*os.File) {
	defer host.socket.Close()
	var err error
	switch {
	case r.Launch != nil:
		err = s.launch(*r.Launch, host, files)
	case r.Socket != nil:
		err = s.sendSocket(*r.Socket, host)
	case r.EndLoopback != "":
		s.loopbacks.end(r.EndLoopback)
	default:
		err = os.RemoveAll(r.Remove)
	}
	_ = send(host, failure(err))
}

func failure(err error) reply {
	if err == nil {
		return reply{}
	}
	_, refused := errors.AsType[*MountError](err)
	return reply{Failure: err.Error(), Refused: refused}
}

func (s *server) sendSocket(r socketRequest, host channel) error {
	return onOwnThread(func() error {
		if err := s.loopbacks.enter(r.Loopback); err != nil {
			return err
		}
		fd, err := unix.Socket(r.Domain, r.Kind|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		socket := os.NewFile(uintptr(fd), "socket")
		defer socket.Close()
		return send(host, reply{}, socket)
	})
}

// onOwnThread runs do on a thread that ends with it, so that do may change the thread for good.
func onOwnThread(do func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		result <- do()
	}()
	return <-result
}

// mountMemory mounts a tmpfs, and tries an overlay on it.
func mountMemory(dir string) (*os.File, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	if err := unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0700"); err != nil {
		return nil, fmt.Errorf("the kernel refuses a mount in a user namespace: %w", err)
	}
	trial := Overlay{Lower: []string{dir + "/lower"}, Upper: dir + "/upper", Work: dir + "/work", Merged: dir + "/merged"}
	for _, folder := range []string{trial.Lower[0], trial.Upper, trial.Work, trial.Merged} {
		if err := os.Mkdir(folder, 0o700); err != nil {
			return nil, err
		}
	}
	if err := trial.mount(); err != nil {
		return nil, fmt.Errorf("the kernel refuses an overlay in a user namespace, which needs Linux 5.11: %w", err)
	}
	return os.OpenFile(dir, unix.O_PATH, 0)
}
