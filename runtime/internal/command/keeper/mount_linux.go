package keeper

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const mountFlags = unix.MS_NOSUID | unix.MS_NODEV

// mount names the layers by descriptors. So no character of a path is read as
// an option, and no link that was swapped in is followed.
func (o Overlay) mount() error {
	var layers []string
	for _, path := range slices.Concat([]string{o.Upper, o.Work}, o.Lower) {
		folder, err := openAt(unix.AT_FDCWD, path, unix.O_PATH|unix.O_DIRECTORY, unix.RESOLVE_NO_SYMLINKS)
		if err != nil {
			return err
		}
		defer folder.Close()
		layers = append(layers, descriptorPath(folder))
	}
	// Without volatile, every unmount would flush the whole disk. With an index, a
	// cache could not be mounted again until its last mount is gone.
	options := "userxattr,volatile,index=off,upperdir=" + layers[0] + ",workdir=" + layers[1] + ",lowerdir=" + strings.Join(layers[2:], ":")
	return unix.Mount("overlay", o.Merged, "overlay", mountFlags, options)
}

func (o Overlay) remount() { _ = unix.Mount("", o.Merged, "", unix.MS_REMOUNT|mountFlags, "") }

func (o Overlay) unmount() { _ = unix.Unmount(o.Merged, unix.MNT_DETACH) }

func openAt(dir int, path string, flags, resolve uint64) (*os.File, error) {
	fd, err := unix.Openat2(dir, path, &unix.OpenHow{Flags: flags | unix.O_CLOEXEC, Resolve: resolve})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
