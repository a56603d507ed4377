//go:build unix

package nofollow

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

const (
	noBlocking = unix.O_NONBLOCK | unix.O_NOCTTY
	readFlags  = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_CLOEXEC | noBlocking
)

// Cursor is an open folder for reading whole trees. It refuses what Dir refuses
// in a third of the system calls, because O_NOFOLLOW needs no second look.
type Cursor struct {
	file *os.File
	fd   int
}

// Cursor opens d for reading its tree. d may be closed afterwards.
func (d Dir) Cursor() (*Cursor, error) {
	file, err := d.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A File from a Root stats every entry that it lists, so open one of our own.
	return (&Cursor{file, int(file.Fd())}).Sub(".")
}

// Sub opens the folder name.
func (c *Cursor) Sub(name string) (*Cursor, error) {
	fd, err := c.open(name, readFlags&^noBlocking|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return &Cursor{os.NewFile(uintptr(fd), c.file.Name()+"/"+name), fd}, nil
}

// List returns the folder's entries, once. Only their names and types may be used.
func (c *Cursor) List() ([]fs.DirEntry, error) { return c.file.ReadDir(-1) }

// Size returns the size of the entry name.
func (c *Cursor) Size(name string) (int64, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(c.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return stat.Size, err
}

// Open opens the regular file name.
func (c *Cursor) Open(name string) (io.ReadCloser, error) {
	fd, err := c.open(name, readFlags)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		unix.Close(fd)
		return nil, ErrSwapped
	}
	return &rawFile{fd: fd, left: stat.Size}, nil
}

// Close closes the folder.
func (c *Cursor) Close() error { return c.file.Close() }

func (c *Cursor) open(name string, flags int) (int, error) {
	for {
		if fd, err := unix.Openat(c.fd, name, flags, 0); err != unix.EINTR {
			return fd, err
		}
	}
}

// rawFile reads up to the size that the file had when opened, which saves the
// read that would only find the end.
type rawFile struct {
	fd   int
	left int64
}

func (f *rawFile) Read(p []byte) (int, error) {
	for f.left > 0 {
		n, err := unix.Read(f.fd, p)
		switch {
		case err == unix.EINTR:
			continue
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		}
		f.left -= int64(n)
		return n, nil
	}
	return 0, io.EOF
}

func (f *rawFile) Close() error { return unix.Close(f.fd) }

// Read opens a regular file by a path that the caller trusts, as cheaply as a Cursor would.
func Read(path string) (io.ReadCloser, error) { return (&Cursor{fd: unix.AT_FDCWD}).Open(path) }
