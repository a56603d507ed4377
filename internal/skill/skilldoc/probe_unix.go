//go:build unix

package skilldoc

import (
	"syscall"
)

// These run for every skill at every start. Package os would add four system
// calls to a read and an error value to each miss.

// readStart returns the start of a file, or nothing. A pipe or terminal fails pread.
func readStart(path string, buffer []byte) []byte {
	fd, err := syscall.Open(path, readFlags|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	size, err := syscall.Pread(fd, buffer, 0)
	if err != nil {
		return nil
	}
	return buffer[:size]
}

// mayExist is false only if nothing is at path.
func mayExist(path string) bool {
	var info syscall.Stat_t
	return !isAbsent(syscall.Lstat(path, &info))
}
