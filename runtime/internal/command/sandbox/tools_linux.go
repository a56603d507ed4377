package sandbox

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"cordon/runtime/rights"
)

// systemFolders are readable by every command.
var systemFolders = rights.SystemFolders()

// besideBin are the parts of an installation that lie beside its bin folder. The
// rest stays hidden, since a bin folder on PATH may be that of any project.
var besideBin = []string{"lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"}

// toolchainMarks tell a folder that is all one toolchain: Go, a JDK or conda.
var toolchainMarks = []string{"pkg/tool", "lib/modules", "conda-meta"}

func systemMounts() mounts {
	all := mounts{}
	for _, dir := range systemFolders {
		if target, err := os.Readlink(dir); err == nil {
			all[dir] = mount{access: link, source: target}
		} else if slices.Equal(resolve(dir), []string{dir}) {
			all[dir] = mount{access: readOnly}
		}
	}
	return all
}

func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// addTools shows the user's toolchains. They and the system's folders are too
// large to walk for each command, so of the denies only those that name a place
// hold in them.
func (v *view) addTools(ctx context.Context) error {
	tools := v.toolPaths()
	slices.Sort(tools)
	private := resolve(v.Home, v.Home+"/.local", v.Home+"/.local/share", v.Home+"/.config", "/tmp")
	var aliases []string
	for _, path := range slices.Compact(tools) {
		for _, target := range resolve(path) {
			if v.usable(path, target, private) {
				if !v.mounts.at(target).showsHost() {
					v.mounts[target] = mount{access: readOnly}
				}
				aliases = append(aliases, path)
			}
		}
	}
	v.addAliases(aliases)
	maps.Copy(v.mounts, privateInEtc())
	undenied := func(path string, _ bool) access {
		if v.Files.Undenied(path).Allowed {
			return readOnly
		}
		return absent
	}
	for _, place := range resolve(v.Files.DeniedPlaces()...) {
		if v.mounts.at(place).showsHost() && !within(v.Files.Workspace, place) {
			if err := v.walk(ctx, place, undenied); err != nil {
				return err
			}
		}
	}
	return nil
}

// usable reports whether the tool at path, which is really at target, may be shown.
func (v *view) usable(path, target string, private []string) bool {
	holds := func(dir string) bool { return within(target, dir) }
	return v.Files.Undenied(target).Allowed && !holds(v.Files.Workspace) &&
		!slices.ContainsFunc(private, holds) && !v.mayBePlanted(path, target)
}

// maxLinks is the kernel's limit for one path.
const maxLinks = 40

// mayBePlanted reports whether a command could have chosen what path leads to: it
// ends at target in the workspace, or passes a link that lies where a command can write.
func (v *view) mayBePlanted(path, target string) bool {
	if path == target || within(v.Files.Workspace, target) {
		return within(v.Files.Workspace, target)
	}
	dir, names := "/", strings.Split(path, "/")
	for links := 0; len(names) > 0; {
		next := filepath.Join(dir, names[0])
		names = names[1:]
		to, err := os.Readlink(next)
		if err != nil {
			dir = next
			continue
		}
		if links++; links > maxLinks || within(v.Files.Workspace, dir) || v.Files.Covers(rights.Write, dir) {
			return true
		}
		if filepath.IsAbs(to) {
			dir = "/"
		}
		names = append(strings.Split(to, "/"), names...)
	}
	return false
}

// addAliases makes the links through which tools are reached.
func (v *view) addAliases(paths []string) {
	for _, path := range paths {
		for dir := path; dir != "/"; dir = filepath.Dir(dir) {
			target, err := os.Readlink(dir)
			if err != nil {
				continue
			}
			for _, parent := range resolve(filepath.Dir(dir)) {
				if !v.mounts.at(parent).showsHost() {
					if final := resolve(dir); final != nil {
						target = final[0]
					}
					v.mounts[filepath.Join(parent, filepath.Base(dir))] = mount{access: link, source: target}
				}
			}
		}
	}
}

