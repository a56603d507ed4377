package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

const (
	maxEntries = 2_000_000 // files and folders walked for one command
	maxMounts  = 2000      // bubblewrap takes 9000 arguments

	// spareHome is the home where the real one's path is taken by a grant.
	spareHome = "/run/home"
)

// kernelFolders are never taken from the host as part of a grant of "/".
var kernelFolders = []string{"/proc", "/dev", "/sys", "/run"}

// view is the file system that one command sees.
type view struct {
	Spec
	mounts mounts
	links  []protectedLink
	home   string

	protected []string
	// pending holds the roots that no walk has reached yet.
	pending map[string]bool
	entries int
}

// judge says what access a file or folder is to have: absent, sparse, readOnly or writable.
type judge func(path string, folder bool) access

func newView(ctx context.Context, spec Spec) (*view, error) {
	spelled := spec.ExtraReads
	spec.ExtraReads = resolve(spelled...)
	v := &view{Spec: spec, mounts: systemMounts(), protected: spec.Files.ProtectedPlaces(), pending: map[string]bool{}}
	v.mounts["/tmp"] = mount{access: scratch}
	if err := v.addTools(ctx); err != nil {
		return nil, err
	}
	// The workspace is judged even if none of it is granted: it may lie in a system folder.
	roots := slices.Concat(resolve(absolute(v.Files, v.Files.Roots(rights.Read))...), v.ExtraReads, []string{v.Files.Workspace})
	slices.Sort(roots)
	for _, root := range roots {
		v.pending[root] = true
	}
	for _, root := range roots {
		if v.pending[root] {
			if err := v.walk(ctx, root, v.granted); err != nil {
				return nil, err
			}
		}
	}
	for _, dir := range []string{v.Files.Workspace, v.Dir} {
		if !v.mounts.at(dir).showsHost() {
			v.mounts[dir] = mount{access: sparse}
		}
	}
	v.addSpellings(spelled)
	v.guardLinks()
	v.mounts.pin()
	v.addHome()
	if len(v.mounts) > maxMounts {
		return nil, errTooManyMounts
	}
	return v, nil
}

var errTooManyMounts = fmt.Errorf("confining the command would take more than %d mounts; grant and deny whole folders, as in \"src/**\", rather than single files", maxMounts)

// absolute turns names of package rights into host paths.
func absolute(files *rights.Rights, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = hostpath.Absolute(files.Workspace, name)
	}
	return paths
}

// granted judges by the command's rights.
func (v *view) granted(path string, folder bool) access {
	extra := withinAny(v.ExtraReads, path) && v.Files.Undenied(path).Allowed
	switch {
	case folder && v.Files.Covers(rights.Write, path), !folder && v.Files.Write(path).Allowed:
		return writable
	case extra, folder && v.Files.Covers(rights.Read, path), !folder && v.Files.Read(path).Allowed:
		return readOnly
	case folder && v.Files.List(path).Allowed:
		return sparse
	}
	return absent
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
	if v.entries++; v.entries > maxEntries {
		return fmt.Errorf("a command's granted folders may hold at most %d files; run Cordon in a smaller folder, or narrow the grant", maxEntries)
	}
	if len(v.mounts) > maxMounts {
		return errTooManyMounts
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
		v.mounts[path] = mount{access: masked}
	}
	return nil
}

func (v *view) visitFolder(ctx context.Context, path string, outer, want access, judge judge) error {
	if err := ctx.Err(); err != nil {
		return err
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

// addSpellings lets folders that are reached through links be found by those names too.
func (v *view) addSpellings(dirs []string) {
	for _, dir := range dirs {
		for _, target := range resolve(dir) {
			if now := v.mounts.at(dir); target != dir && (now == absent || now == scratch) {
				v.mounts[dir] = mount{access: link, source: target}
			}
		}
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

// addHome puts an empty home at the path of the real one, so that toolchains
// which are mounted there are found where they expect to be.
func (v *view) addHome() {
	v.home = spareHome
	for _, home := range resolve(v.Home) {
		if now := v.mounts.at(home); home != "/" && (now == absent || now == scratch) {
			v.home = home
		}
	}
	v.mounts[v.home] = mount{access: scratch}
	cache := filepath.Join(v.home, ".cache")
	for path := range v.mounts {
		if within(cache, path) { // an earlier command could have left a link at its mount point
			return
		}
	}
	if v.Cache != "" {
		v.mounts[cache] = mount{access: writable, source: v.Cache}
	}
}
