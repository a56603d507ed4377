package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"cordon/runtime/internal/command/keeper"
	"cordon/runtime/internal/command/overlay"
	"cordon/runtime/rights"
)

const (
	// maxCopiedBytes is the size past which a file that is granted alone, and only
	// for reading, is mounted instead of copied.
	maxCopiedBytes = 1 << 20
	// maxSealedGits bounds the mounts that spare git a refusal; see sealGits.
	maxSealedGits = 64
)

// A root is a folder with an overlay of its own. If it is not whole, the host's
// folder is no layer of it: it holds copies of the granted files and nothing
// else, so that no file which appears later is ever seen.
type root struct {
	*overlay.Root
	whole bool
	mount keeper.Overlay
}

// layout decides the overlays of one staged command, and writes their masks.
type layout struct {
	*view
	draft         overlay.View
	masks, writes keeper.Folder
	writable      bool
	roots         []*root
}

func (l *layout) build(ctx context.Context) error {
	// A granted folder that is missing is there from the start, as the command may expect.
	missing := slices.DeleteFunc(absolute(l.Files, l.Files.Roots(rights.Write)), func(path string) bool {
		return !l.Files.Covers(rights.Write, path) || l.draft.Find(path).Info != nil || !isPlainPath(path)
	})
	for _, path := range l.grantedRoots(missing...) {
		if err := l.addGranted(ctx, l.draft.Find(path), slices.Contains(missing, path)); err != nil {
			return err
		}
	}
	for _, dir := range []string{l.Files.Workspace, l.Dir} {
		if l.rootAt(dir) == nil && !l.mounts.at(dir).showsHost() {
			l.mounts[dir] = mount{access: sparse}
		}
	}
	if err := l.showGit(); err != nil {
		return err
	}
	l.sealGits()
	if err := l.finish(); err != nil {
		return err
	}
	if err := l.fitMounts(); err != nil {
		return err
	}
	for _, r := range l.roots {
		if err := r.Seal(); err != nil {
			return err
		}
	}
	return nil
}

// isPlainPath reports whether as much of path as exists passes through no link.
func isPlainPath(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if real := resolve(path); real != nil {
			return real[0] == path
		}
	}
	return true
}

// rootAt returns the innermost root that is or holds path, or nil.
func (l *layout) rootAt(path string) (inner *root) {
	for _, r := range l.roots {
		if within(r.Path, path) && (inner == nil || len(r.Path) > len(inner.Path)) {
			inner = r
		}
	}
	return inner
}

// addGranted shows one of the places below which all that is granted lies.
func (l *layout) addGranted(ctx context.Context, e overlay.Entry, missing bool) error {
	outer := l.rootAt(e.Path)
	seen := l.granted(e.Path, e.IsDir() || missing)
	switch {
	case outer != nil && missing:
		return outer.Folder(e.Path)
	case outer != nil && (outer.whole || outer.Has(e.Path)), e.Info == nil && !missing:
		return nil
	case e.Path == "/":
		return UnstagedError{errors.New("the command is granted the whole machine, on which no overlay can lie")}
	case seen == absent && e.Path == l.Files.Workspace:
		l.mounts[e.Path] = mount{access: sparse} // it may lie in a system folder
	case seen == absent:
	case e.IsDir() || missing:
		return l.addRoot(ctx, e, seen.showsHost() && !missing)
	case seen == writable:
		return UnstagedError{fmt.Errorf("%s is granted alone and outside the workspace, and an overlay takes a folder", e.Path)}
	case e.Info.Mode().IsRegular():
		l.mounts[e.Path] = mount{access: readOnly}
	}
	return nil
}

func (l *layout) addRoot(ctx context.Context, e overlay.Entry, whole bool) error {
	name := strconv.Itoa(len(l.roots))
	masks, merged := l.masks.Join(name), l.masks.Join(name+"-merged")
	upper, work := l.writes.Join(name), l.writes.Join(name+"-work")
	for _, folder := range []keeper.Folder{masks, merged, upper, work} {
		if err := os.Mkdir(folder.Host, 0o700); err != nil {
			return err
		}
	}
	r := &root{
		Root: overlay.NewRoot(e.Path, masks.Host, upper.Host, l.draft), whole: whole,
		mount: keeper.Overlay{Lower: []string{masks.Keeper}, Upper: upper.Keeper, Work: work.Keeper, Merged: merged.Keeper},
	}
	l.roots = append(l.roots, r)
	l.mounts[e.Path] = mount{access: readOnly, source: merged.Keeper, kept: true}
	if l.writable && l.Files.MakeFolder(e.Path).Allowed {
		l.mounts[e.Path] = mount{access: writable, source: merged.Keeper, kept: true}
	}
	if !whole {
		return l.copyGranted(ctx, r, e)
	}
	r.mount.Lower = append(r.mount.Lower, l.draft.Layers(e)...)
	return l.maskDenied(ctx, r)
}

