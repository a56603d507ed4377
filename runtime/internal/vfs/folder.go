package vfs

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"
)

// folder is an open folder. Like wazero's own paths relative to a descriptor,
// it goes by the name that it was opened under.
type folder struct {
	sys.DirFile
	fs     *FS
	guest  string
	stat   wasys.Stat_t
	loaded int          // the size of the listing taken by the first Readdir, or -1
	unread []sys.Dirent // what is left of it
}

func (f *FS) openFolder(s *location) *folder {
	d := &folder{fs: f, guest: s.guest, stat: s.describe(), loaded: -1}
	f.open[d] = struct{}{}
	return d
}

func (d *folder) Dev() (uint64, sys.Errno)        { return d.stat.Dev, 0 }
func (d *folder) Ino() (wasys.Inode, sys.Errno)   { return d.stat.Ino, 0 }
func (d *folder) Stat() (wasys.Stat_t, sys.Errno) { return d.stat, 0 }
func (d *folder) Sync() sys.Errno                 { return 0 }
func (d *folder) Datasync() sys.Errno             { return 0 }

func (d *folder) Utimens(atim, mtim int64) sys.Errno { return d.fs.Utimens(d.guest, atim, mtim) }

func (d *folder) Seek(offset position, whence int) (position, sys.Errno) {
	if offset != 0 || whence != io.SeekStart {
		return 0, sys.EINVAL
	}
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	d.rewind()
	return 0, 0
}

func (d *folder) rewind() {
	d.fs.listed -= max(d.loaded, 0)
	d.loaded, d.unread = -1, nil
}

func (d *folder) Readdir(n int) ([]sys.Dirent, sys.Errno) {
	f := d.fs
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, open := f.open[d]; !open {
		return nil, sys.EBADF
	}
	if d.loaded < 0 {
		s := f.resolve(d.guest, true)
		defer s.close()
		if errno := f.enforce(f.mayRead(&s)); errno != 0 || !s.isDir() {
			return nil, errno
		}
		entries, errno := f.entries(&s)
		if errno != 0 {
			return nil, errno
		}
		d.unread = slices.DeleteFunc(entries, func(e sys.Dirent) bool { return !f.mayList(&s, e.Name, e.Type) })
		d.loaded = len(entries)
		f.listed += d.loaded
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	batch := d.unread[:n:n]
	d.unread = d.unread[n:]
	return batch, 0
}

func (d *folder) Close() sys.Errno {
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	d.release()
	return 0
}

func (d *folder) release() {
	d.rewind()
	delete(d.fs.open, d)
}

// entries lists the folder s by name, with what the guest may not see.
func (f *FS) entries(s *location) ([]sys.Dirent, sys.Errno) {
	if s.area == cordonArea {
		return f.cordonEntries(), 0
	}
	var entries []sys.Dirent
	if s.info != nil && !s.inLayer {
		dir, err := s.dir.Sub(s.base, s.info)
		if err != nil {
			return nil, toErrno(err)
		}
		defer dir.Close()
		listing, err := dir.Open(".")
		if err != nil {
			return nil, toErrno(err)
		}
		defer listing.Close()
		for err == nil {
			var infos []fs.FileInfo
			if infos, err = listing.Readdir(512); err != nil && !errors.Is(err, io.EOF) {
				return nil, toErrno(err)
			}
			for _, info := range infos {
				inode := describeHost(join(s.name, info.Name()), info).Ino
				entries = append(entries, sys.Dirent{Name: info.Name(), Ino: inode, Type: info.Mode().Type()})
			}
			if f.listed+len(entries) > maxListed {
				return nil, f.failAt("listed entries", maxListed)
			}
		}
	}
	entries = f.withStaged(s, withLayer(s.name, f.layerEntries(s), entries))
	if f.listed+len(entries) > maxListed {
		return nil, f.failAt("listed entries", maxListed)
	}
	return entries, 0
}

// withStaged lays the call's changes over the host's entries of s, and sorts them.
func (f *FS) withStaged(s *location, entries []sys.Dirent) []sys.Dirent {
	if staged := f.overlay.entries[s.name]; staged != nil && s.area != skillArea {
		entries = slices.DeleteFunc(entries, func(e sys.Dirent) bool { return staged[e.Name] != nil })
		for base, e := range staged {
			if e.node != nil {
				entries = append(entries, sys.Dirent{Name: base, Ino: e.node.stat.Ino, Type: e.node.stat.Mode.Type()})
			}
		}
	}
	if s.guest == cordonFolder { // the guest cannot reach the workspace's own of these
		entries = slices.DeleteFunc(entries, func(e sys.Dirent) bool {
			return e.Name == "mnt" || e.Name == "skill" || e.Name == "tmp"
		})
	}
	slices.SortFunc(entries, func(a, b sys.Dirent) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

func (f *FS) cordonEntries() (entries []sys.Dirent) {
	for _, base := range []string{"mnt", "skill", "tmp"} {
		s := f.resolve(cordonFolder+"/"+base, true)
		if s.isDir() && f.mayRead(&s).Allowed {
			entries = append(entries, sys.Dirent{Name: base, Ino: s.describe().Ino, Type: fs.ModeDir})
		}
		s.close()
	}
	return entries
}
