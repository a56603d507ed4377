package keeper

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Each connect(2) on a TCP socket is put to the host, with the socket itself. The
// command may change the address meanwhile, which is harmless: a call that goes
// ahead can reach only the private loopback.

// A ConnectFunc may connect socket in the program's stead. It must not wait for a person.
type ConnectFunc func(socket int, to netip.AddrPort) (result unix.Errno, handled bool)

type connectResult struct {
	Errno   unix.Errno
	Handled bool
}

// serveConnects is the host's side. It returns when the program has ended.
func serveConnects(keeper channel, connect ConnectFunc) {
	defer keeper.socket.Close()
	for {
		to, files, err := receive[netip.AddrPort](keeper)
		var result connectResult
		if err == nil && connect != nil {
			result.Errno, result.Handled = connect(int(files[0].Fd()), to)
		}
		closeAll(files)
		if send(keeper, result) != nil {
			return
		}
	}
}

// putConnect asks the host about the connect that n tells of.
func (n *notification) putConnect(listener uintptr, host channel) (result connectResult) {
	to, ok := n.readAddress(n.arguments[1], uint32(n.arguments[2]))
	if !ok {
		return result
	}
	socket, err := n.takeFile(listener, int(int32(n.arguments[0])))
	if err != nil {
		return result
	}
	defer socket.Close()
	if protocol, _ := unix.GetsockoptInt(int(socket.Fd()), unix.SOL_SOCKET, unix.SO_PROTOCOL); protocol != unix.IPPROTO_TCP && protocol != unix.IPPROTO_MPTCP {
		return result
	}
	if send(host, to, socket) == nil {
		result, _, _ = receive[connectResult](host)
	}
	return result
}

// readAddress reads the kernel's sockaddr_in or sockaddr_in6.
func (n *notification) readAddress(at uint64, size uint32) (_ netip.AddrPort, ok bool) {
	raw := make([]byte, unix.SizeofSockaddrInet6)
	local := []unix.Iovec{{Base: &raw[0]}}
	local[0].SetLen(len(raw))
	read, _ := unix.ProcessVMReadv(int(n.thread), local, []unix.RemoteIovec{{Base: uintptr(at), Len: min(int(size), len(raw))}}, 0)
	family, port := binary.NativeEndian.Uint16(raw), binary.BigEndian.Uint16(raw[2:])
	switch {
	case family == unix.AF_INET && read >= unix.SizeofSockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), port), true
	case family == unix.AF_INET6 && read >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])), port), true
	}
	return netip.AddrPort{}, false
}

// takeFile copies one of the caller's descriptors.
func (n *notification) takeFile(listener uintptr, fd int) (*os.File, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.thread))
	if err != nil {
		return nil, err
	}
	var pid int
	_, rest, _ := strings.Cut(string(status), "\nTgid:")
	if _, err := fmt.Sscan(rest, &pid); err != nil {
		return nil, err
	}
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(process)
	// If the caller is gone, its id may by now be that of another command's process.
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, uintptr(unsafe.Pointer(&n.id))); errno != 0 {
		return nil, errno
	}
	copied, err := unix.PidfdGetfd(process, fd, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "socket"), nil
}
