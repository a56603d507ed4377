package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"cordon/runtime/internal/nofollow"
)

// inFolder opens the folder that holds a path, passing through no link, for the
// time of do.
func (s *store) inFolder(p name, do func(dir nofollow.Dir, base string) error) error {
	top, rest := s.workspace, string(p)
	if strings.HasPrefix(rest, "/") || filepath.IsAbs(rest) {
		top = filepath.VolumeName(rest) + "/"
		rest = rest[len(top):]
	}
	root, err := nofollow.Open(top)
	if err != nil {
		return err
	}
	defer root.Close()
	return within(root, rest, do)
}

// within is inFolder for a path below an open folder.
func within(top nofollow.Dir, p string, do func(dir nofollow.Dir, base string) error) error {
	if !strings.Contains(p, "/") {
		return do(top, p)
	}
	dir, err := top.Descend(path.Dir(p))
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(dir, path.Base(p))
}

// lstat returns nil if nothing is at the path p below top.
func lstat(top nofollow.Dir, p string) (info fs.FileInfo, err error) {
	err = within(top, p, func(dir nofollow.Dir, base string) error {
		info, err = dir.Lstat(base)
		return err
	})
	if nofollow.Missing(err) {
		return nil, nil
	}
	return info, err
}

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

// readOld gives do the file that a step replaces.
func (s *store) readOld(st *step, do func(old io.Reader) error) error {
	return s.inFolder(st.Path, func(dir nofollow.Dir, base string) error {
		old, _, err := dir.OpenRegular(base, st.seen)
		if err != nil {
			return err
		}
		defer old.Close()
		return do(io.LimitReader(old, st.Before.Size))
	})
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

func hashOf(content io.Reader) (string, error) { return copyHashed(io.Discard, content) }

// holds reports whether the entry base, described by info, has the kind and
// content of want.
func holds(dir nofollow.Dir, base string, info fs.FileInfo, want state) (bool, error) {
	now := stateOf(info)
	switch {
	case now.Kind != want.Kind || now.Size != want.Size:
		return false, nil
	case now.Kind == link:
		target, err := dir.Readlink(base)
		return name(target) == want.Target, err
	case now.Kind == file:
		content, _, err := dir.OpenRegular(base, info)
		if err != nil {
			return false, err
		}
		defer content.Close()
		sum, err := hashOf(content)
		return sum == want.SHA256, err
	}
	return true, nil
}

// stranger returns an entry of u's tree, now called base, that none of its steps
// knows, or "".
func (u unit) stranger(top nofollow.Dir, base string, side func(*step) state) (name, error) {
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
		dir, err := top.Descend(u.under(base, st))
		if nofollow.Missing(err) {
			return st.Path, nil
		} else if err != nil {
			return "", err
		}
		entries, err := fs.ReadDir(dir.FS(), ".")
		dir.Close()
		if err != nil {
			return "", err
		}
		for _, e := range entries {
			if p := st.Path + "/" + name(e.Name()); !known[p] {
				return p, nil
			}
		}
	}
	return "", nil
}

func before(st *step) state { return st.Before }
func after(st *step) state  { return st.After }

// blame names the path that an error is about, in place of a reserved name. What
// has gone missing is a conflict.
func (r *record) blame(p name, err error) error {
	if _, conflict := errors.AsType[*ConflictError](err); conflict || err == nil {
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
	return fmt.Errorf("%s: %w", p, err)
}

// eachUnit calls do with the open folder of each unit, until one fails.
func (s *store) eachUnit(r *record, do func(dir nofollow.Dir, u unit) error) error {
	for _, u := range r.units() {
		if err := s.inFolder(u.top().Path, func(dir nofollow.Dir, _ string) error { return do(dir, u) }); err != nil {
			return r.blame(u.top().Path, err)
		}
	}
	return nil
}

// syncFolder makes a folder's names last through a loss of power, where the
// system can.
func syncFolder(dir *os.File, err error) {
	if err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}
