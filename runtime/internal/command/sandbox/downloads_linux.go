package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/command/keeper"
)

// Go and Cargo build from the folders that they download into. A command finds
// the person's own there, under an overlay that takes all it writes.

const goManifest, cargoManifest = "go.mod", "Cargo.toml"

// A packageCache is one such folder.
type packageCache struct {
	name, path string
	// manifest is the file that says which packages program uses.
	program, manifest string
}

func (v *view) packageCaches() []packageCache {
	goPath, _, _ := strings.Cut(cmp.Or(getenv(v.Env, "GOPATH"), v.home+"/go"), ":")
	cargo := cmp.Or(getenv(v.Env, "CARGO_HOME"), v.home+"/.cargo")
	return []packageCache{
		{"go-modules", cmp.Or(getenv(v.Env, "GOMODCACHE"), goPath+"/pkg/mod"), "go", goManifest},
		{"go-sums", goPath + "/pkg/sumdb", "go", goManifest},
		{"cargo-registry", cargo + "/registry", "cargo", cargoManifest},
		{"cargo-git", cargo + "/git", "cargo", cargoManifest},
	}
}

// downloads are the overlays on one command's package caches.
type downloads struct {
	keeper *keeper.Keeper
	// mounts and writes are the command's own folders in the keeper.
	mounts, writes keeper.Folder
	overlays       []keeper.Overlay
	// claimed are the kept folders that are its upper layers, each locked.
	claimed []*os.File
}

// cacheSettings lead into cache the programs that would keep their downloads in the home, which is discarded.
func cacheSettings(cache string) []string {
	env := []string{"npm_config_cache=" + cache + "/npm", "GRADLE_USER_HOME=" + cache + "/gradle"}
	if !strings.ContainsAny(cache, " \t") { // Maven splits its options at those
		env = append(env, "MAVEN_OPTS=-Dmaven.repo.local="+cache+"/maven")
	}
	return append(env, "UV_LINK_MODE=copy") // uv can link no file from another mount
}

// addDownloads makes the package caches writable, if the command starts in a keeper.
func (v *view) addDownloads() error {
	v.Env = append(cacheSettings(v.home+"/.cache"), v.Env...)
	if v.downloads.keeper == nil {
		return nil
	}
	for _, cache := range v.packageCaches() {
		path := filepath.Clean(cache.path)
		for _, target := range resolve(path) {
			if v.mounts.at(target) == readOnly {
				path = target
			}
		}
		if !filepath.IsAbs(path) || !v.hasProgram(cache.program) || !v.mayOverlay(path) {
			continue
		}
		if !v.uses(cache) { // an overlay would add a millisecond to every command
			if v.mounts.at(path) != scratch {
				v.mounts[path] = mount{access: scratch}
			}
		} else if err := v.overlayCache(cache, path); err != nil {
			return err
		}
	}
	return nil
}

// noteManifest takes the name of each file that the command can see.
func (v *view) noteManifest(name string) {
	if name == goManifest || name == cargoManifest {
		v.manifests.Store(name, true)
	}
}

// uses reports whether the command is likely to want a cache. If not, it finds an empty one.
func (v *view) uses(cache packageCache) bool {
	_, hasManifest := v.manifests.Load(cache.manifest)
	words := strings.FieldsFunc(strings.Join(v.Argv, " "), func(r rune) bool { return !unicode.IsLetter(r) })
	return hasManifest || slices.Contains(words, cache.program)
}

func (v *view) hasProgram(name string) bool {
	return slices.ContainsFunc(filepath.SplitList(getenv(v.Env, "PATH")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, name))
		return err == nil
	})
}

// mayOverlay leaves alone a cache that a grant or a deny has something to say about.
func (v *view) mayOverlay(path string) bool {
	for other := range v.mounts {
		if other != path && within(path, other) {
			return false
		}
	}
	if withinAny(v.grantedRoots(), path) || !v.Files.Undenied(path).Allowed {
		return false
	}
	switch v.mounts.at(path) {
	case readOnly:
		return slices.Equal(resolve(path), []string{path})
	case absent, scratch:
		return true
	}
	return false
}

func (v *view) overlayCache(cache packageCache, path string) error {
	d := &v.downloads
	empty, merged := d.mounts.Join(cache.name+"-empty"), d.mounts.Join(cache.name)
	upper, work := d.writes.Join(cache.name), d.writes.Join(cache.name+"-work")
	var lower []string
	if kept := filepath.Join(v.Downloads, cache.name); v.Downloads != "" {
		// Only a command that chooses the project's packages anyway may leave some for others.
		if v.Fetches && v.Files.Write(cache.manifest).Allowed && d.claim(kept) {
			upper, work = keeper.Folder{Host: kept, Keeper: kept}, keeper.Folder{Host: kept + "-work", Keeper: kept + "-work"}
			d.keeper.Remove(work.Keeper)
		} else {
			lower = resolve(kept)
		}
	}
	if v.mounts.at(path) == readOnly {
		lower = append(lower, path)
	}
	for _, folder := range []keeper.Folder{empty, merged, upper, work} {
		if err := os.Mkdir(folder.Host, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	d.overlays = append(d.overlays, keeper.Overlay{
		Lower: append([]string{empty.Keeper}, lower...), Upper: upper.Keeper, Work: work.Keeper, Merged: merged.Keeper, IsCache: true,
	})
	v.mounts[path] = mount{access: writable, source: merged.Keeper, kept: true}
	return nil
}

// claim reports whether the command gets dir as an upper layer, which only one mount at a time can have.
func (d *downloads) claim(dir string) bool {
	if os.MkdirAll(dir, 0o700) != nil || !holdsUppers(dir) {
		return false
	}
	lock, err := lockFolder(dir, unix.LOCK_EX|unix.LOCK_NB)
	if err == nil {
		d.claimed = append(d.claimed, lock)
	}
	return err == nil
}

// releaseDownloads lets the next command keep its own. Call it once the sandbox is empty.
func (v *view) releaseDownloads() {
	d := &v.downloads
	for _, folder := range d.claimed {
		makeRemovable(folder.Name() + "-work")
		if v.Wire != nil && v.Wire.WasUsed() {
			makeRemovable(folder.Name())
		}
		folder.Close()
	}
	d.claimed = nil
}

// makeRemovable lets a person clear Cordon's cache with rm: Go makes each
// module read-only, and the kernel gives its work folders no rights at all.
func makeRemovable(cache string) {
	root, err := os.OpenRoot(cache)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode()&0o200 == 0 {
			_ = root.Chmod(name, info.Mode()|0o700)
		} else if strings.Contains(entry.Name(), "@") { // a module that was seen to before
			return fs.SkipDir
		}
		return nil
	})
}