// toolPaths returns the files and folders of toolchains, which need not exist.
func (v *view) toolPaths() []string {
	setting := func(name, inHome string) string {
		return cmp.Or(getenv(v.Env, name), filepath.Join(cmp.Or(v.Home, spareHome), inHome))
	}
	goPath, _, _ := strings.Cut(setting("GOPATH", "go"), ":")
	cargo := setting("CARGO_HOME", ".cargo")
	paths := []string{
		getenv(v.Env, "GOROOT"), cmp.Or(getenv(v.Env, "GOMODCACHE"), goPath+"/pkg/mod"), getenv(v.Env, "JAVA_HOME"),
		setting("RUSTUP_HOME", ".rustup"), cargo + "/registry", cargo + "/git", setting("", ".local/share/uv/python"),
	}
	if v.Network {
		paths = append(paths, "/etc/resolv.conf") // often a link into /run
	}
	for _, dir := range filepath.SplitList(getenv(v.Env, "PATH")) {
		paths = append(paths, v.installation(dir)...)
		paths = append(paths, v.linkedFrom(dir, 1)...)
	}
	if v.Program != "" && v.Files.Undenied(v.Program).Allowed {
		paths = append(paths, v.linkedTo(v.Program, 1)...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
	for i, path := range paths {
		paths[i] = filepath.Clean(path)
	}
	return paths
}

// linkedFrom returns the installations that the links in a folder of programs lead
// into, as those of `uv tool` and pipx do. The system's own links are too many.
func (v *view) linkedFrom(dir string, depth int) (paths []string) {
	real := resolve(dir)
	if real == nil || withinAny(systemFolders, real[0]) && !within("/usr/local", real[0]) || !v.usable(dir, real[0], nil) ||
		v.Files.Covers(rights.Write, real[0]) || len(resolve(real[0]+"/../conda-meta")) > 0 {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			paths = append(paths, v.linkedTo(filepath.Join(real[0], entry.Name()), depth)...)
		}
	}
	return paths
}

// linkedTo returns the program that link leads to, with its installation. That of
// a virtual environment has a link to its Python in turn.
func (v *view) linkedTo(link string, depth int) []string {
	real := resolve(link)
	if real == nil || filepath.Dir(real[0]) == filepath.Dir(link) || withinAny(systemFolders, real[0]) {
		return nil
	}
	if info, err := os.Stat(real[0]); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 || v.mayBePlanted(link, real[0]) {
		return nil
	}
	paths, dir := real, filepath.Dir(real[0])
	if next, err := os.Readlink(link); err == nil && filepath.IsAbs(next) {
		paths = append(paths, next) // it may pass through further links
	}
	if filepath.Base(dir) == "bin" {
		paths = append(paths, v.installation(dir)...)
		if depth > 0 {
			paths = append(paths, v.linkedTo(dir+"/python", depth-1)...)
		}
	}
	return paths
}

// installation returns a folder of programs with what those programs need.
func (v *view) installation(dir string) []string {
	paths := []string{dir}
	parent := filepath.Dir(filepath.Clean(dir))
	has := func(name string) bool { return resolve(filepath.Join(parent, name)) != nil }
	if parent == "/" || parent == filepath.Clean(v.Home) {
		return paths
	}
	switch filepath.Base(dir) {
	case "shims": // of a version manager such as pyenv, rbenv, asdf or mise
		paths = append(paths, parent)
	case "bin", "sbin":
		if slices.ContainsFunc(toolchainMarks, has) {
			return append(paths, parent)
		}
		if has("Cellar") { // Homebrew
			paths = append(paths, parent+"/Cellar", parent+"/opt")
		}
		for _, name := range besideBin {
			paths = append(paths, filepath.Join(parent, name))
		}
	}
	return paths
}

// etc remembers the masks of /etc for a while, since finding them costs more than a small command does.
var etc struct {
	sync.Mutex
	masks mounts
	found time.Time
}

func privateInEtc() mounts {
	etc.Lock()
	defer etc.Unlock()
	gone := func(path string) bool { return resolve(path) == nil }
	if time.Since(etc.found) > 10*time.Second || slices.ContainsFunc(slices.Collect(maps.Keys(etc.masks)), gone) {
		etc.masks, etc.found = maskPrivate("/etc"), time.Now()
	}
	return etc.masks
}

// Prepare does ahead what the first sandbox would wait for.
func Prepare() { privateInEtc() }

// isShut reports whether the file's own mode keeps this user from any use of it.
func isShut(path string) bool {
	return !slices.ContainsFunc([]uint32{unix.R_OK, unix.W_OK, unix.X_OK}, func(use uint32) bool { return unix.Access(path, use) != unix.EACCES })
}

// maskPrivate hides what not everyone may read, such as /etc/shadow from root.
func maskPrivate(root string) mounts {
	masks := mounts{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return nil // what Cordon cannot read, the command cannot either
		}
		info, err := entry.Info()
		switch {
		case err != nil:
		case info.Mode()&0o007 == 0 && isShut(path): // each mask costs every command a mount
		case info.IsDir() && info.Mode()&0o005 != 0o005:
			masks[path] = mount{access: sparse}
			return fs.SkipDir
		case !info.IsDir() && (info.Mode()&0o004 == 0 || !info.Mode().IsRegular()):
			masks[path] = mount{access: masked}
		}
		return nil
	})
	return masks
}
