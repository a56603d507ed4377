package vfs

import (
	"hash/fnv"
	"io"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// OpenFile implements sys.FS. It ignores perm, which WASI programs cannot choose.
func (f *FS) OpenFile(guest string, flag sys.Oflag, _ fs.FileMode) (sys.File, sys.Errno) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.open) >= maxOpenFiles {
		return nil, f.failAt("open files", maxOpenFiles)
	}
	exclusive := flag&sys.O_CREAT != 0 && flag&sys.O_EXCL != 0
	s := f.resolve(guest, flag&sys.O_NOFOLLOW == 0 && !exclusive)
	defer s.close()
	s.wantsDir = s.wantsDir || flag&sys.O_DIRECTORY != 0

	writes := flag&(sys.O_RDWR|sys.O_WRONLY) != 0
	changes := writes || flag&(sys.O_TRUNC|sys.O_CREAT) != 0
	// Some programs try to open every path for writing, to find the folders.
	if changes && s.isDir() && !exclusive && f.mayRead(&s).Allowed {
		return nil, sys.EISDIR
	}
	errno := f.admit(&s, changes)
	switch {
	case errno != 0:
	case exclusive && s.exists():
		errno = sys.EEXIST
	case s.isLink():
		errno = sys.ELOOP
	case flag&sys.O_CREAT != 0 && s.wantsDir:
		errno = sys.EISDIR
	case flag&sys.O_CREAT != 0 && !s.exists():
		errno = f.fail(f.overlay.put(&s, f.overlay.newNode(0o644)))
	case s.absence() != 0:
		errno = s.absence()
	case s.isDir():
		return f.openFolder(&s), 0
	case writes || flag&sys.O_TRUNC != 0:
		errno = f.prepareWrite(&s, flag&sys.O_TRUNC != 0)
	}
	if errno != 0 {
		return nil, errno
	}
	handle := &file{fs: f, name: s.name, area: s.area, node: s.node,
		reads: flag&sys.O_WRONLY == 0, writes: writes, appends: flag&sys.O_APPEND != 0}
	handle.mayChange = func() rights.Decision { return f.mayChange(&s, f.rights.Write) }
	if s.node != nil {
		s.node.handles++
	} else {
		host, info, err := f.openRegular(&s)
		if err != nil {
			return nil, toErrno(err)
		}
		handle.host, handle.guest, s.info = host, s.guest, info
		f.reportRead(&s)
	}
	f.open[handle], f.lastProbe = struct{}{}, nil
	return handle, 0
}

// admit enforces the right to look at s, or to change it as a file, and only
// then gives away whether its folder could be reached.
func (f *FS) admit(s *location, changes bool) sys.Errno {
	if s.area == cordonArea && s.errno != 0 {
		return s.errno
	}
	var errno sys.Errno
	if changes {
		errno = f.enforce(f.mayChange(s, f.rights.Write))
	} else {
		errno = f.enforceLook(s, f.mayRead(s))
	}
	if errno != 0 {
		return errno
	}
	if changes && s.inReadOnlyFolder {
		return sys.EACCES
	}
	f.noteLook(s)
	return s.errno
}

func (f *FS) prepareWrite(s *location, truncate bool) sys.Errno {
	if s.describe().Mode&0o200 == 0 {
		return sys.EACCES // as the host would say of a read-only file
	}
	if errno := f.stage(s, !truncate); errno != 0 || !truncate {
		return errno
	}
	s.node.touch()
	return f.fail(f.overlay.resize(s.node, 0))
}

// stage moves the host file at s into the overlay, along with its open handles.
func (f *FS) stage(s *location, withContent bool) sys.Errno {
	if s.node != nil {
		return 0
	}
	n := &node{stat: s.describe(), hostMode: true, ownTimes: true}
	n.stat.Nlink = 1
	errno := sys.Errno(0)
	if withContent {
		errno = f.copyIn(s, n)
	}
	if errno == 0 {
		errno = f.fail(f.overlay.put(s, n))
	}
	if errno != 0 {
		n.stat.Nlink = 0
		f.overlay.reclaim(n)
		return errno
	}
	for _, handle := range f.hostHandles(s) {
		handle.host.Close()
		handle.host, handle.node = nil, n
		n.handles++
	}
	return 0
}

func (f *FS) copyIn(s *location, n *node) sys.Errno {
	host, info, err := f.openRegular(s)
	if err != nil {
		return toErrno(err)
	}
	defer host.Close()
	if errno := f.fail(f.overlay.resize(n, info.Size())); errno != 0 {
		return errno
	}
	f.reportRead(s) // a copy or a rename can carry the content anywhere
	buffer := make([]byte, min(info.Size(), 256<<10))
	for off := int64(0); off < info.Size(); off += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), info.Size()-off)]
		if _, err := io.ReadFull(host, buffer); err != nil {
			return sys.EIO
		}
		if errno := f.fail(f.overlay.write(n, buffer, off)); errno != 0 {
			return errno
		}
	}
	return 0
}

// hostHandles returns the open handles of the host file at s.
func (f *FS) hostHandles(s *location) (handles []*file) {
	for handle := range f.open {
		if h, ok := handle.(*file); ok && h.host != nil && !h.unlinked && h.area == s.area && h.name == s.name {
			handles = append(handles, h)
		}
	}
	return handles
}

// Stat implements sys.FS.
func (f *FS) Stat(guest string) (wasys.Stat_t, sys.Errno) { return f.stat(guest, true) }

// Lstat implements sys.FS.
func (f *FS) Lstat(guest string) (wasys.Stat_t, sys.Errno) { return f.stat(guest, false) }

func (f *FS) stat(guest string, follow bool) (wasys.Stat_t, sys.Errno) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolve(guest, follow)
	defer s.close()
	if errno := f.admitExisting(&s, false); errno != 0 {
		return wasys.Stat_t{}, errno
	}
	return s.describe(), 0
}

func (f *FS) admitExisting(s *location, changes bool) sys.Errno {
	if errno := f.admit(s, changes); errno != 0 {
		return errno
	}
	return s.absence()
}

func (s *location) describe() wasys.Stat_t {
	if s.node != nil {
		return s.node.describe()
	}
	return describeHost(s.name, s.info)
}

func describeHost(name string, info fs.FileInfo) wasys.Stat_t {
	stat := wasys.NewStat_t(info)
	if stat.Ino == 0 { // Windows gives none without opening the file
		stat.Ino = madeUpInode(name)
	}
	return stat
}

func madeUpInode(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64()>>2 | 1
}

// Readlink implements sys.FS. The target's name is given only if it is allowed,
// and an absolute one becomes a guest path.
func (f *FS) Readlink(guest string) (string, sys.Errno) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolve(guest, false)
	defer s.close()
	if errno := f.admitExisting(&s, false); errno != 0 {
		return "", errno
	}
	if !s.isLink() {
		return "", sys.EINVAL
	}
	target := f.resolve(guest, true)
	defer target.close()
	if errno := f.enforce(f.mayRead(&target)); errno != 0 {
		return "", errno
	}
	link, err := f.readlink(&s)
	link = filepath.ToSlash(link)
	if !isAbsolute(link) {
		return link, toErrno(err)
	}
	if rest, inside := below(f.workspace, link); inside {
		return path.Join("/", rest), 0
	}
	return hostpath.Guest(link), 0
}
