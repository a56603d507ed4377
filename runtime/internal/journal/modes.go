package journal

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"cordon/runtime/internal/nofollow"
)

const (
	folderBits = fs.ModePerm | fs.ModeSetgid | fs.ModeSticky
	// workable is what its owner needs to change a folder's entries.
	workable fs.FileMode = 0o700
)

// A folder that stays cannot trade places with a new one, so its mode is changed
// where it is. One that is read-only is opened for the time of the apply in the
// same way.

// planModes fills in the modes that r's folders have now, and adds the read-only
// folders that r has to work in.
func (s *store) planModes(r *record) error {
	wanted := map[name]state{}
	for _, u := range r.units() {
		wanted[parentOf(u.top().Path)] = state{}
	}
	for _, st := range r.Modes {
		wanted[st.Path] = st.After
	}
	r.Modes = nil
	w := s.walker()
	defer w.Close()
	for _, p := range slices.Sorted(maps.Keys(wanted)) {
		want := wanted[p]
		var info fs.FileInfo
		dir, err := w.Folder(string(p))
		if err == nil {
			info, err = dir.Lstat(".")
		}
		if err != nil {
			return r.blame(p, err)
		}
		now := stateOf(info)
		if want.Kind == absent {
			want = now
		}
		if want.Perm != now.Perm || now.readOnly() {
			r.Modes = append(r.Modes, step{Path: p, Before: now, After: want})
		}
	}
	slices.SortFunc(r.Modes, byPath)
	return nil
}

// readOnly is false on Windows, where that attribute of a folder stops nothing.
func (s state) readOnly() bool { return s.Owner != nil && s.Perm&0o200 == 0 }

// setModes gives each of r's folders the mode of one side, and extra.
func (s *store) setModes(r *record, side func(*step) state, extra fs.FileMode) error {
	w := s.walker()
	defer w.Close()
	for i := range r.Modes {
		st := &r.Modes[i]
		err := s.do(func() error { return chmodFolder(w, string(st.Path), side(st).Perm|extra) })
		if err != nil && !nofollow.Missing(err) && (extra != 0 || !errors.Is(err, fs.ErrPermission)) {
			return r.blame(st.Path, err)
		}
	}
	return nil
}

func chmodFolder(w *nofollow.Walker, p string, mode fs.FileMode) error {
	dir, err := w.Folder(p)
	if err != nil {
		return err
	}
	return dir.Chmod(".", mode)
}

// closeFolders makes read-only the new folders of u that are to be, now that
// their entries are made.
func closeFolders(w *nofollow.Walker, u unit) error {
	for i := range u.steps {
		st := &u.steps[i]
		if st.After.Kind != folder || st.After.Umask || st.After.Perm&workable == workable {
			continue
		}
		if err := chmodFolder(w, u.under(u.fresh, st), st.After.Perm); err != nil {
			return err
		}
	}
	return nil
}
