package vfs

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	wasys "github.com/tetratelabs/wazero/sys"
)

// ReservedPrefix begins the names that package journal gives to files while it
// applies a change. No guest can see or make one.
const ReservedPrefix = ".cordon-apply-"

// maxLookBytes bounds the memory that remembers first looks. Past it, a file's
// first look is the one that changes it.
const maxLookBytes = 16 << 20

// Stamp tells one state of a host entry from another. Compare stamps with ==.
type Stamp struct {
	Exists bool
	Mode   fs.FileMode

	inode            uint64
	size, mtim, ctim int64
}

// StampOf stamps the result of Lstat. nil stands for a missing entry. All
// folders have one stamp, since their entries have their own.
func StampOf(info fs.FileInfo) Stamp {
	switch {
	case info == nil:
		return Stamp{}
	case info.IsDir():
		return Stamp{Exists: true, Mode: fs.ModeDir}
	}
	stat := wasys.NewStat_t(info)
	return Stamp{true, info.Mode(), stat.Ino, stat.Size, stat.Mtim, stat.Ctim}
}

// noteLook remembers the first sight of a host entry that the call could
// change, because what it writes there may rest on what it saw.
func (f *FS) noteLook(s *location) {
	o := &f.overlay
	if s.area != hostArea || s.node != nil || s.isDir() || !s.exists() && !s.missing() || o.lookBytes > maxLookBytes {
		return
	}
	if _, looked := o.looks[s.name]; looked || !f.rights.Write(s.name).Allowed {
		return
	}
	if o.looks == nil {
		o.looks = map[string]Stamp{}
	}
	o.looks[s.name] = StampOf(s.info)
	o.lookBytes += len(s.name) + 128
}

// Change is what a call left at one name. A rename is a removal and a creation.
type Change struct {
	// Path is in the form that package rights takes, and passes through no link.
	Path string
	// Before is what was there at the call's first look.
	Before Stamp
	// One of Folder, Content, Source and Link says what is to be there; if none,
	// nothing is. A Folder in place of a folder changes only its mode.
	Folder bool
	// Content can be read until the FS is closed.
	Content *io.SectionReader
	// Source is a regular host file that nobody else can change or needs afterwards.
	Source string
	// Link is the target of a symbolic link.
	Link string
	// HasPerm says that the file or folder brings Perm from the host.
	HasPerm bool
	Perm    fs.FileMode
	// ModTime is zero unless the file's time was set, or came with a rename.
	ModTime time.Time
}

// Changes returns what the call has staged, folders before their entries. It
// fails if a limit or an error may have cut a write short.
func (f *FS) Changes() ([]Change, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failure != nil {
		return nil, fmt.Errorf("nothing was changed: %w", f.failure)
	}
	var changes []Change
	for dir, entries := range f.overlay.entries {
		if strings.HasPrefix(dir, scratchRoot) {
			continue
		}
		for base, e := range entries {
			c := Change{Path: join(dir, base), Before: e.before}
			if n := e.node; n != nil {
				c.Folder = n.isDir()
				if !c.Folder {
					c.Content = f.reader(n)
				}
				c.HasPerm = n.hostMode
				if c.HasPerm {
					c.Perm = n.stat.Mode &^ fs.ModeType
				}
				if n.ownTimes && !c.Folder {
					c.ModTime = time.Unix(0, n.stat.Mtim)
				}
			}
			if !c.Folder || !c.Before.Mode.IsDir() {
				changes = append(changes, c)
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

func (f *FS) reader(n *node) *io.SectionReader {
	return io.NewSectionReader(stagedReader{f, n}, 0, n.content.size)
}

type stagedReader struct {
	fs   *FS
	node *node
}

func (r stagedReader) ReadAt(p []byte, off int64) (int, error) {
	r.fs.mu.Lock()
	defer r.fs.mu.Unlock()
	n, err := r.fs.overlay.store.readAt(&r.node.content, p, off)
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}
