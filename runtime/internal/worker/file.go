package worker

import (
	"io"
	"slices"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"

	"cordon/runtime/internal/wire"
)

// file is a file or folder that the host holds open. The offset is kept here.
type file struct {
	host         *host
	handle       int64 // 0 once closed
	unopenedRoot bool
	dir, appends bool
	offset       int64
	known        known
}

// known is what the host has said of a file. It saves asking again, until the
// call changes any file.
type known struct {
	changes int
	stat    *wasys.Stat_t
	ahead   []byte // the bytes at aheadAt
	aheadAt int64
	atEnd   bool // whether the file ends with them
}

func (f *file) current() *known {
	if f.known.changes != f.host.changes {
		f.known = known{changes: f.host.changes, ahead: f.known.ahead[:0]}
	}
	return &f.known
}

func (f *file) ask(request wire.Frame) (wire.Frame, sys.Errno) {
	if f.unopenedRoot {
		if errno := f.open(".", sys.O_RDONLY, 0); errno != 0 {
			return wire.Frame{}, errno
		}
		f.unopenedRoot = false
	}
	request.A = f.handle
	if f.handle == 0 {
		return wire.Frame{}, sys.EBADF
	}
	return f.host.ask(request)
}

func (f *file) change(request wire.Frame) (wire.Frame, sys.Errno) {
	f.host.changes++
	return f.ask(request)
}

func (f *file) IsDir() (bool, sys.Errno) { return f.dir, 0 }
func (f *file) IsAppend() bool           { return f.appends }
func (f *file) Sync() sys.Errno          { return 0 } // nothing is on disk before the call ends
func (f *file) Datasync() sys.Errno      { return 0 }

func (f *file) SetAppend(enable bool) sys.Errno {
	f.appends = enable
	return 0
}

func (f *file) Dev() (uint64, sys.Errno) {
	stat, errno := f.Stat()
	return stat.Dev, errno
}

func (f *file) Ino() (wasys.Inode, sys.Errno) {
	stat, errno := f.Stat()
	return stat.Ino, errno
}

func (f *file) Stat() (wasys.Stat_t, sys.Errno) {
	if f.current().stat == nil {
		reply, errno := f.ask(wire.Frame{Kind: wire.Fstat})
		if errno != 0 {
			return wasys.Stat_t{}, errno
		}
		f.known.stat = new(wire.DecodeStat(reply.Data))
	}
	return *f.known.stat, 0
}

func (f *file) Read(p []byte) (int, sys.Errno) {
	n, errno := f.Pread(p, f.offset)
	f.offset += int64(n)
	return n, errno
}

func (f *file) Pread(p []byte, offset int64) (n int, errno sys.Errno) {
	if offset < 0 {
		return 0, sys.EINVAL
	}
	for k := f.current(); n < len(p); {
		at := offset + int64(n) - k.aheadAt
		if at >= 0 && at < int64(len(k.ahead)) {
			n += copy(p[n:], k.ahead[at:])
			continue
		} else if at >= 0 && k.atEnd {
			break
		}
		size := min(max(len(p)-n, wire.ReadAhead), wire.MaxChunk)
		reply, errno := f.ask(wire.Frame{Kind: wire.Read, B: offset + int64(n), C: int64(size)})
		if errno != 0 {
			return n, errno
		}
		used := copy(p[n:], reply.Data)
		n += used
		k.ahead, k.aheadAt, k.atEnd = append(k.ahead[:0], reply.Data[used:]...), offset+int64(n), len(reply.Data) < size
	}
	return n, 0
}

// position keeps go vet from taking Seek, whose signature is wazero's, for io.Seeker's.
type position = int64

func (f *file) Seek(offset position, whence int) (position, sys.Errno) {
	if f.dir { // wazero only ever goes back to the start
		_, errno := f.ask(wire.Frame{Kind: wire.Rewind})
		return 0, errno
	}
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		stat, errno := f.Stat()
		if errno != 0 {
			return 0, errno
		}
		offset += stat.Size
	default:
		return 0, sys.EINVAL
	}
	if offset < 0 {
		return 0, sys.EINVAL
	}
	f.offset = offset
	return offset, 0
}

func (f *file) Write(p []byte) (n int, errno sys.Errno) {
	if !f.appends {
		n, errno = f.Pwrite(p, f.offset)
		f.offset += int64(n)
		return n, errno
	}
	for chunk := range slices.Chunk(p, wire.MaxChunk) {
		reply, errno := f.change(wire.Frame{Kind: wire.Write, B: wire.AtEnd, Data: chunk})
		if errno != 0 {
			return n, errno
		}
		n, f.offset = n+int(reply.B), reply.C+reply.B
	}
	return n, 0
}

func (f *file) Pwrite(p []byte, offset int64) (n int, errno sys.Errno) {
	if offset < 0 {
		return 0, sys.EINVAL
	}
	for chunk := range slices.Chunk(p, wire.MaxChunk) {
		reply, errno := f.change(wire.Frame{Kind: wire.Write, B: offset + int64(n), Data: chunk})
		if errno != 0 {
			return n, errno
		}
		n += int(reply.B)
	}
	return n, 0
}

func (f *file) Truncate(size int64) sys.Errno {
	_, errno := f.change(wire.Frame{Kind: wire.Truncate, B: size})
	return errno
}

func (f *file) Utimens(atim, mtim int64) sys.Errno {
	_, errno := f.change(wire.Frame{Kind: wire.Futimens, B: atim, C: mtim})
	return errno
}

// Readdir returns fewer than n entries only at the end, as wazero expects.
func (f *file) Readdir(n int) (entries []sys.Dirent, errno sys.Errno) {
	for n <= 0 || len(entries) < n {
		count := wire.MaxEntries
		if n > 0 {
			count = min(count, n-len(entries))
		}
		reply, errno := f.ask(wire.Frame{Kind: wire.Readdir, B: int64(count)})
		if errno != 0 {
			return nil, errno
		}
		batch := wire.DecodeEntries(reply.Data)
		entries = append(entries, batch...)
		if len(batch) < count {
			break
		}
	}
	return entries, 0
}

func (f *file) Close() sys.Errno {
	if f.handle != 0 && f.host.inCall {
		f.host.conn.Queue(wire.Frame{Kind: wire.Close, A: f.handle})
	}
	*f = file{host: f.host}
	return 0
}
