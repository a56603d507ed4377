package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"cordon/runtime/internal/nofollow"
)

// settle ends the apply that is under way, if any. It can itself be cut short at
// any point and run again. The caller holds the lock.
func (s *store) settle() error {
	for _, at := range []phase{preparing, exchanging, applied} {
		r, err := readRecord(filepath.Join(s.work, string(at)))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if at == exchanging {
			return s.rollBack(r)
		}
		if err := s.tidy(r, nil); err != nil {
			return err
		}
		if at == preparing {
			return s.abandon(r)
		}
		if err := s.setModes(r, after, 0); err != nil {
			return err
		}
		return s.finish(r)
	}
	return s.discard()
}

// abandon ends an apply of which nothing but modes is left.
func (s *store) abandon(r *record) error {
	if err := s.setModes(r, before, 0); err != nil {
		return err
	}
	return s.discard()
}

func (s *store) rollBack(r *record) error {
	edited := map[string]bool{}
	var notes []string
	w := s.walker()
	defer w.Close()
	for _, u := range r.units() {
		p := string(u.top().Path)
		err := s.unswap(w, u)
		if errors.Is(err, errEdited) {
			edited[u.aside] = true
			if u.top().Before.Kind != absent {
				p += " (the old one is " + path.Join(path.Dir(p), u.aside) + ")"
			}
			notes = append(notes, p)
		} else if err != nil && !nofollow.Missing(err) {
			return fmt.Errorf("a change is half applied and cannot be taken back yet: %w; mend that and run Cordon again", r.blame(u.top().Path, err))
		}
	}
	s.syncFolders(r)
	// unswap takes a missing fresh name for one that was put in place, so it must
	// not run again after tidy. Only this phase spares an aside name, though.
	var err error
	if len(edited) == 0 {
		err = s.advance(exchanging, preparing)
	}
	if err == nil {
		err = s.tidy(r, edited)
	}
	if err == nil {
		err = s.abandon(r)
	}
	if err == nil && len(edited) > 0 {
		err = fmt.Errorf("an interrupted change was taken back, but for what was edited since, which is kept: %s; check that, then go on", strings.Join(notes, ", "))
	}
	return err
}

var errEdited = errors.New("edited since the apply")

// unswap reverses as much of swap as was done.
func (s *store) unswap(w *nofollow.Walker, u unit) error {
	e1, err1 := w.Find(u.under(u.base, u.top()))
	e2, err2 := w.Find(u.under(u.fresh, u.top()))
	e3, err3 := w.Find(u.under(u.aside, u.top()))
	dir, err := u.folder(w) // it stays open, as w goes only below it
	if err := cmp.Or(err, err1, err2, err3); err != nil {
		return err
	}
	current, fresh, aside := e1.Info, e2.Info, e3.Info
	was, is := u.top().Before.Kind, u.top().After.Kind
	rename := func(from, to string) error { return s.do(func() error { return dir.Rename(from, to) }) }
	placed := is != absent && current != nil && (fresh == nil || os.SameFile(fresh, current))
	switch {
	case was != absent && aside == nil, was == absent && !placed:
		return nil // never begun, or already reversed
	case current == nil:
		return rename(u.aside, u.base)
	case !placed && was == file && is == file && os.SameFile(aside, current):
		return nil // only linked
	case !placed:
		return errEdited
	}
	if edit, err := u.firstEdit(w); err != nil {
		return err
	} else if edit != "" {
		return errEdited
	}
	if dir, err = u.folder(w); err != nil { // which closes those that are about to move
		return err
	}
	if was == file && is == file {
		return rename(u.aside, u.base)
	}
	if fresh != nil {
		err = s.do(func() error { return dir.Remove(u.base) })
	} else {
		err = rename(u.base, u.fresh)
	}
	if err != nil || was == absent {
		return err
	}
	return rename(u.aside, u.base)
}

// firstEdit returns a path of u that is not as the apply left it, or "".
func (u unit) firstEdit(w *nofollow.Walker) (name, error) {
	for i := range u.steps {
		st := &u.steps[i]
		e, err := w.Find(string(st.Path))
		if err != nil {
			return "", err
		}
		if st.anyContent || st.After.Index != "" && st.After.Index == indexAt(st.Path, e) {
			continue
		}
		if same, err := holds(e, st.After); err != nil || !same {
			return st.Path, err
		}
	}
	return u.stranger(w, u.base, after)
}

// tidy removes the reserved names of r, but for those to keep. One that cannot be
// removed is left, since it harms nothing and must not block every later change.
func (s *store) tidy(r *record, keep map[string]bool) error {
	w := s.walker()
	defer w.Close()
	for _, u := range r.units() {
		err := s.do(func() error {
			dir, err := u.folder(w)
			for _, reserved := range []string{u.fresh, u.aside} {
				if err == nil && !keep[reserved] {
					_ = dir.RemoveTree(reserved)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *store) syncFolders(r *record) {
	w := s.walker()
	defer w.Close()
	done := map[name]bool{}
	for _, u := range r.units() {
		parent := parentOf(u.top().Path)
		if dir, err := u.folder(w); err == nil && !done[parent] {
			done[parent] = true
			syncFolder(dir.Open("."))
		}
	}
}
