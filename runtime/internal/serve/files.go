package serve

import (
	"io"
	"io/fs"
	"strconv"

	"github.com/tetratelabs/wazero/experimental/sys"
	wasys "github.com/tetratelabs/wazero/sys"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/wire"
)

// TooManyFiles is the limit on descriptors, which the worker also enforces.
func TooManyFiles() *call.LimitError {
	return &call.LimitError{Limit: "open files", Value: strconv.Itoa(wire.MaxDescriptors)}
}

func status(errno sys.Errno) (wire.Frame, error) { return wire.Frame{A: int64(errno)}, nil }

func described(stat wasys.Stat_t, errno sys.Errno) (wire.Frame, error) {
	return wire.Frame{A: int64(errno), Data: wire.AppendStat(nil, stat)}, nil
}

func (s *server) useFiles(r wire.Frame) (wire.Frame, error) {
	if len(r.Data) > wire.MaxChunk {
		return wire.Frame{}, malformed("%d bytes in a request about a file", len(r.Data))
	}
	switch r.Kind {
	case wire.Open:
		return s.openFile(r.Text, sys.Oflag(r.A), fs.FileMode(r.B).Perm())
	case wire.Stat:
		return described(s.Files.Stat(r.Text))
	case wire.Lstat:
		return described(s.Files.Lstat(r.Text))
	case wire.Mkdir:
		return status(s.Files.Mkdir(r.Text, fs.FileMode(r.A).Perm()))
	case wire.Rmdir:
		return status(s.Files.Rmdir(r.Text))
	case wire.Unlink:
		return status(s.Files.Unlink(r.Text))
	case wire.Rename:
		return status(s.Files.Rename(r.Text, string(r.Data)))
	case wire.Link:
		return status(s.Files.Link(r.Text, string(r.Data)))
	case wire.Symlink:
		return status(s.Files.Symlink(r.Text, string(r.Data)))
	case wire.Utimens:
		return status(s.Files.Utimens(r.Text, r.B, r.C))
	case wire.Readlink:
		target, errno := s.Files.Readlink(r.Text)
		return wire.Frame{A: int64(errno), Text: target}, nil
	}
	if file := s.open[r.A]; file != nil {
		return s.useHandle(file, r)
	}
	return wire.Frame{}, malformed("a request of kind %d for handle %d", r.Kind, r.A)
}

// openFile answers with the file's first bytes too, which for most files are all.
func (s *server) openFile(path string, flag sys.Oflag, perm fs.FileMode) (wire.Frame, error) {
	if len(s.open) >= wire.MaxDescriptors {
		return wire.Frame{}, TooManyFiles()
	}
	file, errno := s.Files.OpenFile(path, flag, perm)
	if errno != 0 {
		return status(errno)
	}
	stat, errno := file.Stat()
	if errno != 0 {
		_ = file.Close()
		return status(errno)
	}
	s.lastHandle++
	s.open[s.lastHandle] = file

	var ahead int
	if stat.Mode.IsRegular() && flag&sys.O_WRONLY == 0 {
		ahead = int(min(stat.Size, wire.ReadAhead-1)) + 1 // one more, to meet the end
	}
	buffer := s.space(wire.StatSize + ahead)
	reply := wire.Frame{B: s.lastHandle, Data: wire.AppendStat(buffer[:0], stat)}
	if ahead > 0 {
		if n, errno := file.Pread(buffer[wire.StatSize:], 0); errno == 0 {
			reply.Data = buffer[:wire.StatSize+n]
			if n < ahead {
				reply.C = 1
			}
		}
	}
	return reply, nil
}

func (s *server) useHandle(file sys.File, r wire.Frame) (wire.Frame, error) {
	switch r.Kind {
	case wire.Close:
		delete(s.open, r.A)
		return status(file.Close())
	case wire.Fstat:
		return described(file.Stat())
	case wire.Truncate:
		return status(file.Truncate(r.B))
	case wire.Futimens:
		return status(file.Utimens(r.B, r.C))
	case wire.Rewind:
		_, errno := file.Seek(0, io.SeekStart)
		return status(errno)
	case wire.Read:
		if r.C < 0 || r.C > wire.MaxChunk {
			return wire.Frame{}, malformed("a read of %d bytes", r.C)
		}
		buffer := s.space(int(r.C))
		n, errno := file.Pread(buffer, r.B)
		return wire.Frame{A: int64(errno), Data: buffer[:n]}, nil
	case wire.Write:
		if r.B == wire.AtEnd {
			stat, errno := file.Stat()
			if errno != 0 {
				return status(errno)
			}
			r.B = stat.Size
		}
		n, errno := file.Pwrite(r.Data, r.B)
		return wire.Frame{A: int64(errno), B: int64(n), C: r.B}, nil
	case wire.Readdir:
		if r.B <= 0 || r.B > wire.MaxEntries {
			return wire.Frame{}, malformed("a request for %d entries", r.B)
		}
		entries, errno := file.Readdir(int(r.B))
		return wire.Frame{A: int64(errno), Data: wire.AppendEntries(nil, entries)}, nil
	}
	return wire.Frame{}, malformed("a request of kind %d", r.Kind)
}
