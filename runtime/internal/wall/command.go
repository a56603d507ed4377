//go:build linux && (amd64 || arm64)

package wall

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// CommandFilter returns the seccomp filter of a native command, as bubblewrap
// reads it. It takes away the calls that reach past a namespace, or that open
// much of the kernel and that builds do without.
func CommandFilter() ([]byte, error) {
	const all = 1<<32 - 1
	const absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS) // on which libraries fall back
	rules := []rule{
		// A command has no capabilities but in a user namespace of its own.
		{unix.SYS_CLONE, 0, unix.CLONE_NEWUSER, unix.CLONE_NEWUSER, deny},
		{unix.SYS_UNSHARE, 0, unix.CLONE_NEWUSER, unix.CLONE_NEWUSER, deny},
		{call: unix.SYS_CLONE3, verdict: absent}, // its flags cannot be filtered
		// A debugger may still trace a child that asks for it.
		{unix.SYS_PTRACE, 0, all, unix.PTRACE_ATTACH, deny},
		{unix.SYS_PTRACE, 0, all, unix.PTRACE_SEIZE, deny},
		{unix.SYS_IOCTL, 1, all, unix.TIOCSTI, deny},
		{unix.SYS_IOCTL, 1, all, unix.TIOCLINUX, deny},
		{unix.SYS_SOCKET, 0, all, unix.AF_VSOCK, deny}, // no network namespace holds it
		{unix.SYS_SOCKET, 0, all, unix.AF_ALG, deny},
		{call: unix.SYS_IO_URING_SETUP, verdict: absent}, // its operations pass no filter
		{call: unix.SYS_IO_URING_ENTER, verdict: absent},
		{call: unix.SYS_IO_URING_REGISTER, verdict: absent},
	}
	for _, call := range []uint32{
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
		unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT,
		unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR,
		unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_SYSLOG,
		unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE, unix.SYS_KEXEC_LOAD, unix.SYS_KEXEC_FILE_LOAD,
	} {
		rules = append(rules, rule{call: call, verdict: deny})
	}
	return binary.Append(nil, binary.NativeEndian, compile(rules, unix.SECCOMP_RET_KILL_PROCESS, allow))
}

// IsPlainRename reports whether call is rename, which takes no folders, and which only amd64 has.
func IsPlainRename(call uint32) bool { return runtime.GOARCH == "amd64" && call == plainRename }

// IsLink reports whether call makes a hard link.
func IsLink(call uint32) bool {
	return call == unix.SYS_LINKAT || runtime.GOARCH == "amd64" && call == plainLink
}

const plainRename, plainLink = 82, 86

// Listen makes every rename and hard link of this thread and of the programs that it starts, and
// every connect if connects is set, wait for an answer on the listener that it returns.
func Listen(connects bool) (*os.File, error) {
	rules := []rule{
		{call: unix.SYS_RENAMEAT, verdict: unix.SECCOMP_RET_USER_NOTIF},
		{call: unix.SYS_RENAMEAT2, verdict: unix.SECCOMP_RET_USER_NOTIF},
		{call: unix.SYS_LINKAT, verdict: unix.SECCOMP_RET_USER_NOTIF},
	}
	if connects {
		rules = append(rules, rule{call: unix.SYS_CONNECT, verdict: unix.SECCOMP_RET_USER_NOTIF})
	}
	if IsPlainRename(plainRename) {
		rules = append(rules, rule{call: plainRename, verdict: unix.SECCOMP_RET_USER_NOTIF}, rule{call: plainLink, verdict: unix.SECCOMP_RET_USER_NOTIF})
	}
	program := compile(rules, allow, allow)
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	listen := func(flags uintptr) (uintptr, unix.Errno) {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|flags, uintptr(unsafe.Pointer(&filter)))
		return fd, errno
	}
	fd, errno := listen(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV) // so that a signal does not fail a rename
	if errors.Is(errno, unix.EINVAL) {                               // before Linux 5.19
		fd, errno = listen(0)
	}
	if errno != 0 {
		return nil, fmt.Errorf("this kernel does not give a seccomp listener: %w", errno)
	}
	return os.NewFile(fd, "seccomp"), nil
}
