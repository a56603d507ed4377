package draft

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
)

var _ vfs.Layer = (*Draft)(nil)

// Lstat implements vfs.Layer.
func (d *Draft) Lstat(name string) (info fs.FileInfo, drafted bool, err error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	e := d.get(name)
	if e == nil || e.Kind == removed {
		return nil, e != nil, nil
	}
	info, err = os.Lstat(d.contentPath(name))
	return info, true, err
}

// Entries implements vfs.Layer.
func (d *Draft) Entries(dir string) map[string]vfs.LayerEntry {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if len(d.folders[dir]) == 0 {
		return nil
	}
	entries := make(map[string]vfs.LayerEntry, len(d.folders[dir]))
	for base, e := range d.folders[dir] {
		entries[base] = vfs.LayerEntry{Removed: e.Kind == removed, Type: e.Kind.fileType(), Size: e.Size}
	}
	return entries
}

func (k kind) fileType() fs.FileMode {
	switch k {
	case folder:
		return fs.ModeDir
	case link:
		return fs.ModeSymlink
	}
	return 0
}

// Open implements vfs.Layer.
func (d *Draft) Open(name string) (*os.File, error) { return openFile(d, name, os.Open) }

// Read implements vfs.Layer.
func (d *Draft) Read(name string) (io.ReadCloser, error) { return openFile(d, name, nofollow.Read) }

// openFile holds the lock, under which the way to a file holds no link.
func openFile[File any](d *Draft, name string, open func(path string) (File, error)) (none File, err error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if e := d.get(name); e == nil || e.Kind != file {
		return none, fs.ErrNotExist
	}
	return open(d.contentPath(name))
}

// Readlink implements vfs.Layer.
func (d *Draft) Readlink(name string) (string, error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if e := d.get(name); e == nil || e.Kind != link {
		return "", fs.ErrNotExist
	}
	return os.Readlink(d.contentPath(name))
}

// Tree returns the folder that mirrors the host, or "" if there is none yet, and
// the topmost absolute paths that are removed.
func (d *Draft) Tree() (dir string, gone []string) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.dir == "" {
		return "", nil
	}
	for name, entries := range d.folders {
		if above := d.get(name); above != nil && above.Kind != folder {
			continue
		}
		for _, e := range entries {
			if e.Kind == removed {
				gone = append(gone, d.absolute(e.name()))
			}
		}
	}
	slices.Sort(gone)
	return filepath.Join(d.dir, treeFolder), gone
}
