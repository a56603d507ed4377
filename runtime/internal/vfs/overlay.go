package vfs

import (
	"errors"
	"io/fs"
	"time"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"
)

// A call may stage one name for each block of its disk limit, within these bounds.
const (
	minEntries = 16
	maxEntries = 100_000
)

// Inode numbers that we make up lie far above those of real file systems.
const (
	cordonInode uint64 = 1<<62 + iota
	skillInode
	scratchInode
	firstFreeInode
)

var errDiskLimit = errors.New("disk limit")

// node is a staged file or folder.
type node struct {
	stat    wasys.Stat_t // Size is kept in content
	content content
	// hostMode and ownTimes say that the mode came from a host file, and that
	// the times were set or inherited rather than made by a write.
	hostMode, ownTimes bool
	handles            int
}

func fixedFolder(inode uint64) *node {
	return &node{stat: wasys.Stat_t{Ino: inode, Mode: fs.ModeDir | 0o755, Nlink: 1}}
}

func (n *node) isDir() bool { return n.stat.Mode.IsDir() }

func (n *node) describe() wasys.Stat_t {
	stat := n.stat
	stat.Size = n.content.size
	return stat
}

func (n *node) touch() {
	n.stat.Mtim, n.ownTimes = time.Now().UnixNano(), false
	n.stat.Ctim = n.stat.Mtim
}

func (n *node) setTimes(atim, mtim int64) {
	if atim != sys.UTIME_OMIT {
		n.stat.Atim = atim
	}
	if mtim != sys.UTIME_OMIT {
		n.stat.Mtim, n.ownTimes = mtim, true
	}
	n.stat.Ctim = time.Now().UnixNano()
}

// entry is a name that the call has changed.
type entry struct {
	node   *node // nil once removed
	before Stamp
}

// overlay holds what a call has staged, and counts it against the disk limit.
type overlay struct {
	entries map[string]map[string]*entry // by the folder's name, then the base name
	store   store

	limit, bytes int64
	names        int // entries, and more for long ones
	inodes       uint64

	looks     map[string]Stamp
	lookBytes int
}

func (o *overlay) newNode(mode fs.FileMode) *node {
	now := time.Now().UnixNano()
	o.inodes++
	return &node{stat: wasys.Stat_t{Ino: firstFreeInode + o.inodes, Mode: mode, Nlink: 1, Atim: now, Mtim: now, Ctim: now}}
}

func nameCost(name string) int { return 1 + len(name)/256 }

// put makes s hold n, or nothing if n is nil. It leaves the node that was there alone.
func (o *overlay) put(s *location, n *node) error {
	dir, base := Split(s.name)
	e := o.entries[dir][base]
	if e == nil {
		if int64(o.names+nameCost(s.name)) > min(max(o.limit/blockSize, minEntries), maxEntries) {
			return errDiskLimit
		}
		o.names += nameCost(s.name)
		before, looked := o.looks[s.name]
		if !looked {
			before = StampOf(s.info)
		}
		e = &entry{before: before}
		if o.entries == nil {
			o.entries = map[string]map[string]*entry{}
		}
		if o.entries[dir] == nil {
			o.entries[dir] = map[string]*entry{}
		}
		o.entries[dir][base] = e
	}
	// Forget a name that the call both made and removed.
	e.node = n
	if n == nil && !e.before.Exists && s.info == nil {
		o.names -= nameCost(s.name)
		delete(o.entries[dir], base)
		if len(o.entries[dir]) == 0 {
			delete(o.entries, dir)
		}
	}
	s.node, s.info = n, nil
	return nil
}

// resize counts a file at its full length, however sparse it is.
func (o *overlay) resize(n *node, size int64) error {
	growth := size - n.content.size
	if growth > 0 && growth > o.limit-o.bytes {
		return errDiskLimit
	}
	o.bytes += growth
	return o.store.resize(&n.content, size)
}

func (o *overlay) write(n *node, p []byte, off int64) error {
	if len(p) == 0 {
		return nil
	}
	end := off + int64(len(p))
	if end < 0 {
		return errDiskLimit
	}
	if err := o.resize(n, max(end, n.content.size)); err != nil {
		return err
	}
	return o.store.writeAt(&n.content, p, off)
}

// reclaim frees the content of a node that has neither a name nor a handle.
func (o *overlay) reclaim(n *node) {
	if n.stat.Nlink == 0 && n.handles == 0 {
		_ = o.resize(n, 0) // emptying does no I/O
	}
}
