package sandbox

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// maxRefusals bounds what is reported of one command, not what is set aside.
const maxRefusals = 32

// A sweep finds the protected names, such as sub/.git, that appeared while a
// command ran, and sets them aside. No mount can cover a name in every folder.
type sweep struct {
	files *rights.Rights
	roots []string
	// guarded holds the paths that a mount or a protectedLink takes care of.
	guarded map[string]bool
	// earlier identifies what was at those paths, since the user may move it.
	earlier  []fs.FileInfo
	refusals []rights.Decision
}

func newSweep(v *view) *sweep {
	s := &sweep{files: v.Files, guarded: map[string]bool{}}
	for path, m := range v.mounts {
		s.guarded[path] = true
		if m.access == writable && m.source == "" {
			s.roots = append(s.roots, path)
		}
	}
	slices.Sort(s.roots)
	for _, l := range v.links {
		s.guarded[l.path] = true
	}
	for path := range s.guarded {
		if info, err := os.Lstat(path); err == nil {
			s.earlier = append(s.earlier, info)
		}
	}
	return s
}

func (s *sweep) run() []rights.Decision {
	for _, root := range s.roots {
		if file, err := openExactly(root); err == nil {
			s.visit(unlock(file), root)
		}
	}
	return s.refusals
}

// visit closes folder. It goes by descriptors, since a command can make a path too long to open.
func (s *sweep) visit(folder *unlockedFolder, dir string) {
	defer folder.close()
	entries, _ := os.ReadDir(descriptorPath(folder.file)) // a root may be a file
	for _, entry := range entries {
		path := dir + "/" + entry.Name()
		if s.guarded[path] {
			continue
		}
		// Packages ship an AGENTS.md, and only the workspace's own is read.
		if refusal := s.files.Write(path); refusal.Cause == rights.Protected && !rights.NeedsPerson(path) {
			s.refuse(folder, path, refusal)
		} else if entry.IsDir() {
			if inner, err := os.OpenFile(folder.at(entry.Name()), unix.O_PATH|unix.O_NOFOLLOW|unix.O_DIRECTORY, 0); err == nil {
				s.visit(unlock(inner), path)
			}
		}
	}
}

func (s *sweep) refuse(folder *unlockedFolder, path string, refusal rights.Decision) {
	name := filepath.Base(path)
	info, err := os.Lstat(folder.at(name))
	if err != nil || isVacantPlaceholder(folder.at(name), info) ||
		slices.ContainsFunc(s.earlier, func(old fs.FileInfo) bool { return os.SameFile(old, info) }) {
		return
	}
	refusal.Target, refusal.Rule = hostpath.Name(s.files.Workspace, path), ""
	if aside, err := folder.setAside(name); err != nil {
		refusal.Cause += rights.Cause(fmt.Sprintf(", and it could not be renamed (%v); remove it unless you made it", err))
	} else {
		refusal.Cause += rights.Cause(", so it was renamed " + aside + "; if you made it, rename it back")
	}
	if len(s.refusals) < maxRefusals {
		s.refusals = append(s.refusals, refusal)
	}
}

// setAside renames an entry, and returns the new name. It removes nothing, since
// there is no telling a command's work from the user's.
func (f *unlockedFolder) setAside(name string) (string, error) {
	fd, aside := int(f.file.Fd()), name+".refused-"+rand.Text()[:8]
	return aside, unix.Renameat(fd, name, fd, aside)
}

// at returns a short path to an entry.
func (f *unlockedFolder) at(name string) string { return descriptorPath(f.file) + "/" + name }

// An unlockedFolder gives its owner full access for as long as it is open.
type unlockedFolder struct {
	file *os.File
	mode fs.FileMode
}

func unlock(file *os.File) *unlockedFolder {
	f := &unlockedFolder{file: file, mode: 0o700}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		f.mode = info.Mode()
	}
	f.chmod(f.mode | 0o700)
	return f
}

func (f *unlockedFolder) chmod(mode fs.FileMode) {
	if f.mode&0o700 != 0o700 {
		_ = os.Chmod(descriptorPath(f.file), mode) // fails on a folder that no command could have locked
	}
}

func (f *unlockedFolder) close() {
	f.chmod(f.mode)
	f.file.Close()
}
