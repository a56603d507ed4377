package vfs

import (
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/tetratelabs/wazero/experimental/sys"
)

// Layer holds changes that lie between the host's files and a call's own. It
// grants nothing: its names are judged as the host's are.
type Layer interface {
	// Lstat says whether the layer has name, with a nil info if it removes it.
	Lstat(name string) (info fs.FileInfo, has bool, err error)
	// Entries returns what the layer has in a folder, by base name.
	Entries(dir string) map[string]LayerEntry
	// Open opens a regular file.
	Open(name string) (*os.File, error)
	// Read is Open for reading through once, which costs less.
	Read(name string) (io.ReadCloser, error)
	Readlink(name string) (string, error)
}

// LayerEntry is a name in a Layer.
type LayerEntry struct {
	Removed bool
	Type    fs.FileMode
	Size    int64
}

func (f *FS) layered(s *location) bool { return f.layer != nil && s.area == hostArea }

// layerEntries returns what the layer has in the folder s.
func (f *FS) layerEntries(s *location) map[string]LayerEntry {
	if !f.layered(s) {
		return nil
	}
	return f.layer.Entries(s.name)
}

// withLayer lays a folder's entries in the layer over the host's.
func withLayer(dir string, layer map[string]LayerEntry, entries []sys.Dirent) []sys.Dirent {
	if len(layer) == 0 {
		return entries
	}
	entries = slices.DeleteFunc(entries, func(e sys.Dirent) bool {
		_, hidden := layer[e.Name]
		return hidden
	})
	for base, e := range layer {
		if !e.Removed {
			entries = append(entries, sys.Dirent{Name: base, Ino: madeUpInode(join(dir, base)), Type: e.Type})
		}
	}
	return entries
}

// openRegular opens the file at s, the host's or the layer's.
func (f *FS) openRegular(s *location) (*os.File, fs.FileInfo, error) {
	if !s.inLayer {
		return s.dir.OpenRegular(s.base, s.info)
	}
	file, err := f.layer.Open(s.name)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func (f *FS) readlink(s *location) (string, error) {
	if s.inLayer {
		return f.layer.Readlink(s.name)
	}
	return s.dir.Readlink(s.base)
}
