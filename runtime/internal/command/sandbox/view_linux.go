package sandbox

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

const (
	maxEntries = 2_000_000 // files and folders walked for one command
	maxMounts  = 2000      // bubblewrap takes 9000 arguments

	// spareHome is the home where the real one's path is taken by a grant.
	spareHome = "/run/home"
)

var (
	errTooManyMounts = fmt.Errorf("confining the command would take more than %d mounts; grant and deny whole folders, as in \"src/**\", rather than single files", maxMounts)
	errTooManyFiles  = fmt.Errorf("a command's granted folders may hold at most %d files; run Cordon in a smaller folder, or narrow the grant", maxEntries)
)

// view is the file system that one command sees.
type view struct {
	Spec
	mounts mounts
	home   string
	// manifests has the name of each kind of package manifest that was seen.
	manifests sync.Map
	downloads downloads
	// spelled holds the ExtraReads as they were given, and hidden what is masked.
	spelled, hidden []string
	// replaced holds the files that show other content, and gits the entries called .git.
	replaced, gits []string
	entries        int

	// These serve a direct sandbox. pending holds the roots that no walk has reached yet.
	links     []protectedLink
	protected []string
	pending   map[string]bool
}

// newView holds what every command sees, and none of what is granted.
func newView(ctx context.Context, spec Spec) (*view, error) {
	v := &view{Spec: spec, mounts: systemMounts(), spelled: spec.ExtraReads}
	v.ExtraReads = resolve(spec.ExtraReads...)
	v.mounts["/tmp"] = mount{access: scratch}
	v.mounts["/dev/shm"] = mount{access: scratch}
	return v, v.addTools(ctx)
}

// grantedRoots returns the places at or below which lies all that is granted, the outer ones first.
func (v *view) grantedRoots(also ...string) []string {
	// The workspace is judged even if none of it is granted: it may lie in a system folder.
	roots := slices.Concat(resolve(absolute(v.Files, v.Files.Roots(rights.Read))...), v.ExtraReads, []string{v.Files.Workspace}, also)
	slices.Sort(roots)
	return slices.Compact(roots)
}

// finish adds what must fit around the granted folders.
func (v *view) finish() error {
	for _, dir := range resolve(v.Tools...) {
		v.mounts[dir] = mount{access: readOnly}
	}
	for _, dir := range resolve(v.Data...) {
		v.mounts[dir] = mount{access: writable, source: dir}
	}
	v.addSpellings(slices.Concat(v.spelled, v.Tools, v.Data))
	v.addHome()
	v.addSettings()
	v.addGitSettings()
	for path, content := range v.Given {
		v.give(path, content)
	}
	if err := v.addDownloads(); err != nil {
		return err
	}
	if len(v.mounts) > maxMounts {
		return errTooManyMounts
	}
	return nil
}

// give puts a small file at path, unless the host's own is shown in the home.
func (v *view) give(path string, content []byte) {
	if name, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = filepath.Join(v.home, name)
		if v.mounts.at(path) != scratch {
			return
		}
	}
	v.mounts[path] = mount{access: given, source: string(content)}
}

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
	readable := folder && v.Files.Covers(rights.Read, path) || !folder && v.Files.Read(path).Allowed
	switch {
	case readable && !folder && v.Files.ReadableIfKeyless(path) && !isCertificateBundle(path):
		return absent
	case readable && (folder && v.Files.Covers(rights.Write, path) || !folder && v.Files.Replace(path).Allowed):
		return writable
	case readable, withinAny(v.ExtraReads, path) && v.Files.Undenied(path).Allowed:
		return readOnly
	case folder && v.Files.List(path).Allowed:
		return sparse
	}
	return absent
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
	if v.mounts.anyWithin(cache) { // an earlier command could have left a link at its mount point
		return
	}
	if v.Cache != "" {
		v.mounts[cache] = mount{access: writable, source: v.Cache}
		v.divertPythonCaches(cache)
	}
}

// divertPythonCaches keeps them out of the workspace, where each run of the tests would be a change to ask about.
func (v *view) divertPythonCaches(cache string) {
	if !v.Files.Covers(rights.Write, ".") {
		return
	}
	v.Env = append([]string{
		"PYTHONPYCACHEPREFIX=" + cache + "/pycache", "MYPY_CACHE_DIR=" + cache + "/mypy", "RUFF_CACHE_DIR=" + cache + "/ruff",
		"TOX_ENV_DIR=" + cache, // pytest's cache goes there; its own option is an error where the cache is turned off
	}, v.Env...)
}
