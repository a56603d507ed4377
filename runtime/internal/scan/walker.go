package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/vfs"
)

// found is an entry of an open folder, or, with no tree, the file that the
// request named.
type found struct {
	path  string
	tree  *vfs.Tree
	entry vfs.Entry
}

func (f found) open(files *vfs.FS) (io.ReadCloser, error) {
	if f.tree == nil {
		return files.OpenReader(f.path)
	}
	return f.tree.Open(f.entry)
}

// walker visits a selection in lexical order, each folder before its entries.
// It does not follow the links that it meets.
type walker struct {
	files *vfs.FS
	selection
	depth int // 0 is any
	visit func(found) error
}

func (w *walker) run(ctx context.Context) error {
	tree, err := w.files.OpenTree(w.Path)
	if errors.Is(err, vfs.ErrFile) {
		if !w.selects(w.Path, path.Base(w.Path)) {
			return nil
		}
		return w.visit(found{path: w.Path})
	} else if err != nil {
		return explain(w.Path, err)
	}
	defer tree.Close()
	ignored, err := w.ignoredAbove(ctx)
	if err != nil {
		return err
	}
	return w.folder(ctx, tree, w.Path, 1, ignored)
}

func (w *walker) folder(ctx context.Context, tree *vfs.Tree, dir string, depth int, ignored *ignores) error {
	entries, err := tree.List()
	if err != nil {
		return explain(dir, err)
	}
	prefix := prefixOf(dir)
	if i := slices.IndexFunc(entries, isIgnoreFile); i >= 0 && !w.All {
		if ignored, err = ignored.with(w.files, found{prefix + ignoreFile, tree, entries[i]}, prefix); err != nil {
			return err
		}
	}
	top := len(prefixOf(w.Path))
	for _, e := range entries {
		name, isDir := prefix+e.Name(), e.Type().IsDir()
		skip := e.Name() == ".git" || ignored.covers(ctx, name, isDir)
		if err := ctx.Err(); err != nil {
			return err
		} else if skip {
			continue
		}
		if w.selects(name, name[top:]) {
			if err := w.visit(found{name, tree, e}); err != nil {
				return err
			}
		}
		if !isDir || depth == w.depth {
			continue
		}
		sub, err := tree.Sub(e)
		if err == nil {
			err = w.folder(ctx, sub, name, depth+1, ignored)
			sub.Close()
		} else {
			err = unlessGone(name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isIgnoreFile(e vfs.Entry) bool { return e.Name() == ignoreFile && e.Type().IsRegular() }

// prefixOf returns what the paths of a clean folder's entries begin with.
func prefixOf(dir string) string {
	if dir == "." {
		return ""
	}
	return strings.TrimSuffix(dir, "/") + "/"
}

// ignoredAbove loads the rules that come from outside the folder to be walked,
// and of those in the workspace, as many as the grant lets be read.
func (w *walker) ignoredAbove(ctx context.Context) (ignored *ignores, err error) {
	if w.All || strings.HasPrefix(strings.TrimPrefix(w.Path, "/"), ".cordon/") {
		return nil, nil
	}
	load := func(prefix, name string) {
		if err == nil && w.files.Readable(prefix+name) {
			ignored, err = ignored.with(w.files, found{path: prefix + name}, prefix)
		}
	}
	start := prefixOf(w.Path)
	end := len(start) - len(strings.TrimPrefix(start, "/"))
	if w.above != nil {
		ignored = outerIgnores(ctx, w.above(), start[:end])
	}
	load(start[:end], ".git/info/exclude")
	for ; end < len(start); end += strings.IndexByte(start[end:], '/') + 1 {
		load(start[:end], ignoreFile)
	}
	return ignored, err
}

// unlessGone passes over an entry that the user may not open, or that was
// removed or replaced after it was listed.
func unlessGone(name string, err error) error {
	errno, _ := errors.AsType[sys.Errno](err)
	if slices.Contains([]sys.Errno{sys.ENOENT, sys.EACCES, sys.EPERM, sys.ELOOP, sys.ENOTDIR, sys.ENAMETOOLONG}, errno) {
		return nil
	}
	return explain(name, err)
}

func explain(name string, err error) error {
	if _, denied := errors.AsType[*call.DeniedError](err); denied || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
