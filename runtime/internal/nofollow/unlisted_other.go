//go:build !linux

package nofollow

import "io/fs"

// subUnlisted fails: only Linux can hold a folder that may not be listed.
func (d Dir) subUnlisted(name string, _ fs.FileInfo) (Dir, error) {
	return Dir{}, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
}
