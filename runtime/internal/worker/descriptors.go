package worker

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"

	"cordon/runtime/internal/wire"
)

// Error numbers of WASI.
const (
	errnoBadDescriptor = 8
	errnoFault         = 21
	errnoInvalid       = 28
	errnoIsFolder      = 31
	errnoNameTooLong   = 37
	errnoNotSocket     = 57
	errnoNotCapable    = 76
)

// Flags of path_open.
const (
	followLinks  = 1 << 0
	openCreate   = 1 << 0
	openTruncate = 1 << 3
	flagAppend   = 1 << 0
	syncFlags    = 1<<1 | 1<<3 | 1<<4
)

// The rights of a descriptor that are needed by name.
const (
	rightRead       = 1 << 1
	rightSeek       = 1 << 2
	rightWrite      = 1 << 6
	rightCreateFile = 1 << 10
	rightTruncate   = 1 << 19
)

// neededRights returns those that a function needs of its first descriptor and of its second.
func neededRights(function string) [2]uint64 {
	return map[string][2]uint64{
		"fd_datasync": {1 << 0}, "fd_read": {rightRead}, "fd_pread": {rightRead | rightSeek}, "fd_seek": {rightSeek},
		"fd_fdstat_set_flags": {1 << 3}, "fd_sync": {1 << 4}, "fd_tell": {1 << 5}, "fd_write": {rightWrite},
		"fd_pwrite": {rightWrite | rightSeek}, "fd_advise": {1 << 7}, "fd_allocate": {1 << 8}, "path_create_directory": {1 << 9},
		"path_link": {1 << 11, 1 << 12}, "path_open": {1 << 13}, "fd_readdir": {1 << 14}, "path_readlink": {1 << 15},
		"path_rename": {1 << 16, 1 << 17}, "path_filestat_get": {1 << 18}, "path_filestat_set_times": {1 << 20},
		"fd_filestat_get": {1 << 21}, "fd_filestat_set_size": {1 << 22}, "fd_filestat_set_times": {1 << 23},
		"path_symlink": {1 << 24}, "path_remove_directory": {1 << 25}, "path_unlink_file": {1 << 26},
	}[function]
}

// A descriptor is one that the guest holds. wazero's own have no rights and few
// flags, and its first four cannot be renumbered, so the guest's stand before them.
// Their rights are the guest's promise to itself: what it may do, the host decides.
type descriptor struct {
	open, isFolder bool
	inner          uint64 // wazero's number
	// dropped and droppedBelow are the rights given up, for itself and for what is
	// opened through it. unopened is reading or writing, if it is not open for that.
	dropped, droppedBelow, unopened uint64
	syncFlags                       uint16
}

// firstDescriptors are the three streams and the workspace.
var firstDescriptors = [...]descriptor{{open: true}, {open: true, inner: 1}, {open: true, inner: 2}, {open: true, inner: 3, isFolder: true}}

// descriptor returns nil for a number that is not open.
func (s *system) descriptor(number uint64) *descriptor {
	number = uint64(uint32(number))
	if number < uint64(len(s.descriptors)) && s.descriptors[number].open {
		return &s.descriptors[number]
	}
	return nil
}

func (s *system) addDescriptor(d descriptor) uint32 {
	number := slices.IndexFunc(s.descriptors, func(d descriptor) bool { return !d.open })
	if number < 0 {
		number = len(s.descriptors)
		s.descriptors = append(s.descriptors, descriptor{})
	}
	if number >= len(firstDescriptors)+wire.MaxDescriptors {
		panic(&ending{outcome: wire.OutOfDescriptors})
	}
	s.descriptors[number] = d
	return uint32(number)
}

// withDescriptors lets wazero's function take the guest's descriptors.
func (s *system) withDescriptors(name string, params []string, inner api.GoFunc) api.GoFunc {
	var places []int
	for i, param := range params {
		if strings.HasSuffix(param, "fd") && !strings.HasPrefix(param, "result") {
			places = append(places, i)
		}
	}
	if places == nil {
		return inner
	}
	needs, run := neededRights(name), s.descriptorFunction(name, inner)
	return func(ctx context.Context, stack []uint64) {
		first := s.descriptor(stack[places[0]])
		for i, place := range places {
			switch d := s.descriptor(stack[place]); {
			case d == nil:
				stack[0] = errnoBadDescriptor
				return
			case d.dropped&needs[i] != 0:
				stack[0] = errnoNotCapable
				return
			default:
				stack[place] = d.inner
			}
		}
		stack[0] = run(ctx, first, stack)
	}
}

// A descriptorFunction returns the error number. Its stack has wazero's descriptors.
type descriptorFunction func(ctx context.Context, d *descriptor, stack []uint64) uint64

