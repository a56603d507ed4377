package overlay

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// modeBits are those that chmod sets.
const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// A Root is one folder that a command sees through an overlay.
type Root struct {
	Path string
	// Masks, Upper and, once it is mounted, Merged are the host's paths to those layers.
	Masks, Upper, Merged string

	view    View
	started time.Time
	// folders are those of the mask layer, with what each stands for.
	folders map[string]Entry
	// fresh are those of them that do not yet look like it.
	fresh []string

	mu sync.Mutex
	// settled marks what the upper layer holds that is no change of the command's.
	settled map[string]settlement
}

// NewRoot takes two empty folders. Make the masks, then call Seal.
func NewRoot(path, masks, upper string, view View) *Root {
	return &Root{
		Path: path, Masks: masks, Upper: upper, view: view, started: time.Now(),
		folders: map[string]Entry{path: view.Find(path)}, fresh: []string{path}, settled: map[string]settlement{},
	}
}

func (r *Root) in(layer, path string) string { return layer + path[len(r.Path):] }

// Holds reports whether path lies below the root.
func (r *Root) Holds(path string) bool { return strings.HasPrefix(path, r.Path+"/") }

// Has reports whether the masks have an entry at path.
func (r *Root) Has(path string) bool { return lstat(r.in(r.Masks, path)) != nil }

// Folder makes a folder at path, with those above it, whether or not the view has them.
func (r *Root) Folder(path string) error {
	if _, made := r.folders[path]; made {
		return nil
	}
	parent := filepath.Dir(path)
	if err := r.Folder(parent); err != nil {
		return err
	}
	r.folders[path] = r.view.Find(path)
	r.fresh = append(r.fresh, path)
	return os.Mkdir(r.in(r.Masks, path), 0o700)
}

// Hide takes path away, with all below it. It holds whatever later takes that name.
func (r *Root) Hide(path string) error {
	parent := filepath.Dir(path)
	if _, made := r.folders[parent]; !made && !r.view.Find(parent).IsDir() {
		return nil // the draft has taken the folder away
	}
	if err := r.Folder(parent); err != nil {
		return err
	}
	if was := lstat(r.in(r.Masks, path)); was != nil && was.Mode()&fs.ModeCharDevice != 0 {
		return nil
	}
	// The draft may have removed something below it.
	if _, made := r.folders[path]; made {
		maps.DeleteFunc(r.folders, func(folder string, _ Entry) bool { return strings.HasPrefix(folder+"/", path+"/") })
		_ = os.RemoveAll(r.in(r.Masks, path))
	}
	return unix.Mknod(r.in(r.Masks, path), unix.S_IFCHR, 0)
}

// HideRemoved hides what the draft has removed.
func (r *Root) HideRemoved() error {
	for path := range r.view.removed {
		if r.Holds(path) {
			if err := r.hideUndrafted(r.view.Find(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Root) hideUndrafted(e Entry) error {
	if e.Info == nil {
		return r.Hide(e.Path)
	}
	if !e.IsDir() || !isDir(lstat(e.Path)) {
		return nil
	}
	old, err := os.ReadDir(e.Path) // the folder was removed and made anew
	for i := 0; i < len(old) && err == nil; i++ {
		err = r.hideUndrafted(r.view.Child(e, old[i].Name()))
	}
	return err
}

// Replace shows a file with other content at path.
func (r *Root) Replace(path string, content []byte) error {
	if r.Has(path) {
		return nil // the draft has removed it
	}
	if err := r.Folder(filepath.Dir(path)); err != nil {
		return err
	}
	return writeLike(r.in(r.Masks, path), bytes.NewReader(content), r.view.Find(path).Info)
}

// Override is Replace, whatever the masks had at path.
func (r *Root) Override(path string, content []byte) error {
	_ = os.Remove(r.in(r.Masks, path))
	return r.Replace(path, content)
}

// Copy shows one file or link of a folder whose other entries are not shown.
func (r *Root) Copy(e Entry) error {
	if err := r.Folder(filepath.Dir(e.Path)); err != nil {
		return err
	}
	if e.Info.Mode().Type() == fs.ModeSymlink {
		return r.Link(e.Path, readLink(r.view.Source(e)))
	}
	content, err := r.view.Open(e)
	if err != nil {
		return nil // nor could the command open it
	}
	defer content.Close()
	return writeLike(r.in(r.Masks, e.Path), content, e.Info)
}

// Link shows a symbolic link at path.
func (r *Root) Link(path, target string) error {
	if err := r.Folder(filepath.Dir(path)); err != nil {
		return err
	}
	return os.Symlink(target, r.in(r.Masks, path))
}

func readLink(path string) string {
	target, _ := os.Readlink(path)
	return target
}

func writeLike(path string, content io.Reader, like fs.FileInfo) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close(), imitate(path, like))
}

// imitate gives path the owner, mode and time of like, which may be nil.
func imitate(path string, like fs.FileInfo) error {
	if like == nil {
		return nil
	}
	if owner := like.Sys().(*syscall.Stat_t); os.Geteuid() == 0 {
		_ = os.Lchown(path, int(owner.Uid), int(owner.Gid))
	}
	return errors.Join(os.Chtimes(path, time.Time{}, like.ModTime()), os.Chmod(path, like.Mode()&modeBits))
}

// Seal makes each folder of the masks look like the one that it lies over, since
// an overlay takes a folder's mode and time from the top layer.
func (r *Root) Seal() error {
	if err := r.imitateFolders(); err != nil {
		return err
	}
	return imitate(r.Upper, lstat(r.Masks+"/."))
}

func (r *Root) imitateFolders() error {
	defer func() { r.fresh = nil }()
	for _, path := range r.fresh {
		e, isThere := r.folders[path]
		if !isThere {
			continue
		}
		var err error
		if e.IsDir() {
			err = imitate(r.in(r.Masks, path), e.Info)
		} else {
			err = os.Chmod(r.in(r.Masks, path), 0o755)
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) { // below a folder that cannot be entered
			return err
		}
	}
	return nil
}
