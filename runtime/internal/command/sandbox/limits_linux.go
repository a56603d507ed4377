package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/call"
)

// An ordinary user can seldom make a cgroup, and the kernel's other limits bind
// one process or one file. So the totals are measured, and may overshoot in between.
const (
	meterInterval = 200 * time.Millisecond
	// meterShare keeps the measuring to a twentieth of the time.
	meterShare = 20
)

// enforceLimits binds the sandbox whose first process is pid, which has not yet started the command.
func (b *box) enforceLimits(pid int) (stop func()) {
	limits := b.view.Limits
	if countsByNamespace() {
		lower(pid, unix.RLIMIT_NPROC, uint64(limits.Processes)+1)
	}
	lower(pid, unix.RLIMIT_FSIZE, uint64(limits.CommandDisk))
	lower(pid, unix.RLIMIT_CORE, 0)

	stopping := make(chan struct{})
	meter := func(check func() *call.LimitError) {
		for pause := meterInterval; ; {
			select {
			case <-stopping:
				return
			case <-time.After(pause):
			}
			started := time.Now()
			if limit := check(); limit != nil {
				b.stop(limit)
				return
			}
			pause = max(meterInterval, meterShare*time.Since(started))
		}
	}
	go meter(func() *call.LimitError { return checkProcesses("/proc/"+strconv.Itoa(pid)+"/root/proc", limits) })
	go meter(b.diskChecker())
	return func() { close(stopping) }
}

// countsByNamespace reports whether the limit on processes leaves out the user's
// other ones, as it does from Linux 5.14.
func countsByNamespace() bool {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 14
}

// CapsProcesses reports whether the kernel itself refuses a process past the limit. It refuses root none.
func CapsProcesses() bool { return countsByNamespace() && os.Getuid() != 0 }

// lower never raises a limit.
func lower(pid, resource int, value uint64) {
	var now unix.Rlimit
	if unix.Prlimit(pid, resource, nil, &now) == nil {
		_ = unix.Prlimit(pid, resource, &unix.Rlimit{Cur: min(now.Cur, value), Max: min(now.Max, value)}, nil)
	}
}

// diskChecker counts, of the folders that outlast the command, what they grow by.
func (b *box) diskChecker() func() *call.LimitError {
	lasting, least := append([]string{b.view.Cache}, b.view.Data...), int64(-1)
	return func() *call.LimitError {
		used := diskUsage(lasting...)
		if least < 0 || used < least {
			least = used
		}
		used -= least
		if b.diskUsed != nil {
			used += b.diskUsed()
		}
		return b.overDisk(used)
	}
}

func (b *box) overDisk(used int64) *call.LimitError {
	if limit := b.view.Limits.CommandDisk; used >= limit {
		return call.SizeLimit("command_disk", limit)
	}
	return nil
}

// diskUsage counts at least a block for each name.
func diskUsage(folders ...string) (bytes int64) {
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			if info, err := entry.Info(); err == nil {
				bytes += max(info.Sys().(*syscall.Stat_t).Blocks*512, 512)
			}
			return nil
		})
	}
	return bytes
}

// checkProcesses reads the sandbox's own /proc.
func checkProcesses(proc string, limits call.Limits) *call.LimitError {
	if self, _ := os.Readlink(proc + "/self"); self != "" {
		return nil // it is still the host's
	}
	folders, _ := filepath.Glob(proc + "/[0-9]*")
	var threads, memory int64
	for _, folder := range folders {
		status, _ := os.ReadFile(folder + "/status")
		threads += sumFields(status, "Threads")
		memory += sumFields(status, "RssAnon", "RssShmem", "VmSwap") << 10
	}
	if threads > int64(limits.Processes) {
		return &call.LimitError{Limit: "processes", Value: strconv.Itoa(limits.Processes)}
	}
	if memory <= limits.CommandMemory {
		return nil
	}
	// That counted shared pages once for each process. The true shares take longer to find.
	memory = 0
	for _, folder := range folders {
		if shares, err := os.ReadFile(folder + "/smaps_rollup"); err == nil {
			memory += sumFields(shares, "Pss_Anon", "Pss_Shmem", "SwapPss") << 10
		} else {
			status, _ := os.ReadFile(folder + "/status")
			memory += sumFields(status, "RssAnon", "RssShmem", "VmSwap") << 10
		}
	}
	if memory > limits.CommandMemory {
		return call.SizeLimit("command_memory", limits.CommandMemory)
	}
	return nil
}

// sumFields adds up lines of the form "Name: 12 kB".
func sumFields(text []byte, names ...string) (sum int64) {
	for _, name := range names {
		_, rest, _ := strings.Cut(string(text), "\n"+name+":")
		line, _, _ := strings.Cut(rest, "\n")
		value, _ := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(line, "kB")), 10, 64)
		sum += value
	}
	return sum
}
