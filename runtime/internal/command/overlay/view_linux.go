package overlay

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A View is the host's files with a draft laid over them. The zero value has no draft.
type View struct {
	// Dir mirrors the absolute paths of what the draft holds.
	Dir     string
	removed map[string]bool
}

// NewView takes the draft's folder, or "", and the paths that the draft removes.
func NewView(dir string, removed []string) View {
	v := View{Dir: dir, removed: make(map[string]bool, len(removed))}
	for _, path := range removed {
		v.removed[path] = true
	}
	return v
}

// An Entry is what a View has at one path.
type Entry struct {
	Path string
	// Info is nil if nothing is there.
	Info fs.FileInfo

	// drafted and host are what each layer shows there, or nil.
	drafted, host fs.FileInfo
	// inFolder says that the view has the folder above.
	inFolder bool
}

// IsDir reports whether a folder is there.
func (e Entry) IsDir() bool { return isDir(e.Info) }

func isDir(info fs.FileInfo) bool { return info != nil && info.IsDir() }

func lstat(path string) fs.FileInfo {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return info
}

// Find looks up a path one name at a time, and follows no link.
func (v View) Find(path string) Entry {
	e := Entry{Path: "/", host: lstat("/")}
	e.Info = e.host
	if v.Dir != "" {
		e.drafted = lstat(v.Dir)
	}
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			e = v.Child(e, name)
		}
	}
	return e
}

// Child looks up one entry of a folder.
func (v View) Child(folder Entry, name string) Entry {
	e := Entry{Path: filepath.Join(folder.Path, name), inFolder: folder.IsDir()}
	if !folder.IsDir() {
		return e
	}
	if isDir(folder.host) && !v.removed[e.Path] {
		e.host = lstat(e.Path)
	}
	if isDir(folder.drafted) {
		e.drafted = lstat(v.Dir + e.Path)
	}
	e.Info = e.host
	if e.drafted != nil {
		e.Info = e.drafted
	}
	return e
}

// Children lists a folder.
func (v View) Children(folder Entry) ([]Entry, error) {
	var names []string
	for dir, info := range map[string]fs.FileInfo{folder.Path: folder.host, v.Dir + folder.Path + "/": folder.drafted} {
		if !folder.IsDir() || !isDir(info) {
			continue
		}
		listed, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, e := range listed {
			names = append(names, e.Name())
		}
	}
	slices.Sort(names)
	var entries []Entry
	for _, name := range slices.Compact(names) {
		if e := v.Child(folder, name); e.Info != nil {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// Source returns the path at which the content of e really is.
func (v View) Source(e Entry) string {
	if e.drafted != nil {
		return v.Dir + e.Path
	}
	return e.Path
}

// Layers returns the real folders that make up a folder, the top one first.
func (v View) Layers(folder Entry) (layers []string) {
	if isDir(folder.drafted) {
		layers = append(layers, v.Dir+folder.Path)
	}
	if isDir(folder.host) {
		layers = append(layers, folder.Path)
	}
	return layers
}

// Open opens the regular file at e. It refuses a link that was swapped in on the way.
func (v View) Open(e Entry) (*os.File, error) {
	how := unix.OpenHow{Flags: unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, v.Source(e), &how)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: e.Path, Err: err}
	}
	file := os.NewFile(uintptr(fd), e.Path)
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, &fs.PathError{Op: "open", Path: e.Path, Err: fs.ErrInvalid}
	}
	return file, nil
}
