package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// An installer that succeeds in a home which is then discarded leaves a puzzle
// for the next command. So the home is held open, and looked at once more.

// installFolders are where pip, pipx, uv, Go and Cargo install in a home.
var installFolders = []string{".local/bin", ".local/lib", "go/bin", ".cargo/bin"}

const (
	// homeInterval is longer than most commands take, and shorter than any installer.
	homeInterval = 50 * time.Millisecond
	// maxInstalls bounds the names that are read in one folder.
	maxInstalls = 256
)

// watchHome takes the sandbox's first process. Call the result once the sandbox
// is empty: it returns a folder of the home that was installed into, or "".
func (b *box) watchHome(pid int) (finish func() string) {
	ended, found := make(chan struct{}), make(chan string)
	go func() {
		for {
			select {
			case <-ended:
				found <- ""
				return
			case <-time.After(homeInterval):
			}
			if home, err := b.openHome("/proc/" + strconv.Itoa(pid) + "/root"); err == nil {
				<-ended
				folder := b.installedIn(home)
				unix.Close(home)
				found <- folder
				return
			}
		}
	}()
	return func() string {
		close(ended)
		return <-found
	}
}

// openHome fails until bubblewrap has laid out the sandbox.
func (b *box) openHome(root string) (home int, err error) {
	top, err := unix.Open(root, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(top)
	if unix.Faccessat(top, "proc/self", unix.F_OK, 0) == nil { // it is still the host's
		return -1, unix.EAGAIN
	}
	return unix.Openat2(top, b.view.home[1:], &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// installedIn follows no link and enters no mount, so it tells nothing of the host.
func (b *box) installedIn(home int) string {
	how := unix.OpenHow{Flags: unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS | unix.RESOLVE_NO_XDEV}
	for _, folder := range installFolders {
		fd, err := unix.Openat2(home, folder, &how)
		if err != nil {
			continue
		}
		listing := os.NewFile(uintptr(fd), folder)
		names, _ := listing.Readdirnames(maxInstalls)
		listing.Close()
		for _, name := range names {
			if !b.view.mounts.anyWithin(filepath.Join(b.view.home, folder, name)) {
				return "~/" + folder
			}
		}
	}
	return ""
}

// LostInstall returns, once the sandbox is empty, a folder of the discarded home
// that the command installed into, or "".
func (b *box) LostInstall() string { return b.lostInstall }
