//go:build linux && (amd64 || arm64)

package wall

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	allow = unix.SECCOMP_RET_ALLOW
	deny  = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
)

// A rule gives the verdict for a system call whose argument, masked, has the
// value. With no mask it holds for any arguments. Only the low 32 bits count.
type rule struct {
	call             uint32
	arg, mask, value uint32
	verdict          uint32
}

func limitSystemCalls(writable bool) error {
	calls := []uint32{
		// The pipes, the cache entry and the snapshot.
		unix.SYS_READ, unix.SYS_WRITE, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_CLOSE,
		unix.SYS_FSTAT, unix.SYS_GETDENTS64, unix.SYS_PPOLL,
		// The Go runtime, and libc's threads in a program built with cgo.
		unix.SYS_FUTEX, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY,
		unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_BRK,
		unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2,
		unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL,
		unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
		unix.SYS_CLOCK_GETTIME, unix.SYS_GETRANDOM,
		// Seal. A further filter can only take away.
		unix.SYS_SECCOMP,
	}
	openFlags := uint32(unix.O_PATH | unix.O_TRUNC) // Landlock does not always see these
	if writable {
		calls = append(calls, unix.SYS_FSYNC, unix.SYS_RENAMEAT, unix.SYS_UNLINKAT)
	} else {
		openFlags |= unix.O_ACCMODE | unix.O_CREAT
	}
	const all = 1<<32 - 1
	rules := []rule{
		{unix.SYS_OPENAT, 2, openFlags, 0, allow},
		{unix.SYS_MMAP, 3, unix.MAP_SHARED | unix.MAP_GROWSDOWN, 0, allow}, // those escape RLIMIT_DATA
		{unix.SYS_MADVISE, 2, all &^ 31, 0, allow},                         // no poisoning of pages
		{unix.SYS_CLONE, 0, unix.CLONE_THREAD, unix.CLONE_THREAD, allow},   // threads, not processes
		{unix.SYS_TGKILL, 0, all, uint32(os.Getpid()), allow},              // signals to itself only
		{unix.SYS_FCNTL, 1, all, unix.F_GETFL, allow},                      // F_SETOWN would signal others
		{unix.SYS_FCNTL, 1, all, unix.F_SETFL, allow},
		// Its flags cannot be filtered; on ENOSYS libc falls back to clone.
		{call: unix.SYS_CLONE3, verdict: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	for _, call := range calls {
		rules = append(rules, rule{call: call, verdict: allow})
	}

	runtime.LockOSThread() // no_new_privs belongs to the thread that installs the filter
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	return install(rules, deny)
}

// Seal forbids opening any file at all, which holds even without Landlock.
// Call it only if Raise reported that seccomp stands.
func Seal() error {
	return install([]rule{{call: unix.SYS_OPENAT, verdict: deny}}, allow)
}

// compile returns a filter in which the first rule that matches decides.
func compile(rules []rule, foreign, otherwise uint32) []unix.SockFilter {
	const numberAt, archAt, argsAt = 0, 4, 16 // in struct seccomp_data
	const x32Calls = 1 << 30                  // another numbering, under the same architecture
	load := func(at uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at}
	}
	skipUnless := func(value uint32, skip uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: skip}
	}
	decide := func(verdict uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict}
	}

	arch := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		arch = unix.AUDIT_ARCH_AARCH64
	}
	program := []unix.SockFilter{
		load(archAt), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: arch, Jt: 1}, decide(foreign),
		load(numberAt), {Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: x32Calls, Jf: 1}, decide(foreign),
	}
	for _, r := range rules {
		if r.mask == 0 {
			program = append(program, skipUnless(r.call, 1), decide(r.verdict))
			continue
		}
		program = append(program, skipUnless(r.call, 5),
			load(argsAt+8*r.arg), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: r.mask},
			skipUnless(r.value, 1), decide(r.verdict),
			load(numberAt)) // or the next rule would take the argument for the call's number
	}
	return append(program, decide(otherwise))
}

// install filters every thread.
func install(rules []rule, otherwise uint32) error {
	program := compile(rules, deny, otherwise)
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return fmt.Errorf("this kernel does not take a seccomp filter: %w", errno)
	} else if thread != 0 {
		return fmt.Errorf("thread %d did not take the seccomp filter", thread)
	}
	return nil
}
