package vfs

import (
	"path"
	"path/filepath"
	"strings"

	"cordon/internal/base/hostpath"
)

// area says what lies behind a guest path.
type area uint8

const (
	hostArea    area = iota // the workspace, and what is under /.cordon/mnt
	skillArea               // /.cordon/skill
	scratchArea             // /.cordon/tmp
	cordonArea              // /.cordon itself, where the workspace shows none
)

const (
	cordonFolder = ".cordon"
	// scratchRoot names /.cordon/tmp in the overlay. No host path holds a NUL.
	scratchRoot = "\x00tmp"
)

// A "name" in this package is a host path as package rights takes it: relative
// to the workspace if inside it, else absolute.

// locate gives the area and name of a clean, relative guest path.
func (f *FS) locate(guest string) (area, string) {
	if rest, ok := below(cordonFolder+"/tmp", guest); ok {
		return scratchArea, path.Join(scratchRoot, rest)
	}
	if rest, ok := below(cordonFolder+"/skill", guest); ok {
		return skillArea, f.nameOf(path.Join(f.skillDir, rest))
	}
	if host, ok := hostpath.Mounted("/" + guest); ok {
		return hostArea, f.nameOf(host)
	}
	return hostArea, f.nameOf(guest)
}

// below returns p relative to dir, if it is dir or lies below it.
func below(dir, p string) (string, bool) {
	rest, ok := strings.CutPrefix(p, strings.TrimSuffix(dir, "/"))
	switch {
	case !ok:
		return "", false
	case rest == "" || rest == "/":
		return ".", true
	}
	return rest[1:], rest[0] == '/'
}

func isAbsolute(p string) bool { return strings.HasPrefix(p, "/") || filepath.IsAbs(p) }

func (f *FS) nameOf(p string) string {
	if isAbsolute(p) {
		if rest, inside := below(f.workspace, p); inside {
			return rest
		}
	}
	return p
}

func (f *FS) absolute(name string) string {
	if isAbsolute(name) {
		return name
	}
	return path.Join(f.workspace, name)
}

// join adds one plain name to a clean path.
func join(dir, base string) string {
	if dir == "." {
		return base
	}
	return strings.TrimSuffix(dir, "/") + "/" + base
}

// Split gives the folder and the base of a name.
func Split(name string) (dir, base string) {
	i := strings.LastIndexByte(name, '/')
	switch {
	case i < 0:
		return ".", name
	case i == len(filepath.VolumeName(name)):
		return name[:i+1], name[i+1:]
	}
	return name[:i], name[i+1:]
}
