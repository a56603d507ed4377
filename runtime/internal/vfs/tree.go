package vfs

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/nofollow"
)

// Tree is an open folder for the host's own walks. It shows what the guest would
// see, but finds each entry from the open folder rather than from the top.
type Tree struct {
	fs      *FS
	at      location
	cursor  *nofollow.Cursor // nil if the folder is not the host's
	holders atomic.Int32
}

// Entry is an entry of a Tree that the guest may see. Only the Tree makes one.
type Entry struct {
	name string
	kind fs.FileMode
	node *node
	// inLayer says that the layer has the entry, at that size.
	inLayer bool
	size    int64
}

// Name returns the entry's base name.
func (e Entry) Name() string { return e.name }

// Type is zero, fs.ModeDir or fs.ModeSymlink.
func (e Entry) Type() fs.FileMode { return e.kind }

// ErrFile is what OpenTree says of a file.
var ErrFile = errors.New("not a folder")

// OpenTree opens the folder at a guest path. It fails with ErrFile for a
// file that may be read, and with a *call.DeniedError, already reported, for
// anything that may not.
func (f *FS) OpenTree(guest string) (*Tree, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolve(guest, true)
	defer s.close()
	if d := f.mayRead(&s); !d.Allowed {
		return nil, f.deny(d)
	}
	if errno := s.absence(); errno != 0 {
		return nil, errno
	}
	if !s.isDir() {
		return nil, ErrFile
	}
	t := &Tree{fs: f, at: location{area: s.area, guest: s.guest, asked: s.asked, name: s.name}}
	if s.info == nil || s.inLayer {
		return t, nil
	}
	dir, err := s.dir.Sub(s.base, s.info)
	if err == nil {
		defer dir.Close()
		t.cursor, err = dir.Cursor()
	}
	if err != nil {
		return nil, toErrno(err)
	}
	return t, nil
}

// Readable reports whether the guest path is a file that may be read, without
// reporting a denial if it is not.
func (f *FS) Readable(guest string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.resolve(guest, true)
	defer s.close()
	return s.exists() && !s.isDir() && f.mayRead(&s).Allowed
}

// OpenReader opens the file at a guest path as the guest would, to read it through.
func (f *FS) OpenReader(guest string) (io.ReadCloser, error) {
	handle, errno := f.OpenFile(guest, sys.O_RDONLY, 0)
	if errno != 0 {
		return nil, errno
	}
	return handleReader{handle}, nil
}

type handleReader struct{ handle sys.File }

func (r handleReader) Read(p []byte) (int, error) {
	n, errno := r.handle.Read(p)
	if errno != 0 {
		return n, errno
	} else if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (r handleReader) Close() error {
	r.handle.Close()
	return nil
}

// List returns the entries that the guest may see, sorted by name. Call it once.
func (t *Tree) List() ([]Entry, error) {
	var all []sys.Dirent
	if t.cursor != nil {
		listing, err := t.cursor.List()
		if err != nil {
			return nil, toErrno(err)
		}
		all = make([]sys.Dirent, len(listing))
		for i, e := range listing {
			all[i] = sys.Dirent{Name: e.Name(), Type: e.Type()}
		}
	}
	f := t.fs
	f.mu.Lock()
	defer f.mu.Unlock()
	layer := f.layerEntries(&t.at)
	all = f.withStaged(&t.at, withLayer(t.at.name, layer, all))
	staged := f.overlay.entries[t.at.name]
	entries := slices.Grow([]Entry(nil), len(all))
	isWhole := f.mayReadWhole(&t.at)
	for _, e := range all {
		if (!isWhole || f.standsOut(e)) && !f.mayList(&t.at, e.Name, e.Type) {
			continue
		}
		above, inLayer := layer[e.Name]
		entry := Entry{name: e.Name, kind: e.Type, inLayer: inLayer, size: above.Size}
		if change := staged[e.Name]; change != nil && t.at.area != skillArea {
			entry.node = change.node
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Sub opens an entry that is a folder.
func (t *Tree) Sub(e Entry) (sub *Tree, err error) {
	sub = &Tree{fs: t.fs, at: t.fs.entryLocation(&t.at, e.name)}
	if len(sub.at.guest) > maxPathBytes {
		return nil, sys.ENAMETOOLONG
	}
	if isAbsolute(sub.at.name) { // it could be the workspace under another name
		return t.fs.OpenTree(sub.at.guest)
	}
	if e.node == nil && t.cursor != nil {
		if sub.cursor, err = t.cursor.Sub(e.name); err != nil && !e.inLayer {
			return nil, toErrno(err)
		}
	}
	return sub, nil
}

// Size returns the size of an entry that is a file, or 0 if it has gone.
func (t *Tree) Size(e Entry) int64 {
	if e.node != nil {
		t.fs.mu.Lock()
		defer t.fs.mu.Unlock()
		return e.node.content.size
	}
	if e.inLayer {
		return e.size
	}
	size, _ := t.cursor.Size(e.name)
	return size
}

// Open opens an entry that is a file, and reports it as read.
func (t *Tree) Open(e Entry) (io.ReadCloser, error) {
	if e.node != nil {
		t.fs.mu.Lock()
		defer t.fs.mu.Unlock()
		return io.NopCloser(t.fs.reader(e.node)), nil
	}
	s := t.fs.entryLocation(&t.at, e.name)
	var file io.ReadCloser
	var err error
	if e.inLayer {
		file, err = t.fs.layer.Read(s.name)
	} else {
		file, err = t.cursor.Open(e.name)
	}
	if err != nil {
		return nil, toErrno(err)
	}
	t.fs.reportRead(&s)
	return file, nil
}

// Hold keeps t open until one more Close, for handing it to another goroutine.
func (t *Tree) Hold() { t.holders.Add(1) }

// Close lets go of the folder.
func (t *Tree) Close() {
	if t.holders.Add(-1) < 0 && t.cursor != nil {
		t.cursor.Close()
	}
}
