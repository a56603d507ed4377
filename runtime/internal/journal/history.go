package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/runtime/internal/call"
)

// The oldest changes are forgotten past these bounds.
const (
	maxWorkspaceChanges = 100
	maxKeptChanges      = 500 // of all workspaces
	maxKeptBytes        = 4 << 30
)

const (
	// A change that can be undone is a folder called KEY.NUMBER.done.
	doneSuffix = ".done"
	// lastSuffix names the one change that version 1 kept.
	lastSuffix = ".last"
)

// history returns the folders of the workspace's changes, the oldest first.
func (s *store) history() (dirs []string) {
	entries, _ := os.ReadDir(s.dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), s.key+".") && strings.HasSuffix(e.Name(), doneSuffix) {
			dirs = append(dirs, filepath.Join(s.dir, e.Name()))
		}
	}
	return dirs
}

// keep makes the record in dir the newest of the history.
func (s *store) keep(dir string) error {
	number := 0
	if dirs := s.history(); len(dirs) > 0 {
		newest := strings.TrimSuffix(dirs[len(dirs)-1], doneSuffix)
		number, _ = strconv.Atoi(strings.TrimPrefix(filepath.Ext(newest), "."))
	}
	return s.do(func() error {
		return os.Rename(dir, filepath.Join(s.dir, fmt.Sprintf("%s.%010d%s", s.key, number+1, doneSuffix)))
	})
}

// migrate takes the change that version 1 left into the history.
func (s *store) migrate() error {
	last := filepath.Join(s.dir, s.key+lastSuffix)
	if _, err := os.Lstat(last); err != nil {
		return nil
	}
	return s.keep(last)
}

// drop forgets a change. With the rename, a kill leaves it whole or gone.
func (s *store) drop(dir string) error {
	trash := filepath.Join(s.dir, "trash")
	return s.do(func() error {
		if err := os.RemoveAll(trash); err != nil {
			return err
		}
		if err := os.Rename(dir, trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return os.RemoveAll(trash)
	})
}

// finish ends an apply whose changes are all made.
func (s *store) finish(r *record) error {
	if !r.Undo {
		if err := s.migrate(); err != nil {
			return err
		}
		if err := s.keep(s.work); err != nil {
			return err
		}
		s.prune(maxWorkspaceChanges, maxKeptChanges, maxKeptBytes)
		return nil
	}
	undone := s.key + lastSuffix
	if r.Reverts != "" {
		undone = filepath.Base(r.Reverts)
	}
	if err := s.drop(filepath.Join(s.dir, undone)); err != nil {
		return err
	}
	return s.discard()
}

// prune forgets the oldest changes, but never the workspace's newest.
func (s *store) prune(here, changes int, bytes int64) {
	own := s.history()
	for ; len(own) > max(here, 1); own = own[1:] {
		_ = s.drop(own[0])
	}
	type kept struct {
		dir    string
		record fs.FileInfo
	}
	var all []kept
	entries, _ := os.ReadDir(s.dir)
	for _, e := range slices.Backward(entries) {
		dir := filepath.Join(s.dir, e.Name())
		if info, err := os.Stat(filepath.Join(dir, string(applied))); err == nil && !strings.HasSuffix(dir, workSuffix) {
			all = append(all, kept{dir, info})
		}
	}
	slices.SortStableFunc(all, func(a, b kept) int { return b.record.ModTime().Compare(a.record.ModTime()) })
	for i, k := range all {
		if info, err := os.Stat(filepath.Join(k.dir, oldContent)); err == nil {
			bytes -= info.Size()
		}
		bytes -= k.record.Size()
		if (i >= changes || bytes < 0) && len(own) > 0 && k.dir != own[len(own)-1] {
			_ = s.drop(k.dir)
		}
	}
}

// History lists the changes that Undo would take back, in that order.
func History(stateDir, workspace string) (list []call.Applied, err error) {
	s := newStore(stateDir, workspace)
	err = s.locked(context.Background(), func() error {
		for _, dir := range slices.Backward(s.history()) {
			entry, err := describeKept(dir)
			if err != nil {
				return err
			}
			list = append(list, entry)
		}
		return nil
	})
	return list, err
}

func describeKept(dir string) (call.Applied, error) {
	path := filepath.Join(dir, string(applied))
	r, err := readRecord(path)
	if err != nil {
		return call.Applied{}, err
	}
	if info, err := os.Stat(path); err == nil && r.Version == 1 {
		r.Time = info.ModTime()
		r.Summary = headlines(r.summarize(nil))
	}
	author := call.Author{Who: r.Who, What: r.What}
	return call.Applied{Time: r.Time.Truncate(time.Second), Author: author, Summary: r.Summary, Paths: len(r.shown()), TooLarge: r.TooLarge}, nil
}

// Forget drops the newest change from the history and leaves its files as they
// are, so that Undo can reach the ones before it.
func Forget(stateDir, workspace string) error {
	s := newStore(stateDir, workspace)
	return s.locked(context.Background(), func() error {
		dirs := s.history()
		if len(dirs) == 0 {
			return ErrNothingToUndo
		}
		return s.drop(dirs[len(dirs)-1])
	})
}
