package overlay

import (
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/vfs"
)

const watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_DONT_FOLLOW | unix.IN_ONLYDIR

// A Watcher tells of changes in the host's folders.
type Watcher struct {
	events *os.File
	fd     int
	// enter says whether a folder that appears is to be watched too.
	enter func(path string) bool
	// changed is called for one batch at a time. If lost, there were more.
	changed func(paths []string, lost bool)
	ended   chan struct{}

	mu      sync.Mutex
	folders map[int32]string
	closed  bool
	partial bool
}

// Watch starts a watcher of no folders, which gathers changes for gatherTime. Close it afterwards.
func Watch(gatherTime time.Duration, enter func(path string) bool, changed func(paths []string, lost bool)) (*Watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	w := &Watcher{events: os.NewFile(uintptr(fd), "inotify"), fd: fd, enter: enter, changed: changed, folders: map[int32]string{}, ended: make(chan struct{})}
	raw, err := w.events.SyscallConn()
	if err != nil {
		w.events.Close()
		return nil, err
	}
	go func() {
		defer close(w.ended)
		pending := func(fd uintptr) bool {
			size, _ := unix.IoctlGetInt(int(fd), unix.TIOCINQ)
			return size > 0
		}
		for raw.Read(pending) == nil {
			time.Sleep(gatherTime)
			w.CatchUp()
		}
	}()
	return w, nil
}

// Add watches the entries of one folder.
func (w *Watcher) Add(folder string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.add(folder)
}

func (w *Watcher) add(folder string) error {
	id, err := unix.InotifyAddWatch(w.fd, folder, watchedEvents)
	if err == nil {
		w.folders[int32(id)] = folder
	}
	w.partial = w.partial || err == unix.ENOSPC
	return err
}

// IsPartial reports whether the system's limit on watches has left a folder out.
func (w *Watcher) IsPartial() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.partial
}

// AddTree watches a folder and those below it.
func (w *Watcher) AddTree(top string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.addTree(top, map[string]bool{})
}

func (w *Watcher) addTree(top string, found map[string]bool) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		found[path] = true
		if entry.IsDir() && !w.enter(path) {
			return fs.SkipDir
		} else if entry.IsDir() {
			_ = w.add(path)
		}
		return nil
	})
}

// CatchUp returns once all that has happened so far has been told.
func (w *Watcher) CatchUp() {
	w.mu.Lock()
	defer w.mu.Unlock()
	paths, lost := map[string]bool{}, false
	for buffer := make([]byte, 64<<10); !w.closed; {
		size, _ := unix.Read(w.fd, buffer)
		if size <= 0 {
			break
		}
		for rest := buffer[:size]; len(rest) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(rest[12:]))
			name := strings.TrimRight(string(rest[unix.SizeofInotifyEvent:end]), "\x00")
			rest = rest[end:]
			lost = lost || mask&unix.IN_Q_OVERFLOW != 0
			w.note(id, mask, name, paths)
		}
	}
	if len(paths) > 0 || lost {
		w.changed(slices.Collect(maps.Keys(paths)), lost)
	}
}

func (w *Watcher) note(id int32, mask uint32, name string, paths map[string]bool) {
	folder, known := w.folders[id]
	if mask&unix.IN_IGNORED != 0 {
		delete(w.folders, id)
	}
	if !known || name == "" || strings.HasPrefix(name, vfs.ReservedPrefix) {
		return
	}
	path := filepath.Join(folder, name)
	paths[path] = true
	if mask&unix.IN_ISDIR != 0 && mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 {
		w.addTree(path, paths)
	}
}

// Close waits for the batch that is being told.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.events.Close()
	<-w.ended
}
