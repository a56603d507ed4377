//go:build !unix

package nofollow

import (
	"io"
	"io/fs"
	"os"
)

const noBlocking = 0

// Cursor is an open folder for reading whole trees.
type Cursor struct{ dir Dir }

// Cursor opens d for reading its tree. d may be closed afterwards.
func (d Dir) Cursor() (*Cursor, error) { return (&Cursor{d}).Sub(".") }

// Sub opens the folder name.
func (c *Cursor) Sub(name string) (*Cursor, error) {
	dir, err := c.dir.Descend(name)
	if err != nil {
		return nil, err
	}
	return &Cursor{dir}, nil
}

// List returns the folder's entries, once. Only their names and types may be used.
func (c *Cursor) List() ([]fs.DirEntry, error) { return fs.ReadDir(c.dir.FS(), ".") }

// Size returns the size of the entry name.
func (c *Cursor) Size(name string) (int64, error) {
	info, err := c.dir.Lstat(name)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Open opens the regular file name.
func (c *Cursor) Open(name string) (io.ReadCloser, error) {
	info, err := c.dir.Lstat(name)
	if err != nil {
		return nil, err
	}
	file, _, err := c.dir.OpenRegular(name, info)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Close closes the folder.
func (c *Cursor) Close() error { return c.dir.Close() }

// Read opens a regular file by a path that the caller trusts.
func Read(path string) (io.ReadCloser, error) { return os.Open(path) }
