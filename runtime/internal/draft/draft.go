// Package draft collects the changes of many calls, for later calls to see and
// for the journal to apply as one.
//
// The content is a real tree that mirrors the host's absolute paths, so that it
// can be a layer of a command's overlay. A log says which of its names are
// changes, what each replaces, and what is removed.
package draft

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
)

var (
	// ErrNone means that no draft is kept.
	ErrNone = errors.New("there is no draft for this workspace")
	// ErrBusy means that the only drafts are held by other processes.
	ErrBusy = errors.New("the draft is open in another Cordon; type ~draft there, or leave that one first")
)

// A Draft belongs to one process until Close. It is safe for concurrent use.
type Draft struct {
	stateDir, workspace string
	// Changed, if set, is told the absolute paths at which the view has changed.
	Changed func(paths []string)

	// owner is nil unless calls are being collected.
	owner atomic.Pointer[string]

	// changing is held by whatever may change the draft, and mu too while it does.
	changing sync.Mutex
	mu       sync.RWMutex
	dir      string // "" until something has to be stored
	lock     *flock.Flock
	contents
}

// New returns an empty draft. It touches no file.
func New(stateDir, workspace string) *Draft { return &Draft{stateDir: stateDir, workspace: workspace} }

// Collect has calls join the draft until stop, even while it is empty. The draft
// is then kept under the name owner.
func (d *Draft) Collect(owner string) (stop func()) {
	earlier := d.owner.Swap(&owner)
	return func() { d.owner.Store(earlier) }
}

// Takes reports whether a call's changes are to join the draft.
func (d *Draft) Takes() bool { return d.owner.Load() != nil || !d.Empty() }

// Empty reports whether the draft holds no change.
func (d *Draft) Empty() bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return len(d.folders) == 0
}

// Owner is the name under which the draft is kept.
func (d *Draft) Owner() string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.keptFor
}

func (d *Draft) drafts() string { return filepath.Join(d.stateDir, "drafts") }

// hold locks the draft in dir, or returns nil. The lock lies beside the folder,
// so that it can be taken before that is made.
func hold(dir string) (*flock.Flock, error) {
	lock := flock.New(dir+".lock", flock.SetPermissions(0o600))
	if held, err := lock.TryLock(); !held {
		return nil, err
	}
	return lock, nil
}

// create gives the draft its folder. The caller holds changing.
func (d *Draft) create() error {
	if d.dir != "" {
		return nil
	}
	if !filepath.IsAbs(d.stateDir) {
		return errors.New("a draft needs the absolute path of a state folder")
	}
	if err := os.MkdirAll(d.drafts(), 0o700); err != nil {
		return err
	}
	dir := filepath.Join(d.drafts(), journal.Key(d.workspace)+"."+rand.Text()[:8])
	lock, err := hold(dir)
	if lock == nil {
		return errors.Join(err, ErrBusy)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dir, d.lock = dir, lock
	for _, part := range []string{treeFolder, baseFolder, incomingFolder} {
		if err := os.MkdirAll(filepath.Join(dir, part), 0o700); err != nil {
			return err
		}
	}
	return d.sweep()
}

// stored returns the folders of the workspace's drafts, the last changed first.
func (d *Draft) stored() (dirs []string) {
	times := map[string]time.Time{}
	entries, _ := os.ReadDir(d.drafts())
	for _, e := range entries {
		dir := filepath.Join(d.drafts(), e.Name())
		if !e.IsDir() || !strings.HasPrefix(e.Name(), journal.Key(d.workspace)+".") || dir == d.dir {
			continue
		}
		info, err := os.Stat(filepath.Join(dir, logFile))
		if err == nil {
			dirs, times[dir] = append(dirs, dir), info.ModTime()
		} else if errors.Is(err, fs.ErrNotExist) {
			removeIfUnused(dir)
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return times[b].Compare(times[a]) })
	return dirs
}

// removeIfUnused clears away the empty draft of a process that was killed.
func removeIfUnused(dir string) {
	if lock, _ := hold(dir); lock != nil {
		_ = release(dir, lock)
	}
}

// release lets go of a draft's folder, and removes it if it has no log.
func release(dir string, lock *flock.Flock) error {
	if _, err := os.Stat(filepath.Join(dir, logFile)); !errors.Is(err, fs.ErrNotExist) {
		return lock.Close()
	}
	return errors.Join(removeTree(dir), lock.Close(), removeTree(lock.Path()))
}

func removeTree(path string) error {
	parent, err := nofollow.Open(filepath.Dir(path))
	if nofollow.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer parent.Close()
	return parent.RemoveTree(filepath.Base(path))
}

// Kept counts the workspace's other drafts that no process holds.
func (d *Draft) Kept() (n int) {
	d.changing.Lock()
	defer d.changing.Unlock()
	for _, dir := range d.stored() {
		if lock, _ := hold(dir); lock != nil {
			lock.Close()
			n++
		}
	}
	return n
}

// Resume takes up the newest draft that was kept under the name owner, or under
// any if that is "". It does nothing if d holds changes already.
func (d *Draft) Resume(owner string) error {
	d.changing.Lock()
	defer d.changing.Unlock()
	if !d.Empty() {
		return nil
	}
	absent := ErrNone
	for _, dir := range d.stored() {
		lock, err := hold(dir)
		if err != nil {
			return err
		} else if lock == nil {
			absent = ErrBusy
			continue
		}
		kept, err := readLog(dir)
		if err == nil && len(kept.folders) > 0 && (owner == "" || kept.keptFor == owner) {
			return d.adopt(dir, lock, kept)
		}
		if lock.Close(); err != nil {
			return err
		}
	}
	return absent
}

// adopt also finishes what a kill cut short.
func (d *Draft) adopt(dir string, lock *flock.Flock, kept contents) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dir != "" {
		_ = release(d.dir, d.lock) // it is empty
	}
	d.dir, d.lock, d.contents = dir, lock, kept
	if err := errors.Join(d.place(d.lastJoin), d.rewriteLog(), d.sweep()); err != nil {
		return fmt.Errorf("the draft in %s cannot be opened: %w", dir, err)
	}
	return nil
}

// Close keeps a draft that holds changes, for Resume.
func (d *Draft) Close() error {
	d.changing.Lock()
	defer d.changing.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dir == "" {
		return nil
	}
	dir := d.dir
	d.dir, d.contents = "", contents{}
	return release(dir, d.lock)
}

func (d *Draft) announce(entries []*entry) {
	if d.Changed == nil || len(entries) == 0 {
		return
	}
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = d.absolute(e.name())
	}
	d.Changed(paths)
}

// parentOf returns the folder that holds name, or "" at the top.
func parentOf(name string) string {
	if dir, base := vfs.Split(name); base != "" && base != "." {
		return dir
	}
	return ""
}
