package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"cordon/runtime/internal/nofollow"
)

var errDamaged = errors.New("the saved copy is damaged")

// apply makes the changes of r. The caller holds the lock.
func (s *store) apply(ctx context.Context, r *record) error {
	err := s.prepare(ctx, r)
	if err == nil {
		err = s.exchange(r)
	}
	// Success or not, what is left to do is what a kill here would have left.
	settleErr := s.settle()
	switch {
	case err == nil:
		return nil // it is applied, and the next to come tidies up if this could not
	case settleErr != nil:
		return fmt.Errorf("%w; then %w", err, settleErr)
	}
	return unchanged(err)
}

// prepare does all that needs room or time, and changes nothing that is in use.
func (s *store) prepare(ctx context.Context, r *record) error {
	s.shareFolders(r)
	if err := s.check(r); err != nil {
		return err
	}
	if err := s.planModes(r); err != nil {
		return err
	}
	for i := range r.Steps {
		if st := &r.Steps[i]; st.After.Kind == file && !r.Undo {
			var err error
			if st.After.SHA256, err = st.copyNew(io.Discard); err != nil {
				return r.blame(st.Path, err)
			}
			st.After.Index = st.newIndex()
		}
	}
	r.Time = time.Now()
	if err := s.begin(r); err != nil {
		return err
	}
	if err := s.setModes(r, before, workable); err != nil {
		return err
	}
	flushes := newFlusher(r)
	err := s.eachUnit(r, func(w *nofollow.Walker, u unit) error {
		for i := range u.steps {
			st := &u.steps[i]
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := s.createFresh(w, u.under(u.fresh, st), st, flushes); err != nil {
				return r.blame(st.Path, err)
			}
		}
		return closeFolders(w, u)
	})
	// The second check is for edits made while all that was written.
	if err = cmp.Or(err, flushes.wait()); err == nil {
		err = s.check(r)
	}
	return cmp.Or(err, ctx.Err())
}

// createFresh makes at p what st is to leave.
func (s *store) createFresh(w *nofollow.Walker, p string, st *step, flushes *flusher) error {
	if st.After.Kind == absent {
		return nil
	}
	dir, base, err := w.Parent(p)
	if err != nil {
		return err
	}
	if st.After.Kind != file {
		return s.do(func() error { return create(dir, base, st.After) })
	}
	made, err := s.createFile(dir, base, st)
	if err != nil {
		return err
	}
	return flushes.add(st.Path, made)
}

// create makes a link or an empty folder.
func create(dir nofollow.Dir, base string, want state) error {
	if want.Kind == link {
		return dir.Symlink(string(want.Target), base)
	}
	if want.Umask {
		return dir.Mkdir(base, 0o777)
	}
	if err := dir.Mkdir(base, 0o700); err != nil {
		return err
	}
	made, err := dir.Open(base + "/.")
	if err != nil {
		return err
	}
	defer made.Close()
	want.Perm |= workable // its entries are yet to be made
	inherit(made, want)
	return nil
}

// createFile writes the file that st is to leave, and returns it still open.
func (s *store) createFile(dir nofollow.Dir, base string, st *step) (made *os.File, err error) {
	want, perm := st.After, fs.FileMode(0o600)
	if want.Umask {
		perm = 0o666
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	adopted := st.source != "" && !want.Umask && adopt(st.source, dir, base) == nil
	if adopted {
		flags = os.O_RDONLY
	}
	if made, err = dir.OpenFile(base, flags, perm); err != nil {
		return nil, err
	}
	err = s.do(func() error {
		if adopted {
			return made.Chmod(want.Perm)
		}
		sum, err := st.copyNew(made)
		if err == nil && sum != want.SHA256 {
			return errDamaged
		}
		return err
	})
	inherit(made, want)
	if err == nil && want.ModTime != 0 {
		err = dir.Chtimes(base, time.Time{}, time.Unix(0, want.ModTime))
	}
	if err != nil {
		made.Close()
		return nil, err
	}
	return made, nil
}

// inherit gives a new entry the owner and mode of the old, as far as the user may
// and the file system has such things. It was made private, so failing is safe.
func inherit(made *os.File, want state) {
	if want.Owner != nil && made.Chown(want.Owner.User, want.Owner.Group) != nil {
		_ = made.Chown(-1, want.Owner.Group)
	}
	if !want.Umask {
		_ = made.Chmod(want.Perm)
	}
}

// exchange puts what was prepared in place. It is short, and cannot be cancelled.
func (s *store) exchange(r *record) error {
	if err := s.advance(preparing, exchanging); err != nil {
		return err
	}
	if err := s.eachUnit(r, func(w *nofollow.Walker, u unit) error { return s.swap(r, w, u) }); err != nil {
		return err
	}
	// An edit that came after the last check went to what is now aside.
	if err := s.eachUnit(r, func(w *nofollow.Walker, u unit) error { return untouched(r, w, u, u.aside) }); err != nil {
		return err
	}
	if err := s.setModes(r, after, workable); err != nil {
		return err
	}
	s.syncFolders(r)
	return s.advance(exchanging, applied)
}

func (s *store) swap(r *record, w *nofollow.Walker, u unit) error {
	dir, err := u.folder(w) // it stays open, as w goes nowhere else
	if err != nil {
		return err
	}
	was, is := u.top().Before.Kind, u.top().After.Kind
	rename := func(from, to string) error { return s.do(func() error { return dir.Rename(from, to) }) }
	// With a hard link the name never goes missing, and a new one replaces
	// nothing. Not every file system has them.
	hardLink := func(from, to string) error { return s.do(func() error { return s.link(dir, from, to) }) }
	if was == file && is == file && hardLink(u.base, u.aside) == nil {
		if err := untouched(r, w, u, u.base); err != nil {
			return err
		}
		return rename(u.fresh, u.base)
	}
	if was != absent {
		if err := rename(u.base, u.aside); err != nil || is == absent {
			return err
		}
	}
	if is == file && hardLink(u.fresh, u.base) == nil {
		return nil
	}
	if e, err := w.Find(string(u.top().Path)); e.Info != nil || err != nil {
		return cmp.Or(err, fs.ErrExist)
	}
	return rename(u.fresh, u.base)
}

// untouched makes sure that the old entries of u, now called base, are as last
// seen. It cannot use stamps, because a rename or a link changes those.
func untouched(r *record, w *nofollow.Walker, u unit, base string) error {
	for i := range u.steps {
		st := &u.steps[i]
		if st.seen == nil {
			continue
		}
		e, err := w.Find(u.under(base, st))
		if err != nil {
			return err
		}
		if now := e.Info; now == nil || !os.SameFile(now, st.seen) || !now.IsDir() && (now.Size() != st.seen.Size() || !now.ModTime().Equal(st.seen.ModTime())) {
			return r.conflict(st.Path)
		}
	}
	stranger, err := u.stranger(w, base, before)
	if stranger != "" {
		return r.conflict(stranger)
	}
	return err
}
