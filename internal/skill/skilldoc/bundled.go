package skilldoc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cordon/internal/base/hostpath"
)

// ErrDenied marks a bundled file that lies outside the skill's folder or that
// the caller does not allow.
var ErrDenied = errors.New("denied")

// ReadBundled returns a text file of up to MaxFileBytes from the skill's folder.
//
// allow is asked about the name as given and, if links lead elsewhere, about the
// name they lead to; both are slash-separated and relative to doc.Dir. A denied
// name gives the same error whether or not it exists.
func ReadBundled(doc Doc, name string, allow func(relative string) bool) (string, error) {
	if err := doc.Verify(); err != nil {
		return "", err
	}
	text, err := readBundled(doc.Dir, filepath.Clean(filepath.FromSlash(name)), allow)
	if err != nil {
		return "", fmt.Errorf("skill %s, file %q: %w", doc.Name, name, hostpath.Cause(err))
	}
	return text, nil
}

func readBundled(dir, name string, allow func(string) bool) (string, error) {
	permit := func(name string) error {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%w: only files inside the skill's folder can be read, by relative path", ErrDenied)
		}
		if !allow(filepath.ToSlash(name)) {
			return fmt.Errorf("%w by a deny rule", ErrDenied)
		}
		return nil
	}
	if err := permit(name); err != nil {
		return "", err
	}
	if dir == "" {
		return "", fs.ErrNotExist // not the current folder
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	if name, err = filepath.Rel(dir, resolved); err != nil {
		return "", ErrDenied
	}
	if err := permit(name); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, err := root.OpenFile(name, readFlags, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := readRegular(file)
	if strings.ContainsRune(text, 0) {
		return "", errors.New("not a text file")
	}
	return text, err
}
