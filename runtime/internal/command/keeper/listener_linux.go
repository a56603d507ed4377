package keeper

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/wall"
)

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id        uint64
		thread, _ uint32
		call, _   uint32
		_         uint64
		arguments [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// help serves the renames, links and connects of listener, and closes it at stop.
func help(listener *os.File, mounts []*os.File, connects channel) (stop func()) {
	var devices []uint64
	for _, mount := range mounts {
		devices = append(devices, deviceOf(mount))
	}
	fd := listener.Fd()
	stopping, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer listener.Close()
		for err == nil && awaitNotification(int(fd), stopping) {
			var n notification
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
				continue // the caller was interrupted
			}
			answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			switch {
			case n.call == unix.SYS_CONNECT:
				if result := n.putConnect(fd, connects); result.Handled {
					answer = response{id: n.id, errno: -int32(result.Errno)}
				}
			case !wall.IsLink(n.call):
				n.prepareFolder(devices)
			case n.linksGitObject():
				answer = response{id: n.id, errno: -int32(unix.EXDEV)}
			}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
		}
	}()
	return func() {
		_, _ = unix.Write(stopping, []byte{1, 0, 0, 0, 0, 0, 0, 0})
		<-stopped
		unix.Close(stopping)
	}
}

func awaitNotification(listener, stopping int) bool {
	fds := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(stopping), Events: unix.POLLIN}}
	err := retry(func() error {
		_, err := unix.Poll(fds, -1)
		return err
	})
	return err == nil && fds[1].Revents == 0 && fds[0].Revents&unix.POLLIN != 0
}
