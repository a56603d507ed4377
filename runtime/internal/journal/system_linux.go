package journal

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/nofollow"
)

// Adopt gives the private file source the name path too, which saves copying it.
// It refuses a file that would bring along what no question shows: another name,
// or an attribute such as an ACL.
func Adopt(source, path string) error {
	if _, err := strip(source); err != nil {
		return err
	}
	return os.Link(source, path)
}

// strip leaves a file nothing but its content, mode, owner and times.
func strip(source string) (stat unix.Stat_t, err error) {
	if err := unix.Lstat(source, &stat); err != nil || stat.Nlink != 1 || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return stat, errors.ErrUnsupported
	}
	var list [1024]byte
	n, err := unix.Llistxattr(source, list[:])
	if err != nil {
		return stat, err
	}
	for attribute := range strings.SplitSeq(string(list[:n]), "\x00") {
		if attribute == "" {
			continue
		}
		if err := unix.Lremovexattr(source, attribute); err != nil {
			return stat, err
		}
	}
	return stat, nil
}

// adopt is Adopt for a name in an open folder.
func adopt(source string, dir nofollow.Dir, base string) error {
	stat, err := strip(source)
	if err != nil {
		return err
	}
	folder, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer folder.Close()
	var parent unix.Stat_t
	if err := unix.Fstat(int(folder.Fd()), &parent); err != nil || parent.Mode&unix.S_ISGID != 0 && parent.Gid != stat.Gid {
		return errors.ErrUnsupported // only a new file gets the folder's group
	}
	return unix.Linkat(unix.AT_FDCWD, source, int(folder.Fd()), base, 0)
}

// flushableDevice returns the device that holds file, if flushDevice works here.
func flushableDevice(file *os.File) (uint64, bool) {
	var stat unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &stat)
	return stat.Dev, err == nil
}

func flushDevice(file *os.File) error { return unix.Syncfs(int(file.Fd())) }
