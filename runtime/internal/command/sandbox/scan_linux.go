package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"cordon/runtime/internal/vfs"
)

// maxScannedPath keeps every mask's path within the system's limit.
const maxScannedPath = unix.PathMax - 512

// A scan finds what must be hidden in a folder that is readable whole. It runs
// before every command, so it reads names only, on every processor.
type scan struct {
	*view
	ctx     context.Context
	workers errgroup.Group
	seen    atomic.Int64

	mu sync.Mutex
	// gits are the entries called .git.
	hidden, gits []string
}

var listings = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// scanFolder reads the folder real, which the command will see at path.
func (v *view) scanFolder(ctx context.Context, real, path string) (*scan, error) {
	s := &scan{view: v, ctx: ctx}
	s.workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	fd, err := unix.Open(real, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot confine the command: %s: %w", path, err)
	}
	s.folder(fd, path, false)
	_ = s.workers.Wait()
	if s.seen.Load() > maxEntries {
		return nil, errTooManyFiles
	}
	return s, ctx.Err()
}

func (s *scan) note(list *[]string, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, path)
}

// folder closes fd. In a sparse folder every entry needs a decision of its own.
func (s *scan) folder(fd int, path string, isSparse bool) {
	defer unix.Close(fd)
	type subfolder struct {
		name     string
		isSparse bool
	}
	var subfolders []subfolder
	err := s.list(fd, func(name string, isDir bool) {
		seen := readOnly
		if strings.HasPrefix(name, vfs.ReservedPrefix) {
			seen = absent
		} else if isSparse || s.Files.CouldDeny(name) {
			seen = s.granted(path+"/"+name, isDir)
		}
		switch {
		case seen == absent, isDir && len(path)+len(name) > maxScannedPath:
			s.note(&s.hidden, path+"/"+name)
			return
		case isDir:
			subfolders = append(subfolders, subfolder{name, seen == sparse})
		}
		s.noteManifest(name)
		if name == ".git" {
			s.note(&s.gits, path+"/"+name)
		}
	})
	if err != nil {
		s.note(&s.hidden, path)
		return
	}
	for _, sub := range subfolders {
		if s.ctx.Err() != nil || s.seen.Load() > maxEntries {
			return
		}
		inner, err := unix.Openat(fd, sub.name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err == unix.ENOENT {
			continue
		} else if err != nil { // there is no telling what it holds
			s.note(&s.hidden, path+"/"+sub.name)
			continue
		}
		read := func() error {
			s.folder(inner, path+"/"+sub.name, sub.isSparse)
			return nil
		}
		if !s.workers.TryGo(read) {
			_ = read()
		}
	}
}

// list reads the kernel's linux_dirent64 records.
func (s *scan) list(fd int, visit func(name string, isDir bool)) error {
	const sizeAt, typeAt, nameAt = 16, 18, 19
	buffer := listings.Get().(*[32 << 10]byte)
	defer listings.Put(buffer)
	for {
		size, err := unix.Getdents(fd, buffer[:])
		if err == unix.EINTR {
			continue
		} else if err != nil || size == 0 {
			return err
		}
		count := int64(0)
		for rest := buffer[:size]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[sizeAt:]):] {
			name := string(rest[nameAt : nameAt+bytes.IndexByte(rest[nameAt:], 0)])
			isDir := rest[typeAt] == unix.DT_DIR
			if rest[typeAt] == unix.DT_UNKNOWN {
				var stat unix.Stat_t
				isDir = unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR
			}
			if name != "." && name != ".." {
				count++
				visit(name, isDir)
			}
		}
		s.seen.Add(count)
	}
}
