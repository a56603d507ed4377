package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cordon/runtime/internal/command/overlay"
	"cordon/runtime/rights"
)

// kernelFolders are never taken from the host as part of a grant of "/".
var kernelFolders = []string{"/proc", "/dev", "/sys", "/run"}

// judge says what access a file or folder is to have: absent, sparse, readOnly or writable.
type judge func(path string, folder bool) access

// mountGranted lays out the granted folders with mounts alone.
func (v *view) mountGranted(ctx context.Context) error {
	v.protected, v.pending = v.Files.ProtectedPlaces(), map[string]bool{}
	roots := v.grantedRoots()
	for _, root := range roots {
		v.pending[root] = true
	}
	for _, root := range roots {
		if v.pending[root] {
			if err := v.walk(ctx, root, v.granted); err != nil {
				return err
			}
		}
	}
	for _, dir := range []string{v.Files.Workspace, v.Dir} {
		if !v.mounts.at(dir).showsHost() {
			v.mounts[dir] = mount{access: sparse}
		}
	}
	v.giveGit()
	v.guardLinks()
	v.mounts.pin()
	return v.finish()
}

// walk gives root, and all below it, the access that judge says.
func (v *view) walk(ctx context.Context, root string, judge judge) error {
	info, err := os.Lstat(root)
	if err != nil {
		return fmt.Errorf("cannot confine the command: %w", err)
	}
	return v.visit(ctx, root, info.Mode().Type(), v.mounts.at(root), judge)
}

// visit mounts something at path if outer, the access that it has so far, is wrong.
func (v *view) visit(ctx context.Context, path string, kind fs.FileMode, outer access, judge judge) error {
	delete(v.pending, path)
	v.entries++
	if v.entries > maxEntries {
		return errTooManyFiles
	}
	if len(v.mounts) > maxMounts {
		return errTooManyMounts
	}
	v.noteManifest(filepath.Base(path))
	if filepath.Base(path) == ".git" {
		v.gits = append(v.gits, path)
	}
	want := judge(path, kind.IsDir())
	switch {
	case kind.IsDir():
		return v.visitFolder(ctx, path, outer, want, judge)
	case kind == fs.ModeSymlink:
		v.visitLink(path, outer, want)
	case kind.IsRegular() && want.showsHost():
		if want != outer {
			v.mounts[path] = mount{access: want}
		}
	case outer.showsHost(): // denied, or a socket, pipe or device, which would lead out of the sandbox
		v.mask(path)
	}
	return nil
}

func (v *view) mask(path string) {
	if standIn := v.standIn(overlay.View{}, path); standIn != nil {
		v.replaced = append(v.replaced, path)
		v.give(path, standIn)
		return
	}
	v.mounts[path] = mount{access: masked}
	v.hidden = append(v.hidden, path)
}

func (v *view) visitFolder(ctx context.Context, path string, outer, want access, judge judge) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(path) > maxScannedPath {
		want = absent
	}
	var entries []fs.DirEntry
	if want != absent {
		var err error
		if entries, err = os.ReadDir(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil { // there is no telling what it holds
			entries, want = nil, absent
		}
	}
	switch {
	case path == "/":
		want = sparse
	case want.showsHost():
		if _, mounted := v.mounts[path]; mounted || want != outer {
			v.mounts[path] = mount{access: want}
		}
	case outer.showsHost() || want == sparse && outer != sparse:
		v.mounts[path] = mount{access: sparse}
	}
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		if path == "/" && (slices.Contains(systemFolders, below) || slices.Contains(kernelFolders, below)) {
			continue
		}
		inherited := want
		if m, ok := v.mounts[below]; ok && m.access.showsHost() { // a toolchain
			if !judge(below, entry.IsDir()).showsHost() && !want.showsHost() {
				continue
			}
			inherited = m.access
		} else if ok && m.access == link && want.showsHost() {
			delete(v.mounts, below)
		}
		if err := v.visit(ctx, below, entry.Type(), inherited, judge); err != nil {
			return err
		}
	}
	return nil
}

// visitLink needs no care for where a link leads: it is followed inside the sandbox.
func (v *view) visitLink(path string, outer, want access) {
	target, err := os.Readlink(path)
	switch {
	case err != nil:
	case outer == writable:
		name := path
		// Replacing a link that leads to a protected place replaces that place.
		if i := slices.IndexFunc(v.protected, func(place string) bool { return within(path, place) }); i >= 0 {
			name = v.protected[i]
		}
		if refusal := v.Files.Write(name); refusal.Cause == rights.Protected {
			v.links = append(v.links, protectedLink{path, target, refusal})
		}
	case outer != readOnly && want != absent:
		v.mounts[path] = mount{access: link, source: target}
	}
}

// guardLinks makes what each protected link leads to read-only, and pins the link's folder.
func (v *view) guardLinks() {
	for _, l := range v.links {
		for _, target := range resolve(l.refusal.Target) {
			if _, mounted := v.mounts[target]; !mounted && v.mounts.at(target) == writable {
				v.mounts[target] = mount{access: readOnly}
			}
		}
	}
	for _, l := range v.links {
		v.mounts.pinAbove(l.path)
	}
}
