package keeper

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Keeper is the host's hold on a keeper. It is safe for concurrent use.
type Keeper struct {
	// Memory is a folder on a tmpfs that only the keeper has mounted.
	Memory Folder

	process *os.Process
	memory  *os.File
	sending sync.Mutex
	control channel
}

// A Folder goes by one path in the host and by another in the keeper.
type Folder struct{ Host, Keeper string }

// Join returns the folder called name in f.
func (f Folder) Join(name string) Folder { return Folder{f.Host + "/" + name, f.Keeper + "/" + name} }

// An Overlay is one mount. Its paths are the keeper's, and pass through no link.
type Overlay struct {
	// Lower lists the top layer first.
	Lower               []string
	Upper, Work, Merged string
	// IsCache lets it do with its top lower layer alone, if the kernel refuses another.
	IsCache bool
}

// A Launch is a program to start once its overlays are mounted.
type Launch struct {
	Overlays  []Overlay
	Path      string
	Args, Env []string
	// HostNetwork leaves the program in the host's network. Otherwise it has a
	// loopback alone, which it shares with launches of the same Loopback, if that is set.
	HostNetwork bool
	Loopback    string
	// Connect, if set, is called in the host for each TCP connection that it begins on the loopback.
	Connect ConnectFunc `json:"-"`
}

// A MountError says that the kernel refused an overlay.
type MountError struct{ Reason string }

func (e *MountError) Error() string { return e.Reason }

// request has one field set. The keeper answers on the channel that comes with it.
type request struct {
	Launch *Launch
	Socket *socketRequest
	Remove string
	// EndLoopback is the name of one.
	EndLoopback string
}

type socketRequest struct {
	Loopback     string
	Domain, Kind int
}

type reply struct {
	Failure string
	// Refused marks a failure to mount.
	Refused bool
	Exit    int
}

func (r reply) err() error {
	switch {
	case r.Refused:
		return &MountError{r.Failure}
	case r.Failure != "":
		return errors.New(r.Failure)
	}
	return nil
}

// Start runs a keeper that owns the empty folder dir. The error says why this
// machine cannot stage commands.
func Start(dir string) (*Keeper, error) {
	control, theirs, err := newChannel()
	if err != nil {
		return nil, err
	}
	k := &Keeper{control: control}
	k.process, err = os.StartProcess("/proc/self/exe", []string{processName, dir}, &os.ProcAttr{
		Dir: "/", Env: []string{}, Files: []*os.File{theirs},
		Sys: &syscall.SysProcAttr{
			Setsid: true, Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: mappings("uid_map", os.Geteuid()), GidMappings: mappings("gid_map", os.Getegid()),
		},
	})
	theirs.Close()
	if err != nil {
		control.socket.Close()
		return nil, fmt.Errorf("the kernel refuses a user namespace: %w", errors.Unwrap(err))
	}
	files, err := await(control)
	if err != nil {
		k.Close()
		return nil, err
	}
	k.memory = files[0]
	k.Memory = Folder{Host: descriptorPath(k.memory), Keeper: memoryFolder(dir)}
	return k, nil
}

// mappings makes the user root in the namespace. Root itself keeps every id,
// since an overlay cannot copy up a file whose owner has none.
func mappings(table string, id int) []syscall.SysProcIDMap {
	own, err := os.ReadFile("/proc/self/" + table)
	if err != nil || os.Geteuid() != 0 || os.Getegid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: 0, HostID: id, Size: 1}}
	}
	var all []syscall.SysProcIDMap
	for line := range strings.Lines(string(own)) {
		var first, outer, size int
		if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
			all = append(all, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return all
}

var errGone = errors.New("the process that keeps the sandboxes has ended")

func await(c channel) ([]*os.File, error) {
	answer, files, err := receive[reply](c)
	if err != nil {
		return nil, errGone
	}
	return files, answer.err()
}

// ask returns the request's own channel, and the files of the first reply on it.
func (k *Keeper) ask(r request, files ...*os.File) (channel, []*os.File, error) {
	own, theirs, err := newChannel()
	if err != nil {
		return channel{}, nil, err
	}
	k.sending.Lock()
	err = send(k.control, r, append([]*os.File{theirs}, files...)...)
	k.sending.Unlock()
	theirs.Close()
	if err == nil {
		files, err = await(own)
	}
	if err != nil {
		own.socket.Close()
		return channel{}, nil, err
	}
	return own, files, nil
}

// Socket returns a new socket of a private loopback, for the host to bind or connect.
func (k *Keeper) Socket(loopback string, domain, kind int) (*os.File, error) {
	own, files, err := k.ask(request{Socket: &socketRequest{loopback, domain, kind}})
	if err != nil {
		return nil, err
	}
	own.socket.Close()
	return files[0], nil
}

// EndLoopback lets a private loopback go once nothing uses it.
func (k *Keeper) EndLoopback(name string) {
	if own, _, err := k.ask(request{EndLoopback: name}); err == nil {
		own.socket.Close()
	}
}

// Remove deletes a folder of the keeper's, whatever modes a command left in it.
func (k *Keeper) Remove(dir string) {
	if own, _, err := k.ask(request{Remove: dir}); err == nil {
		own.socket.Close()
	}
}

// HasEnded reports whether something has killed the keeper.
func (k *Keeper) HasEnded() bool {
	control := []unix.PollFd{{Fd: int32(k.control.socket.Fd())}}
	_, err := unix.Poll(control, 0)
	return err == nil && control[0].Revents&unix.POLLHUP != 0
}

// Close kills every child, and waits until the keeper has removed its folder.
func (k *Keeper) Close() {
	k.control.hangUp()
	_, _ = await(k.control)
	go func() { _, _ = k.process.Wait() }() // which takes until the kernel has freed its mounts
	k.sending.Lock()
	defer k.sending.Unlock()
	k.control.socket.Close()
	if k.memory != nil {
		k.memory.Close()
	}
}

// A Child is a program that the keeper has started. Close it afterwards.
type Child struct {
	// Merged holds the host's path to each overlay's mount.
	Merged []string

	mounts  []*os.File
	asking  sync.Mutex
	orders  channel
	outcome channel
}

// Launch starts a program with files as its descriptors, counting from 0.
func (k *Keeper) Launch(launch Launch, files []*os.File) (*Child, error) {
	orders, passed, err := k.ask(request{Launch: &launch}, files...)
	if err != nil {
		return nil, err
	}
	c := &Child{orders: orders, outcome: channel{passed[0]}, mounts: passed[2:]}
	go serveConnects(channel{passed[1]}, launch.Connect)
	for _, mount := range c.mounts {
		c.Merged = append(c.Merged, descriptorPath(mount))
	}
	return c, nil
}

// Wait returns the exit status, as a shell gives it. Call it once.
func (c *Child) Wait() int {
	answer, _, err := receive[reply](c.outcome)
	if err != nil {
		return 128 + int(syscall.SIGKILL) // it died with the keeper
	}
	return answer.Exit
}

// Kill ends the program at once.
func (c *Child) Kill() { c.orders.hangUp() }

// Remount has the overlays forget what they have seen of their lower layers.
func (c *Child) Remount() {
	c.asking.Lock()
	defer c.asking.Unlock()
	if send(c.orders, struct{}{}) == nil {
		_, _ = await(c.orders)
	}
}

// Close kills the program and waits until its overlays are unmounted.
func (c *Child) Close() {
	c.asking.Lock()
	defer c.asking.Unlock()
	closeAll(c.mounts)
	c.orders.hangUp()
	_, _ = await(c.orders)
	c.orders.socket.Close()
	c.outcome.socket.Close()
}

func descriptorPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }
