package journal

import (
	"errors"
	"io/fs"
	"path"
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
		wanted[name(path.Dir(string(u.top().Path)))] = state{}
	}
	for _, st := range r.Modes {
		wanted[st.Path] = st.After
	}
	r.Modes = nil
	for p, want := range wanted {
		var info fs.FileInfo
		err := s.inFolder(p+"/.", func(dir nofollow.Dir, _ string) (err error) {
			info, err = dir.Lstat(".")
			return err
		})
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
	for i := range r.Modes {
		st := &r.Modes[i]
		err := s.do(func() error {
			return s.inFolder(st.Path+"/.", func(dir nofollow.Dir, _ string) error { return dir.Chmod(".", side(st).Perm|extra) })
		})
		if err != nil && !nofollow.Missing(err) && (extra != 0 || !errors.Is(err, fs.ErrPermission)) {
			return r.blame(st.Path, err)
		}
	}
	return nil
}

// closeFolders makes read-only the new folders of u that are to be, now that
// their entries are made.
func (s *store) closeFolders(top nofollow.Dir, u unit) error {
	for i := range u.steps {
		st := &u.steps[i]
		if st.After.Kind != folder || st.After.Umask || st.After.Perm&workable == workable {
			continue
		}
		err := within(top, u.under(u.fresh, st)+"/.", func(dir nofollow.Dir, _ string) error { return dir.Chmod(".", st.After.Perm) })
		if err != nil {
			return err
		}
	}
	return nil
}
