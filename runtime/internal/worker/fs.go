package worker

import (
	"bytes"
	"io/fs"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"

	"cordon/runtime/internal/wire"
)

// hostFS passes every operation to the host, which decides it.
type hostFS struct {
	sys.UnimplementedFS // WASI has no chmod
	host                *host
}

func (h hostFS) OpenFile(path string, flag sys.Oflag, perm fs.FileMode) (sys.File, sys.Errno) {
	f := &file{host: h.host}
	// wazero opens the root before anything else, and cannot bear a failure.
	if path == "." && flag == sys.O_RDONLY {
		f.dir, f.unopenedRoot = true, true
	} else if errno := f.open(path, flag, perm); errno != 0 {
		return nil, errno
	}
	h.host.openedFolder = f.dir
	return f, 0
}

func (f *file) open(path string, flag sys.Oflag, perm fs.FileMode) sys.Errno {
	if flag&(sys.O_TRUNC|sys.O_CREAT) != 0 {
		f.host.changes++
	}
	reply, errno := f.host.ask(wire.Frame{Kind: wire.Open, Text: path, A: int64(flag), B: int64(perm)})
	if errno != 0 {
		return errno
	}
	stat := wire.DecodeStat(reply.Data)
	f.handle, f.dir, f.appends = reply.B, stat.Mode.IsDir(), flag&sys.O_APPEND != 0
	f.known = known{changes: f.host.changes, stat: &stat, ahead: bytes.Clone(reply.Data[wire.StatSize:]), atEnd: reply.C == 1}
	return 0
}

func (h hostFS) Stat(path string) (wasys.Stat_t, sys.Errno)  { return h.stat(wire.Stat, path) }
func (h hostFS) Lstat(path string) (wasys.Stat_t, sys.Errno) { return h.stat(wire.Lstat, path) }

func (h hostFS) stat(kind wire.Kind, path string) (wasys.Stat_t, sys.Errno) {
	reply, errno := h.host.ask(wire.Frame{Kind: kind, Text: path})
	if errno != 0 {
		return wasys.Stat_t{}, errno
	}
	return wire.DecodeStat(reply.Data), 0
}

func (h hostFS) Readlink(path string) (string, sys.Errno) {
	reply, errno := h.host.ask(wire.Frame{Kind: wire.Readlink, Text: path})
	return reply.Text, errno
}

func (h hostFS) Mkdir(path string, perm fs.FileMode) sys.Errno {
	return h.change(wire.Frame{Kind: wire.Mkdir, Text: path, A: int64(perm)})
}

func (h hostFS) Utimens(path string, atim, mtim int64) sys.Errno {
	return h.change(wire.Frame{Kind: wire.Utimens, Text: path, B: atim, C: mtim})
}

func (h hostFS) Rmdir(path string) sys.Errno {
	return h.change(wire.Frame{Kind: wire.Rmdir, Text: path})
}
func (h hostFS) Unlink(path string) sys.Errno {
	return h.change(wire.Frame{Kind: wire.Unlink, Text: path})
}

func (h hostFS) Rename(from, to string) sys.Errno  { return h.changeTwo(wire.Rename, from, to) }
func (h hostFS) Link(from, to string) sys.Errno    { return h.changeTwo(wire.Link, from, to) }
func (h hostFS) Symlink(from, to string) sys.Errno { return h.changeTwo(wire.Symlink, from, to) }

func (h hostFS) changeTwo(kind wire.Kind, from, to string) sys.Errno {
	if len(to) > wire.MaxText {
		return sys.ENAMETOOLONG
	}
	return h.change(wire.Frame{Kind: kind, Text: from, Data: []byte(to)})
}

func (h hostFS) change(request wire.Frame) sys.Errno {
	_, errno := h.host.change(request)
	return errno
}
