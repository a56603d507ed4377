package keeper

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/wall"
)

// An overlay renames a folder only if all of it is in the upper layer, and else
// gives EXDEV, which git and most libraries take for a failure. So each rename
// waits until its folder has been moved up. The command may change the arguments
// meanwhile, which is harmless: nothing is decided here, and all stays in the overlay.

// prepareFolder moves up what is about to be renamed, if it is a folder on one of devices.
func (n *notification) prepareFolder(devices []uint64) {
	dir, address := int32(n.arguments[0]), n.arguments[1]
	if wall.IsPlainRename(n.call) {
		dir, address = unix.AT_FDCWD, n.arguments[0]
	}
	name := strings.TrimRight(n.readString(address), "/")
	start, resolve := fmt.Sprintf("fd/%d", dir), uint64(unix.RESOLVE_NO_MAGICLINKS)
	if path.IsAbs(name) {
		start, resolve = "root", resolve|unix.RESOLVE_IN_ROOT
	} else if dir == unix.AT_FDCWD {
		start = "cwd"
	}
	from, err := os.OpenFile(fmt.Sprintf("/proc/%d/%s", n.thread, start), unix.O_PATH, 0)
	if err != nil {
		return
	}
	defer from.Close()
	above, base := path.Split(name)
	parent, err := openAt(int(from.Fd()), above+".", unix.O_PATH|unix.O_DIRECTORY, resolve)
	if err != nil {
		return
	}
	defer parent.Close()
	var stat unix.Stat_t
	isFolder := unix.Fstatat(int(parent.Fd()), base, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR
	if isFolder && slices.Contains(devices, deviceOf(parent)) {
		moveUp(int(parent.Fd()), base, fmt.Sprintf(".cordon-rename-%x", n.id))
	}
}

func (n *notification) readString(address uint64) string {
	// A read stops at the first piece that is not mapped, so the pieces end with the page.
	buffer := make([]byte, unix.PathMax)
	first := unix.PathMax - int(address%unix.PathMax)
	local := []unix.Iovec{{Base: &buffer[0]}}
	local[0].SetLen(len(buffer))
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: first}, {Base: uintptr(address) + uintptr(first), Len: len(buffer) - first}}
	_, _ = unix.ProcessVMReadv(int(n.thread), local, remote, 0)
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

func deviceOf(folder *os.File) uint64 {
	var stat unix.Stat_t
	_ = unix.Fstat(int(folder.Fd()), &stat)
	return stat.Dev
}

// moveUp leaves the folder name as it was, but wholly in the upper layer.
func moveUp(parent int, name, spare string) {
	if move(parent, name, parent, spare) == nil {
		_ = unix.Renameat(parent, spare, parent, name)
	}
}

// move renames an entry, a folder of a lower layer piece by piece. If that
// fails, it puts back the pieces.
func move(fromDir int, from string, toDir int, to string) error {
	err := unix.Renameat(fromDir, from, toDir, to)
	if !errors.Is(err, unix.EXDEV) {
		return err
	}
	const beneath = unix.RESOLVE_NO_SYMLINKS | unix.RESOLVE_NO_XDEV | unix.RESOLVE_BENEATH
	old, err := openAt(fromDir, from, unix.O_RDONLY|unix.O_DIRECTORY, beneath)
	if err != nil {
		return err
	}
	defer old.Close()
	var stat unix.Stat_t
	names, err := old.Readdirnames(-1)
	if err = errors.Join(err, unix.Fstat(int(old.Fd()), &stat)); err != nil {
		return err
	}
	if err := unix.Mkdirat(toDir, to, 0o700); err != nil {
		return err
	}
	made, err := openAt(toDir, to, unix.O_RDONLY|unix.O_DIRECTORY, beneath)
	if err != nil {
		return err
	}
	defer made.Close()
	moved := 0
	for ; moved < len(names) && err == nil; moved++ {
		err = move(int(old.Fd()), names[moved], int(made.Fd()), names[moved])
	}
	if err == nil {
		err = unix.Unlinkat(fromDir, from, unix.AT_REMOVEDIR)
	}
	if err != nil {
		for _, name := range names[:moved] {
			_ = unix.Renameat(int(made.Fd()), name, int(old.Fd()), name)
		}
		_ = unix.Unlinkat(toDir, to, unix.AT_REMOVEDIR)
		return err
	}
	_ = unix.Fchmod(int(made.Fd()), stat.Mode&0o7777)
	return nil
}