func (s *system) descriptorFunction(name string, inner api.GoFunc) descriptorFunction {
	forward := func(ctx context.Context, _ *descriptor, stack []uint64) uint64 {
		inner(ctx, stack)
		return uint64(uint32(stack[0]))
	}
	switch name {
	case "path_open":
		return s.pathOpen(forward)
	case "fd_close":
		return func(ctx context.Context, d *descriptor, stack []uint64) uint64 {
			d.open = false
			return forward(ctx, d, stack)
		}
	case "fd_renumber":
		return s.renumber
	case "fd_fdstat_get":
		return s.describe(forward)
	case "fd_fdstat_set_rights":
		return setRights
	case "fd_fdstat_set_flags":
		return func(ctx context.Context, d *descriptor, stack []uint64) uint64 {
			d.syncFlags = uint16(stack[1] & syncFlags)
			stack[1] &^= syncFlags // a staged write is as safe as it can be at once
			return forward(ctx, d, stack)
		}
	case "fd_allocate":
		return func(ctx context.Context, d *descriptor, stack []uint64) uint64 {
			if d.isFolder {
				return errnoIsFolder
			}
			return forward(ctx, d, stack)
		}
	case "fd_prestat_dir_name": // wazero wants a buffer no longer than the name, which is "/"
		return func(ctx context.Context, d *descriptor, stack []uint64) uint64 {
			if uint32(stack[2]) == 0 {
				return errnoNameTooLong
			}
			stack[2] = 1
			return forward(ctx, d, stack)
		}
	case "path_filestat_set_times": // unless it follows links, wazero opens the path for writing
		return func(ctx context.Context, d *descriptor, stack []uint64) uint64 {
			if errno := forward(ctx, d, stack); errno != errnoIsFolder {
				return errno
			}
			stack[0], stack[1] = d.inner, followLinks
			return forward(ctx, d, stack)
		}
	case "sock_accept", "sock_recv", "sock_send", "sock_shutdown":
		return func(context.Context, *descriptor, []uint64) uint64 { return errnoNotSocket }
	}
	return forward
}

func (s *system) pathOpen(forward descriptorFunction) descriptorFunction {
	return func(ctx context.Context, folder *descriptor, stack []uint64) uint64 {
		how, access, flags, result := stack[4], stack[5]&(rightRead|rightWrite), stack[7], stack[8]
		if how&openCreate != 0 && folder.dropped&rightCreateFile != 0 || how&openTruncate != 0 && folder.dropped&rightTruncate != 0 {
			return errnoNotCapable
		}
		if errno := forward(ctx, folder, stack); errno != 0 {
			return errno
		}
		number, _ := s.span(result, 4) // wazero has just written there
		d := descriptor{
			open: true, isFolder: s.host.openedFolder, inner: uint64(binary.LittleEndian.Uint32(number)),
			dropped: folder.droppedBelow, droppedBelow: folder.droppedBelow, syncFlags: uint16(flags & syncFlags),
		}
		switch { // as wazero chooses
		case access != 0:
			d.unopened = (rightRead | rightWrite) &^ access
		case how&(openCreate|openTruncate) == 0 && flags&flagAppend == 0:
			d.unopened = rightWrite
		}
		binary.LittleEndian.PutUint32(number, s.addDescriptor(d))
		return 0
	}
}

func (s *system) renumber(ctx context.Context, from *descriptor, stack []uint64) uint64 {
	to := s.descriptor(stack[1])
	if to == nil && int32(stack[1]) >= wire.MaxDescriptors {
		panic(&ending{outcome: wire.OutOfDescriptors})
	} else if to == nil {
		return errnoBadDescriptor
	} else if to != from {
		stack[0] = to.inner
		s.wasi["fd_close"].GoFunction().(api.GoModuleFunction).Call(ctx, s.standIn, stack)
		*to, *from = *from, descriptor{}
	}
	return 0
}

// describe adds to the fdstat that wazero writes.
func (s *system) describe(forward descriptorFunction) descriptorFunction {
	return func(ctx context.Context, d *descriptor, stack []uint64) uint64 {
		result := stack[1]
		if errno := forward(ctx, d, stack); errno != 0 {
			return errno
		}
		stat, _ := s.span(result, 24) // wazero has just written there
		le := binary.LittleEndian
		le.PutUint16(stat[2:], le.Uint16(stat[2:])|d.syncFlags)
		le.PutUint64(stat[8:], le.Uint64(stat[8:])&^(d.dropped|d.unopened))
		le.PutUint64(stat[16:], le.Uint64(stat[16:])&^d.droppedBelow)
		return 0
	}
}

func setRights(_ context.Context, d *descriptor, stack []uint64) uint64 {
	own, below := stack[1], stack[2]
	if own&(d.dropped|d.unopened) != 0 || below&d.droppedBelow != 0 {
		return errnoNotCapable
	}
	d.dropped, d.droppedBelow = ^own, ^below
	return 0
}
