package vfs

import (
	"os"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/rights"
)

// Rename implements sys.FS. It needs the right to write every name that moves,
// at both ends. What moves is staged, and so counts against the disk limit.
func (f *FS) Rename(oldPath, newPath string) sys.Errno {
	f.mu.Lock()
	defer f.mu.Unlock()
	from, to := f.resolveEntry(oldPath), f.resolveEntry(newPath)
	defer from.close()
	defer to.close()
	if errno := f.admitMove(&from, &to); errno != 0 {
		return errno
	}
	// Two hard links, or two spellings of one name where the host folds them.
	if from.name == to.name || from.info != nil && to.info != nil && os.SameFile(from.info, to.info) {
		return 0
	}
	if errno := f.checkTarget(&from, &to); errno != 0 {
		return errno
	}
	inner, errno := f.admitTree(&from, &to)
	if errno != 0 {
		return errno
	}
	return f.move(from.guest, to.guest, inner)
}

func (f *FS) admitMove(from, to *location) sys.Errno {
	if errno := f.admitRemoval(from); errno != 0 {
		return errno
	}
	if from.isLink() { // a link means something else in another place
		return f.enforce(f.refusal(rights.Write, from.name, makesLink))
	}
	if from.isDir() {
		return f.admitFolder(to)
	}
	return f.admit(to, true)
}

func (f *FS) checkTarget(from, to *location) sys.Errno {
	switch {
	case strings.HasPrefix(to.name, from.name+"/"):
		return sys.EINVAL
	case strings.HasPrefix(from.name, to.name+"/"):
		return sys.ENOTEMPTY
	case from.isDir() && to.exists():
		return f.needEmpty(to)
	case !from.isDir() && to.wantsDir:
		return sys.ENOTDIR
	case to.isDir():
		return sys.EISDIR
	}
	return 0
}

// admitTree enforces the rights to move all that is below from, seen by the
// guest or not. It returns the paths below it, folders before their entries.
func (f *FS) admitTree(from, to *location) (inner []string, errno sys.Errno) {
	inner = []string{""}
	for i := 0; i < len(inner); i++ {
		source := f.resolveEntry(from.guest + inner[i])
		if i > 0 {
			target := location{area: to.area, guest: to.guest + inner[i], asked: to.asked + inner[i], name: to.name + inner[i]}
			if len(target.guest) > maxPathBytes {
				target.errno = sys.ENAMETOOLONG
			}
			errno = target.errno
			if errno == 0 {
				errno = f.admitInner(&source, &target)
			}
		}
		var entries []sys.Dirent
		if errno == 0 && source.isDir() {
			entries, errno = f.entries(&source)
		}
		source.close()
		if errno != 0 {
			return nil, errno
		}
		for _, entry := range entries {
			inner = append(inner, inner[i]+"/"+entry.Name)
		}
		if len(inner) > maxEntries {
			return nil, f.fail(errDiskLimit)
		}
	}
	return inner, 0
}

func (f *FS) admitInner(source, target *location) sys.Errno {
	if errno := f.admitRemoval(source); errno != 0 {
		return errno
	}
	if source.isLink() {
		return f.enforce(f.refusal(rights.Write, source.name, makesLink))
	}
	if source.isDir() {
		return f.enforce(f.mayChange(target, f.rights.MakeFolder))
	}
	return f.enforce(f.mayChange(target, f.rights.Write))
}

// move carries out a rename that is allowed. If it stops halfway, the call is spoilt.
func (f *FS) move(from, to string, inner []string) (errno sys.Errno) {
	for i, rest := range inner {
		errno = f.carry(from+rest, to+rest)
		if errno != 0 && i == 0 {
			return errno
		} else if errno != 0 {
			return f.fail(errno)
		}
	}
	for _, rest := range slices.Backward(inner) {
		source := f.resolveEntry(from + rest)
		source.close()
		if errno := f.fail(f.overlay.put(&source, nil)); errno != 0 {
			return errno
		}
	}
	return 0
}

// carry gives one file or folder its new name, and leaves the old name too.
func (f *FS) carry(from, to string) sys.Errno {
	source, target := f.resolveEntry(from), f.resolveEntry(to)
	defer source.close()
	defer target.close()
	// Asked again because the host may have changed since admitTree.
	if errno := f.admitMove(&source, &target); errno != 0 {
		return errno
	}
	n := source.node
	if n == nil && source.isDir() {
		n = &node{stat: source.describe(), hostMode: true}
	} else if errno := f.stage(&source, true); errno != 0 {
		return errno
	} else {
		n = source.node
	}
	if target.exists() {
		if errno := f.remove(&target); errno != 0 {
			return errno
		}
	}
	return f.fail(f.overlay.put(&target, n))
}