// maskDenied hides what the command may not read in a whole root.
func (l *layout) maskDenied(ctx context.Context, r *root) error {
	var hidden []string
	for _, layer := range r.mount.Lower[1:] {
		found, err := l.scanFolder(ctx, layer, r.Path)
		if err != nil {
			return err
		}
		hidden, l.gits = append(hidden, found.hidden...), append(l.gits, found.gits...)
	}
	slices.Sort(hidden)
	if len(hidden) > 0 && hidden[0] == r.Path {
		return fmt.Errorf("cannot confine the command: %s cannot be listed", r.Path)
	}
	if err := r.HideRemoved(); err != nil {
		return err
	}
	for _, path := range slices.Compact(hidden) {
		if err := l.mask(r, path); err != nil {
			return fmt.Errorf("cannot confine the command: cannot hide %s: %w", path, err)
		}
	}
	return nil
}

func (l *layout) mask(r *root, path string) error {
	if standIn := l.standIn(l.draft, path); standIn != nil {
		l.replaced = append(l.replaced, path)
		return r.Replace(path, standIn)
	}
	l.hidden = append(l.hidden, path)
	return r.Hide(path)
}

// copyGranted fills a root that is not whole with what is granted in folder.
func (l *layout) copyGranted(ctx context.Context, r *root, folder overlay.Entry) error {
	if err := errors.Join(ctx.Err(), r.Folder(folder.Path)); err != nil {
		return err
	}
	entries, _ := l.draft.Children(folder) // what cannot be listed is not shown
	l.entries += len(entries)
	if l.entries > maxEntries {
		return errTooManyFiles
	}
	for _, e := range entries {
		var err error
		if filepath.Base(e.Path) == ".git" {
			l.gits = append(l.gits, e.Path)
		}
		switch seen := l.granted(e.Path, e.IsDir()); {
		case seen == absent:
		case seen == sparse:
			err = l.copyGranted(ctx, r, e)
		case e.IsDir():
			err = l.addRoot(ctx, e, true)
		case seen == readOnly && e.Info.Mode().IsRegular() && e.Info.Size() > maxCopiedBytes:
			l.mounts[e.Path] = mount{access: readOnly, source: l.draft.Source(e)}
		case e.Info.Mode().IsRegular(), e.Info.Mode().Type() == fs.ModeSymlink:
			err = r.Copy(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sealGits makes read-only each git folder that may not be written. Git refreshes
// its index whenever it can, and a mere `git status` would end in a refusal.
func (l *layout) sealGits() {
	for _, path := range l.gits[:min(len(l.gits), maxSealedGits)] {
		if r := l.rootAt(path); l.mounts[r.Path].access == writable && l.draft.Find(path).IsDir() && !l.Files.Write(path+"/index").Allowed {
			l.mounts[path] = mount{access: readOnly, source: r.mount.Merged + path[len(r.Path):], kept: true}
		}
	}
}

// fitMounts gives each mount within a root a place to go. Bubblewrap would make
// one, which would then pass for a change.
func (l *layout) fitMounts() error {
	for _, path := range slices.Sorted(maps.Keys(l.mounts)) {
		m, r := l.mounts[path], l.rootAt(filepath.Dir(path))
		if r == nil || l.mounts.above(path) != r.Path {
			continue
		}
		var err error
		switch info, _ := os.Stat(path); {
		case r.whole && (m.kept || m.access == writable):
		case r.whole && m.access != link && !m.access.showsHost() && l.Files.Undenied(path).Allowed: // what in /etc is private
		case r.whole: // a toolchain, which must not lie over the masks
			delete(l.mounts, path)
		case r.Has(path) && m.access == link:
			delete(l.mounts, path)
		case m.access == link:
			delete(l.mounts, path)
			err = r.Link(path, m.source)
		case r.Has(path):
		case m.kept || m.access == scratch || m.access == sparse || info != nil && info.IsDir():
			err = r.Folder(path)
		default:
			err = r.Replace(path, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
