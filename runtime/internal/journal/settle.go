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
	for _, u := range r.units() {
		p := string(u.top().Path)
		err := s.inFolder(u.top().Path, func(dir nofollow.Dir, _ string) error { return s.unswap(dir, u) })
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
func (s *store) unswap(dir nofollow.Dir, u unit) error {
	current, err1 := lstat(dir, u.base)
	fresh, err2 := lstat(dir, u.fresh)
	aside, err3 := lstat(dir, u.aside)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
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
	if edit, err := u.firstEdit(dir); err != nil {
		return err
	} else if edit != "" {
		return errEdited
	}
	if was == file && is == file {
		return rename(u.aside, u.base)
	}
	var err error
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
func (u unit) firstEdit(top nofollow.Dir) (name, error) {
	for i := range u.steps {
		st := &u.steps[i]
		info, err := lstat(top, u.under(u.base, st))
		same := info == nil && st.After.Kind == absent
		if info != nil {
			err = within(top, u.under(u.base, st), func(dir nofollow.Dir, base string) error {
				same, err = holds(dir, base, info, st.After)
				return err
			})
		}
		if err != nil {
			return "", err
		} else if !same {
			return st.Path, nil
		}
	}
	return u.stranger(top, u.base, after)
}

// tidy removes the reserved names of r, but for those to keep. One that cannot be
// removed is left, since it harms nothing and must not block every later change.
func (s *store) tidy(r *record, keep map[string]bool) error {
	for _, u := range r.units() {
		err := s.do(func() error {
			_ = s.inFolder(u.top().Path, func(dir nofollow.Dir, _ string) error {
				if keep[u.aside] {
					return dir.RemoveTree(u.fresh)
				}
				return errors.Join(dir.RemoveTree(u.fresh), dir.RemoveTree(u.aside))
			})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *store) syncFolders(r *record) {
	done := map[string]bool{}
	for _, u := range r.units() {
		if parent := path.Dir(string(u.top().Path)); !done[parent] {
			done[parent] = true
			_ = s.inFolder(u.top().Path, func(dir nofollow.Dir, _ string) error {
				syncFolder(dir.Open("."))
				return nil
			})
		}
	}
}
