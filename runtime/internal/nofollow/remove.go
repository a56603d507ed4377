package nofollow

import (
	"errors"
	"io/fs"
)

// RemoveTree is RemoveAll for a tree that may hold read-only folders.
func (d Dir) RemoveTree(name string) error {
	if err := d.RemoveAll(name); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = fs.WalkDir(d.FS(), name, func(p string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = d.Chmod(p, 0o700)
		}
		return nil
	})
	return d.RemoveAll(name)
}
