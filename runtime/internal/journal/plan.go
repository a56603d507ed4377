package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"

	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
)

func newRecord() *record { return &record{Version: version, ID: rand.Text()[:12]} }

// plan turns changes into steps, by looking at what they replace.
func (s *store) plan(ctx context.Context, changes []vfs.Change) (*record, error) {
	r := newRecord()
	r.Steps = make([]step, 0, len(changes))
	for _, c := range changes {
		st, err := stepOf(c)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", c.Path, err)
		case !c.Folder || !c.Before.Mode.IsDir():
			r.Steps = append(r.Steps, st)
		case c.HasPerm:
			r.Modes = append(r.Modes, st)
		}
	}
	slices.SortFunc(r.Steps, byPath)
	s.shareFolders(r)
	if err := s.check(r); err != nil {
		return nil, err
	}
	w := s.walker()
	defer w.Close()
	steps := r.Steps[:0]
	var oldBytes int64
	for _, st := range r.Steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if st.Before.Kind == file && st.After.Kind == file {
			// WASI cannot set a mode, so a program that saves by renaming a new
			// file over the old one could not keep it.
			st.After.Owner = st.Before.Owner
			if st.After.Umask {
				st.After.Umask, st.After.Perm = false, st.Before.Perm
			}
		}
		if idle, err := st.altersNothing(w); err != nil {
			return nil, r.blame(st.Path, err)
		} else if !idle {
			steps, oldBytes = append(steps, st), oldBytes+st.Before.Size
		}
	}
	r.Steps, r.TooLarge = steps, oldBytes > maxUndoBytes
	return r, s.planModes(r)
}

// stepOf leaves the owner able to read what is made, since undoing has to.
func stepOf(c vfs.Change) (step, error) {
	st := step{Path: name(c.Path), stamp: c.Before, content: c.Content, source: c.Source}
	switch {
	case c.Folder:
		st.After = state{Kind: folder, Umask: !c.HasPerm, Perm: c.Perm&folderBits | 0o500}
	case c.Link != "":
		st.After = state{Kind: link, Target: name(c.Link)}
	case c.Content != nil:
		st.After = state{Kind: file, Umask: !c.HasPerm, Perm: c.Perm.Perm() | 0o400, Size: c.Content.Size()}
	case c.Source != "":
		info, err := os.Lstat(c.Source)
		if err != nil {
			return st, err
		}
		if !info.Mode().IsRegular() {
			return st, nofollow.ErrSwapped
		}
		if info.Mode()&0o400 == 0 {
			_ = os.Chmod(c.Source, 0o600) // else reading it says what is wrong
		}
		st.After = state{Kind: file, Umask: !c.HasPerm, Perm: c.Perm.Perm() | 0o400, Size: info.Size()}
	}
	if st.After.Kind == file && !c.ModTime.IsZero() {
		st.After.ModTime = c.ModTime.UnixNano()
	}
	return st, nil
}

// shareFolders leaves out the making of a folder that another has made meanwhile.
func (s *store) shareFolders(r *record) {
	w := s.walker()
	defer w.Close()
	r.Steps = slices.DeleteFunc(r.Steps, func(st step) bool {
		if st.stamp.Exists || st.After.Kind != folder {
			return false
		}
		_, err := w.Folder(string(st.Path))
		return err == nil
	})
}

func byPath(a, b step) int { return TreeOrder(string(a.Path), string(b.Path)) }

// TreeOrder puts a/b before a.txt.
func TreeOrder(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (st *step) altersNothing(w *nofollow.Walker) (bool, error) {
	was, is := st.Before, st.After
	if was.Kind != file || is.Kind != file {
		return was.Kind == is.Kind && was.Target == is.Target, nil
	}
	if was.Size != is.Size || was.Perm != is.Perm || is.ModTime != 0 && is.ModTime != was.ModTime {
		return false, nil
	}
	sum, err := st.copyNew(io.Discard)
	if err != nil {
		return false, err
	}
	oldSum, err := st.copyOld(w, io.Discard)
	return sum == oldSum, err
}

// copyNew copies the file that st is to leave, and returns its SHA-256.
func (st *step) copyNew(to io.Writer) (string, error) {
	if st.source == "" {
		return copyHashed(to, io.NewSectionReader(st.content, 0, st.content.Size()))
	}
	source, err := os.Open(st.source)
	if err != nil {
		return "", errDamaged
	}
	defer source.Close()
	return copyHashed(to, io.LimitReader(source, st.After.Size))
}

// check makes sure that each path still has its stamp, and that a folder which
// is to go holds nothing else. It fills in what is there.
func (s *store) check(r *record) error {
	return s.eachUnit(r, func(w *nofollow.Walker, u unit) error {
		for i := range u.steps {
			st := &u.steps[i]
			e, err := w.Find(string(st.Path))
			if err != nil {
				return err
			}
			index := indexAt(st.Path, e)
			if vfs.StampOf(e.Info) != st.stamp && (index == "" || index != st.Before.Index) {
				return r.conflict(st.Path)
			}
			now := stateOf(e.Info)
			now.SHA256, now.Index = st.Before.SHA256, index
			if now.Kind == link {
				target, err := e.Readlink()
				if err != nil {
					return err
				}
				now.Target = name(target)
			}
			st.seen, st.Before = e.Info, now
		}
		stranger, err := u.stranger(w, u.base, before)
		if stranger != "" {
			return r.conflict(stranger)
		}
		return err
	})
}
