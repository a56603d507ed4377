package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"cordon/runtime/internal/nofollow"
)

// walker is for one pass over paths of the workspace. Close it.
func (s *store) walker() *nofollow.Walker { return &nofollow.Walker{Base: s.workspace} }

func stateOf(info fs.FileInfo) state {
	switch {
	case info == nil:
		return state{}
	case info.IsDir():
		return state{Kind: folder, Perm: info.Mode() & folderBits, Owner: ownerOf(info)}
	case info.Mode().IsRegular():
		return state{Kind: file, Perm: info.Mode().Perm(), Owner: ownerOf(info), Size: info.Size(), ModTime: info.ModTime().UnixNano()}
	}
	return state{Kind: link} // or a special file, which then fails to be read as one
}

// copyOld copies the file that st replaces, and returns its SHA-256.
func (st *step) copyOld(w *nofollow.Walker, to io.Writer) (string, error) {
	dir, base, err := w.Parent(string(st.Path))
	if err != nil {
		return "", err
	}
	old, _, err := dir.OpenRegular(base, st.seen)
	if err != nil {
		return "", err
	}
	defer old.Close()
	return copyHashed(to, io.LimitReader(old, st.Before.Size))
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// copyHashed copies and returns the SHA-256 of what it copied.
func copyHashed(to io.Writer, from io.Reader) (string, error) {
	hash := sha256.New()
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(io.MultiWriter(to, hash), from, buffer[:])
	return hex.EncodeToString(hash.Sum(nil)), err
}

// holds reports whether e has the kind and content of want.
func holds(e nofollow.Entry, want state) (bool, error) {
	now := stateOf(e.Info)
	switch {
	case now.Kind != want.Kind || now.Size != want.Size:
		return false, nil
	case now.Kind == link:
		target, err := e.Readlink()
		return name(target) == want.Target, err
	case now.Kind == file:
		content, err := e.Open()
		if err != nil {
			return false, err
		}
		defer content.Close()
		sum, err := copyHashed(io.Discard, io.LimitReader(content, now.Size))
		return sum == want.SHA256, err
	}
	return true, nil
}

// stranger returns an entry of u's tree, now called base, that none of its steps
// knows, or "".
func (u unit) stranger(w *nofollow.Walker, base string, side func(*step) state) (name, error) {
	if side(u.top()).Kind != folder {
		return "", nil
	}
	known := make(map[name]bool, len(u.steps))
	for i := range u.steps {
		known[u.steps[i].Path] = side(&u.steps[i]).Kind != absent
	}
	for i := range u.steps {
		st := &u.steps[i]
		if side(st).Kind != folder {
			continue
		}
		entries, err := w.Names(u.under(base, st))
		if nofollow.Missing(err) {
			return st.Path, nil
		} else if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if p := st.Path + "/" + name(entry); !known[p] {
				return p, nil
			}
		}
	}
	return "", nil
}

func before(st *step) state { return st.Before }
func after(st *step) state  { return st.After }

// blamedError names its path already.
type blamedError struct{ error }

func (e blamedError) Unwrap() error { return e.error }

// blame names the path that an error is about, in place of a reserved name. What
// has gone missing is a conflict.
func (r *record) blame(p name, err error) error {
	if err == nil || errors.As(err, new(*ConflictError)) || errors.As(err, new(blamedError)) {
		return err
	}
	if nofollow.Missing(err) || errors.Is(err, fs.ErrExist) {
		return r.conflict(p)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return blamedError{fmt.Errorf("%s: %w", p, err)}
}

// eachUnit calls do for each unit, whose folder must exist, until one fails.
func (s *store) eachUnit(r *record, do func(w *nofollow.Walker, u unit) error) error {
	w := s.walker()
	defer w.Close()
	for _, u := range r.units() {
		_, err := u.folder(w)
		if err == nil {
			err = do(w, u)
		}
		if err != nil {
			return r.blame(u.top().Path, err)
		}
	}
	return nil
}

// folder returns the folder that holds u, open until w is next used.
func (u unit) folder(w *nofollow.Walker) (nofollow.Dir, error) {
	dir, _, err := w.Parent(string(u.top().Path))
	return dir, err
}

// syncFolder makes a folder's names last through a loss of power, where the
// system can.
func syncFolder(dir *os.File, err error) {
	if err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}
