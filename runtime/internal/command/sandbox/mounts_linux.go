package sandbox

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// access is what a command finds at a path.
type access int

const (
	absent  access = iota
	masked         // a file that does not open
	given          // a read-only file with content of our own
	link           // a symbolic link made in the sandbox
	scratch        // an empty folder whose contents end with the command
	sparse         // a read-only folder that holds only what is mounted in it
	readOnly
	writable
)

// showsHost reports whether the host's own files are seen there.
func (a access) showsHost() bool { return a >= readOnly }

type mount struct {
	access access
	// source is a link's target, a given file's content, or the host's path if that is another.
	source string
	// kept marks a source that only the keeper has, where nobody can swap in a link.
	kept bool
}

// mounts maps paths in the sandbox to what is put there.
type mounts map[string]mount

// at returns the access that the nearest mount at or above path gives.
func (all mounts) at(path string) access {
	for ; path != "/"; path = filepath.Dir(path) {
		if m, ok := all[path]; ok {
			return m.access
		}
	}
	return absent
}

// above returns the nearest mount point above path, or "/".
func (all mounts) above(path string) string {
	for path = filepath.Dir(path); path != "/"; path = filepath.Dir(path) {
		if _, ok := all[path]; ok {
			break
		}
	}
	return path
}

// anyWithin reports whether something is put at or below dir.
func (all mounts) anyWithin(dir string) bool {
	for path := range all {
		if within(dir, path) {
			return true
		}
	}
	return false
}

// pinAbove makes a mount point of each writable folder above path. A mount
// point cannot be renamed, so what lies at path keeps the name that restricts it.
func (all mounts) pinAbove(path string) {
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		if _, mounted := all[dir]; !mounted && all.at(dir) == writable {
			all[dir] = mount{access: writable}
		}
	}
}

func (all mounts) pin() {
	for _, path := range slices.Collect(maps.Keys(all)) {
		all.pinAbove(path)
	}
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

// resolve returns the real paths of those absolute paths that exist.
func resolve(paths ...string) []string {
	var resolved []string
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			resolved = append(resolved, target)
		}
	}
	return resolved
}
