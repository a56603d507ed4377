package journal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
)

// ErrNothingToUndo is Undo's error when no change is on record.
var ErrNothingToUndo = errors.New("nothing to undo: no applied change is on record for this workspace")

// Undo takes back the last change that was applied in the workspace, all or
// none, and returns what it did to that end. It fails with a *ConflictError if
// any part has been edited since.
func Undo(stateDir, workspace string) ([]call.Change, error) {
	return newStore(stateDir, workspace).undo()
}

func (s *store) undo() (done []call.Change, err error) {
	ctx := context.Background()
	err = s.locked(ctx, func() error {
		dirs := s.history()
		if len(dirs) == 0 {
			return ErrNothingToUndo
		}
		dir := dirs[len(dirs)-1]
		last, err := readRecord(filepath.Join(dir, string(applied)))
		if err != nil {
			return err
		}
		if last.TooLarge {
			return fmt.Errorf("the last change cannot be undone: it replaced more than %s, so no copy was kept; `cordon undo --forget` leaves it in place and opens the way to earlier ones", humanize.IBytes(maxUndoBytes))
		}
		r, err := s.reverse(last, &savedContent{path: filepath.Join(dir, oldContent)})
		if err != nil {
			return unchanged(err)
		}
		r.Reverts = filepath.Base(dir)
		question, err := s.review(ctx, r, nil)
		if err != nil {
			return unchanged(err)
		}
		done = question.Changes
		return s.apply(ctx, r)
	})
	if err != nil {
		return nil, err
	}
	return done, nil
}

// savedContent reads the old content without holding its file open, which on
// Windows would keep the apply from removing it.
type savedContent struct{ path string }

func (c *savedContent) ReadAt(p []byte, off int64) (int, error) {
	saved, err := os.Open(c.path)
	if err != nil {
		return 0, errDamaged
	}
	defer saved.Close()
	return saved.ReadAt(p, off)
}

// reverse plans the opposite of last, if all is still as last left it.
func (s *store) reverse(last *record, saved io.ReaderAt) (*record, error) {
	r := newRecord()
	r.Undo = true
	var err error
	if last.Steps, err = s.spareObjects(last); err != nil { // which leaves those with old content, in order
		return nil, err
	}
	var offset int64
	for _, st := range last.Steps {
		// With its old time, a build tool would take the restored content for built.
		if st.After.Kind == file && st.After.SHA256 != st.Before.SHA256 {
			st.Before.ModTime = 0
		}
		r.Steps = append(r.Steps, step{Path: st.Path, After: st.Before, content: io.NewSectionReader(saved, offset, st.Before.Size)})
		offset += st.Before.Size
	}
	for _, st := range last.Modes {
		if st.Before.Perm != st.After.Perm {
			r.Modes = append(r.Modes, step{Path: st.Path, Before: st.After, After: st.Before})
		}
	}
	// Stamps come first, so that an edit made during the comparison is seen too.
	err = s.eachUnit(r, func(w *nofollow.Walker, u unit) error {
		for i := range u.steps {
			e, err := w.Find(string(u.steps[i].Path))
			if err != nil {
				return err
			}
			u.steps[i].stamp = vfs.StampOf(e.Info)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	last.Undo = true // for the wording of a conflict
	err = s.eachUnit(last, func(w *nofollow.Walker, u unit) error {
		edit, err := u.firstEdit(w)
		if edit != "" && err == nil {
			return r.conflict(edit)
		}
		return err
	})
	if err == nil {
		err = s.check(r)
	}
	for i, st := range last.Steps {
		// The change left this mode alone, so a later chmod stays.
		if now := &r.Steps[i]; st.Before.Kind == st.After.Kind && st.Before.Perm == st.After.Perm {
			now.After.Perm = now.Before.Perm
		}
	}
	return r, err
}
