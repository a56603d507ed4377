package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
	"cordon/internal/catalog/grants"
	"cordon/runtime/rights"
)

const maxInstructionsBytes = 1 << 20

// Instructions returns the workspace's AGENTS.md, or else its CLAUDE.md, or "". If that
// is a link, linked names the file that was read in its place.
func (c *Catalog) Instructions() (text, linked string, err error) {
	files := c.workspaceFS(c.Config.Workspace)
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		info, err := files.Stat(name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			continue
		}
		if text, linked, err = readInstructions(files, name); err != nil {
			return "", "", fmt.Errorf("%s: %w", name, err)
		}
		return text, linked, nil
	}
	return "", "", nil
}

func readInstructions(files workspaceFS, name string) (text, linked string, err error) {
	file, err := files.Open(name)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	linked, _ = files.resolve(name)
	if linked == name {
		linked = ""
	}
	text, err = textfile.ReadFrom(file, maxInstructionsBytes)
	return text, linked, err
}

// workspaceFS is a folder whose content needs no trust. Nothing in it leads out
// of the workspace, to a denied file, or by a link past a ceiling.
type workspaceFS struct {
	dir    string
	denies *rights.Rights
}

func (c *Catalog) workspaceFS(dir string) workspaceFS {
	r := grants.Base(c.Config, c.Dirs, "", nil)
	r.TypedRead = []string{filepath.ToSlash(r.Workspace)} // so that only denies and ceilings refuse
	return workspaceFS{dir, r}
}

// resolve returns where name leads, relative to the workspace.
func (w workspaceFS) resolve(name string) (string, error) {
	asked := filepath.Join(w.dir, filepath.FromSlash(name))
	target, err := filepath.EvalSymlinks(asked)
	if err != nil {
		return "", err
	}
	relative, inside := hostpath.Within(w.denies.Workspace, target)
	if !inside {
		return "", errors.New("it links to a place outside the project, so it is not read")
	}
	if w.denied(asked) || w.denied(target) {
		return "", errors.New("a deny rule covers it, so it is not read")
	}
	if target != asked && !grants.DecidePath(w.denies, rights.Read, relative).Allowed {
		return "", errors.New("it links to a file that a policy's ceiling keeps from being read")
	}
	return relative, nil
}

func (w workspaceFS) denied(absolute string) bool {
	return !w.denies.Undenied(filepath.ToSlash(absolute)).Allowed
}

func (w workspaceFS) Open(name string) (fs.File, error) {
	relative, err := w.resolve(name)
	if err != nil {
		return nil, err
	}
	return os.OpenInRoot(w.denies.Workspace, relative)
}

func (w workspaceFS) Stat(name string) (fs.FileInfo, error) {
	relative, err := w.resolve(name)
	if err != nil {
		return nil, err
	}
	return os.Lstat(filepath.Join(w.denies.Workspace, relative))
}

// ReadDir leaves denied files out, so that they hide no other command.
func (w workspaceFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(struct{ fs.FS }{w}, name) // the wrapper has only Open
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return w.denied(filepath.Join(w.dir, name, entry.Name()))
	}), err
}
