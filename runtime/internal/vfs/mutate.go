package vfs

import (
	"io/fs"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/rights"
)

// Mkdir implements sys.FS. It ignores perm, which WASI programs cannot choose.
func (f *FS) Mkdir(guest string, _ fs.FileMode) sys.Errno {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolveEntry(guest)
	defer s.close()
	// Making every folder on the way to a file is no attempt on those that exist.
	if s.exists() && f.mayRead(&s).Allowed {
		return sys.EEXIST
	}
	if s.exists() {
		return f.enforce(f.mayRead(&s))
	}
	if errno := f.admitFolder(&s); errno != 0 {
		return errno
	}
	return f.fail(f.overlay.put(&s, f.overlay.newNode(fs.ModeDir|0o755)))
}

// resolveEntry resolves a path to the entry itself, even a link with a slash after it.
func (f *FS) resolveEntry(guest string) location {
	trimmed := guest
	for len(trimmed) > 0 && trimmed[len(trimmed)-1] == '/' {
		trimmed = trimmed[:len(trimmed)-1]
	}
	s := f.resolve(trimmed, false)
	s.wantsDir = trimmed != guest
	return s
}

// admitFolder enforces the right to put a folder at s.
func (f *FS) admitFolder(s *location) sys.Errno {
	if s.exists() || s.area == cordonArea {
		return f.admit(s, true)
	}
	if errno := f.enforce(f.mayChange(s, f.rights.MakeFolder)); errno != 0 {
		return errno
	}
	if s.inReadOnlyFolder {
		return sys.EACCES
	}
	return s.errno
}

// admitRemoval enforces the right to take away what is at s. A folder that the
// call made on the way to a granted file is its own to remove.
func (f *FS) admitRemoval(s *location) sys.Errno {
	if s.node != nil && s.isDir() && f.mayChange(s, f.rights.MakeFolder).Allowed {
		return 0
	}
	if errno := f.admitExisting(s, true); errno != 0 {
		return errno
	}
	if _, holdsWorkspace := below(f.absolute(s.name), f.workspace); holdsWorkspace && s.area == hostArea {
		return sys.EINVAL
	}
	return 0
}

// Unlink implements sys.FS.
func (f *FS) Unlink(guest string) sys.Errno {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolveEntry(guest)
	defer s.close()
	if errno := f.admitExisting(&s, true); errno != 0 {
		return errno
	}
	if s.isDir() {
		return sys.EISDIR
	}
	return f.remove(&s)
}

// Rmdir implements sys.FS.
func (f *FS) Rmdir(guest string) sys.Errno {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolveEntry(guest)
	defer s.close()
	if errno := f.admitRemoval(&s); errno != 0 {
		return errno
	}
	if errno := f.needEmpty(&s); errno != 0 {
		return errno
	}
	return f.remove(&s)
}

// needEmpty counts the entries that the guest cannot see too.
func (f *FS) needEmpty(s *location) sys.Errno {
	if !s.isDir() {
		return sys.ENOTDIR
	}
	entries, errno := f.entries(s)
	if len(entries) > 0 {
		return sys.ENOTEMPTY
	}
	return errno
}

// remove takes the name s away. Open handles keep the content.
func (f *FS) remove(s *location) sys.Errno {
	n := s.node
	if errno := f.fail(f.overlay.put(s, nil)); errno != 0 {
		return errno
	}
	if n != nil {
		n.stat.Nlink = 0
		f.overlay.reclaim(n)
	}
	for _, handle := range f.hostHandles(s) {
		handle.unlinked = true
	}
	return 0
}

// Utimens implements sys.FS.
func (f *FS) Utimens(guest string, atim, mtim int64) sys.Errno {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.utimens(guest, atim, mtim)
}

func (f *FS) utimens(guest string, atim, mtim int64) sys.Errno {
	s := f.resolve(guest, true)
	defer s.close()
	if errno := f.admitExisting(&s, true); errno != 0 {
		return errno
	}
	if s.info != nil && s.isDir() {
		return 0 // applying any change inside would move its times anyway
	}
	if errno := f.stage(&s, true); errno != 0 {
		return errno
	}
	s.node.setTimes(atim, mtim)
	return 0
}

// Chmod implements sys.FS. WASI has no such call, and no diff would show it.
func (f *FS) Chmod(guest string, _ fs.FileMode) sys.Errno {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolve(guest, true)
	defer s.close()
	if errno := f.admitExisting(&s, true); errno != 0 {
		return errno
	}
	return sys.ENOTSUP
}

// Link implements sys.FS by refusing.
func (f *FS) Link(_, guest string) sys.Errno { return f.Symlink("", guest) }

// Symlink implements sys.FS by refusing.
func (f *FS) Symlink(_, guest string) sys.Errno {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.enforce(f.refusal(rights.Write, guest, makesLink))
}
