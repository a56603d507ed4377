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
		s.visit(root)
	}
	return s.refusals
}

func (s *sweep) visit(dir string) {
	if unix.Access(dir, unix.R_OK|unix.X_OK) != nil { // the command may have locked it
		if folder, err := openUnlocked(dir); err == nil {
			defer folder.close()
		}
	}
	entries, _ := os.ReadDir(dir) // a root may be a file
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if s.guarded[path] {
			continue
		}
		// Packages ship an AGENTS.md, and only the workspace's own is read.
		if refusal := s.files.Write(path); refusal.Cause == rights.Protected && !rights.NeedsPerson(path) {
			s.refuse(path, refusal)
		} else if entry.IsDir() {
			s.visit(path)
		}
	}
}

func (s *sweep) refuse(path string, refusal rights.Decision) {
	info, err := os.Lstat(path)
	if err != nil || isVacantPlaceholder(path, info) ||
		slices.ContainsFunc(s.earlier, func(old fs.FileInfo) bool { return os.SameFile(old, info) }) {
		return
	}
	refusal.Target, refusal.Rule = hostpath.Name(s.files.Workspace, path), ""
	if aside, err := setAside(path); err != nil {
		refusal.Cause += rights.Cause(fmt.Sprintf(", and it could not be renamed (%v); remove it unless you made it", err))
	} else {
		refusal.Cause += rights.Cause(", so it was renamed " + aside + "; if you made it, rename it back")
	}
	if len(s.refusals) < maxRefusals {
		s.refusals = append(s.refusals, refusal)
	}
}

// setAside renames path within its folder, and returns the new name. It removes
// nothing, since there is no telling a command's work from the user's.
func setAside(path string) (string, error) {
	folder, err := openUnlocked(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	defer folder.close()
	fd, name := int(folder.file.Fd()), filepath.Base(path)
	aside := name + ".refused-" + rand.Text()[:8]
	return aside, unix.Renameat(fd, name, fd, aside)
}

// An unlockedFolder gives its owner full access for as long as it is open.
type unlockedFolder struct {
	file *os.File
	mode fs.FileMode
}

func openUnlocked(dir string) (*unlockedFolder, error) {
	file, err := openExactly(dir)
	if err != nil {
		return nil, err
	}
	f := &unlockedFolder{file: file, mode: 0o700}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		f.mode = info.Mode()
	}
	f.chmod(f.mode | 0o700)
	return f, nil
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
