package registry

import (
	"os"
	"path/filepath"
	"strings"

	"cordon/internal/base/hostpath"
)

const guestFolder = "/.cordon/"

// Place is where the paths in arguments are read from.
type Place struct {
	Workspace string
	// Current and Home are set only for a person, who thinks of paths as a shell does.
	Current, Home string
}

// Name returns a path in the form that package rights takes.
//
// In a folder below the workspace's root, a relative path starts there, unless
// it exists only from the root: skills print paths that start at the root.
func (p Place) Name(text string) string {
	if host, mounted := hostpath.Mounted(text); mounted {
		text = host
	} else if rest, own := strings.CutPrefix(text, guestFolder); own {
		text = ".cordon/" + rest
	}
	name := filepath.FromSlash(text)
	switch {
	case p.Home != "" && (text == "~" || strings.HasPrefix(text, "~/")):
		name = filepath.Join(p.Home, name[1:])
	case !filepath.IsAbs(name):
		name = p.anchor(name)
	}
	if inner, ok := hostpath.Within(p.Workspace, name); ok {
		return inner
	}
	// The workspace may have been reached through a link.
	if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
		if inner, ok := hostpath.Within(p.Workspace, filepath.Join(dir, filepath.Base(name))); ok {
			return inner
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (p Place) anchor(relative string) string {
	fromRoot, fromHere := filepath.Join(p.Workspace, relative), filepath.Join(p.Current, relative)
	if here, ok := hostpath.Within(p.Workspace, p.Current); !ok || here == "." || !exists(fromHere) && exists(fromRoot) {
		return fromRoot
	}
	return fromHere
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// guestPath is where a guest finds the file with that name.
func guestPath(name string) string {
	switch {
	case filepath.IsAbs(name):
		return hostpath.Guest(name)
	case name == "-": // a file, not stdin
		return "./-"
	}
	return name
}
