// Package hostpath answers questions about the names of files on this machine.
// It decides no rights.
package hostpath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Same reports whether both names exist and lead to one file or folder.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Within reports whether name is folder or lies below it, and if so returns it
// slash-separated and relative to folder. It follows no links.
func Within(folder, name string) (relative string, ok bool) {
	relative, err := filepath.Rel(folder, name)
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

// Name returns an absolute path in the form that package rights takes.
func Name(workspace, path string) string {
	if relative, ok := Within(workspace, path); ok {
		return relative
	}
	return filepath.ToSlash(path)
}

// Absolute reverses [Name].
func Absolute(workspace, name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(workspace, name)
}

// Cause drops from err the path, for a message that gives it anyway.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
