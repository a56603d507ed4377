// Package cache keeps compiled modules, a folder for each. They are native code
// that nothing authenticates, so the cache is used only if it is the user's alone.
package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"cordon/runtime/internal/nofollow"
)

const (
	draftPrefix = "draft-"
	// abandonedAfter is far longer than a module may take to compile.
	abandonedAfter = time.Hour
)

// A Cache is safe for concurrent use, by several processes too.
type Cache struct {
	limit int64

	mu        sync.Mutex
	dir       string
	temporary bool
	locked    map[string]chan struct{}
}

// Open returns the cache below parent, of about limit bytes at most. If parent
// is empty, cannot hold a private folder or proves read-only or full, the cache lasts until Close.
func Open(parent string, limit int64) (*Cache, error) {
	c := &Cache{limit: limit, locked: map[string]chan struct{}{}}
	dir, err := filepath.Abs(filepath.Join(parent, "modules"))
	c.dir = dir
	if parent == "" || err != nil || makePrivate(dir) != nil {
		if err := c.becomeTemporary(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Cache) becomeTemporary() error {
	dir, err := os.MkdirTemp("", "cordon-compiled-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return fmt.Errorf("no folder can hold compiled modules: %w", err)
	}
	c.dir, c.temporary = dir, true
	return nil
}

// newDraft makes an empty folder in the cache, which it moves if it cannot.
func (c *Cache) newDraft() (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		draft, err := "", makePrivate(c.dir) // people delete caches
		if err == nil {
			draft, err = os.MkdirTemp(c.dir, draftPrefix)
		}
		if err == nil || c.temporary {
			return draft, err
		} else if err := c.becomeTemporary(); err != nil {
			return "", err
		}
	}
}

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	switch mine, private := ownership(info); {
	case !mine || !info.IsDir():
		return fs.ErrPermission
	case private:
		return nil
	}
	// Others could have put anything there.
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o700)
}

// Close removes a cache that is temporary.
func (c *Cache) Close() error {
	if !c.temporary {
		return nil
	}
	return os.RemoveAll(c.dir)
}

// Find returns the folder of the entry called name, and whether it is there.
// Whoever reads it must be ready to find it damaged or gone.
func (c *Cache) Find(name string) (dir string, ok bool) {
	c.mu.Lock()
	dir = filepath.Join(c.dir, name)
	c.mu.Unlock()
	now := time.Now()
	return dir, !errors.Is(os.Chtimes(dir, now, now), fs.ErrNotExist)
}

// Lock waits until no other goroutine is making the entry called name.
func (c *Cache) Lock(ctx context.Context, name string) (unlock func(), err error) {
	for {
		c.mu.Lock()
		released, held := c.locked[name]
		if !held {
			released = make(chan struct{})
			c.locked[name] = released
		}
		c.mu.Unlock()
		if !held {
			return func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.locked, name)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

type writeError struct{ error }

// Unwritable marks the error of a fill whose folder may be at fault, as on a full disk.
func Unwritable(err error) error { return writeError{err} }

// Replace makes the entry called name anew. fill gets an empty folder, and need
// not be trusted with any other: only the host gives that folder its name.
func (c *Cache) Replace(name string, fill func(dir string) error) error {
	err := c.replace(name, fill)
	if _, unwritable := errors.AsType[writeError](err); unwritable && c.moveAway() == nil {
		return c.replace(name, fill)
	}
	return err
}

func (c *Cache) moveAway() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.temporary {
		return nil
	}
	return c.becomeTemporary()
}

func (c *Cache) replace(name string, fill func(dir string) error) error {
	draft, err := c.newDraft()
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	entry := filepath.Join(filepath.Dir(draft), name)
	if err := os.RemoveAll(entry); err != nil {
		return err
	}
	if err := fill(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, entry); err != nil {
		if _, raced := c.Find(name); !raced { // another process may have been quicker
			return err
		}
	}
	Prune(filepath.Dir(entry), c.limit, name)
	return nil
}

// Prune removes the folders in parent that were used longest ago, until the rest
// fit in limit. It spares the one called keep, if that is not empty.
func Prune(parent string, limit int64, keep string) {
	var entries []fs.FileInfo
	listed, _ := os.ReadDir(parent)
	for _, item := range listed {
		info, err := item.Info()
		switch {
		case err != nil, item.Name() == keep:
		case !strings.HasPrefix(item.Name(), draftPrefix):
			entries = append(entries, info)
		case time.Since(info.ModTime()) > abandonedAfter:
			_ = os.RemoveAll(filepath.Join(parent, item.Name()))
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano()) })
	var total int64
	if keep != "" {
		total = size(filepath.Join(parent, keep))
	}
	for _, info := range entries {
		dir := filepath.Join(parent, info.Name())
		total += size(dir)
		if total > limit {
			removeTree(parent, info.Name())
		}
	}
}

// removeTree takes read-only folders too, such as those of Go's modules.
func removeTree(parent, name string) {
	if folder, err := nofollow.Open(parent); err == nil {
		defer folder.Close()
		_ = folder.RemoveTree(name)
	}
}

func size(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, item fs.DirEntry, err error) error {
		if err == nil && !item.IsDir() {
			if info, err := item.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
