package keeper

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/wall"
)

// launch mounts, starts the program, and serves the host's orders until it hangs up.
func (s *server) launch(l Launch, host channel, files []*os.File) error {
	defer closeAll(files)
	var mounts []*os.File
	for _, o := range l.Overlays {
		err := o.mount()
		if err != nil && o.IsCache {
			o.Lower = o.Lower[:1]
			err = o.mount()
		}
		if err != nil {
			return &MountError{fmt.Sprintf("the kernel refuses an overlay on %s (%v): it may hold a mount, or lie on a file system that overlays do not take", o.Lower[len(o.Lower)-1], err)}
		}
		mount, err := os.OpenFile(o.Merged, unix.O_PATH, 0)
		if err != nil {
			o.unmount()
			return err
		}
		defer func() {
			o.unmount()
			go mount.Close() // whoever lets go of an overlay last waits for the kernel to free it
		}()
		mounts = append(mounts, mount)
	}
	outcome, theirs, err := newChannel()
	if err != nil {
		return err
	}
	defer outcome.socket.Close()
	defer theirs.Close()
	connects, theirConnects, err := newChannel()
	if err != nil {
		return err
	}
	defer connects.socket.Close()
	defer theirConnects.Close()

	// The program dies with the thread that starts it, so that thread also waits.
	return onOwnThread(func() error {
		process, stopHelping, err := s.start(l, files, mounts, connects)
		if err != nil {
			return err
		}
		closeAll(files)
		_ = send(host, reply{}, append([]*os.File{theirs, theirConnects}, mounts...)...)
		theirConnects.Close()
		released := make(chan struct{})
		go func() {
			defer close(released)
			obey(host, l.Overlays)
		}()
		go func() {
			select {
			case <-released:
			case <-s.closing:
				_ = unix.Shutdown(int(host.socket.Fd()), unix.SHUT_RD)
			}
			_ = process.Kill()
		}()
		state, err := waitForGroup(process)
		stopHelping()
		if err == nil {
			_ = send(outcome, reply{Exit: exitStatus(state)})
		}
		<-released
		return err
	})
}

// start puts this thread in the program's network and under its filter, which the program inherits.
func (s *server) start(l Launch, files, mounts []*os.File, connects channel) (_ *os.Process, stopHelping func(), err error) {
	if !l.HostNetwork {
		if err := s.loopbacks.enter(l.Loopback); err != nil {
			return nil, nil, err
		}
	}
	listener, err := wall.Listen(!l.HostNetwork)
	if err != nil {
		return nil, nil, err
	}
	stopHelping = help(listener, mounts, connects)
	process, err := os.StartProcess(l.Path, l.Args, &os.ProcAttr{
		Dir: "/", Env: l.Env, Files: files,
		Sys: &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		stopHelping()
	}
	return process, stopHelping, err
}

// waitForGroup kills the rest of a program's group when it has ended. Bubblewrap's
// child does not die with a parent that is killed while the sandbox is being made.
func waitForGroup(process *os.Process) (*os.ProcessState, error) {
	// Until the leader is reaped, no other group can have its number.
	if retry(func() error { return unix.Waitid(unix.P_PID, process.Pid, nil, unix.WEXITED|unix.WNOWAIT, nil) }) == nil {
		_ = unix.Kill(-process.Pid, unix.SIGKILL)
	}
	return process.Wait()
}

// obey remounts at each message, until the host hangs up.
func obey(host channel, overlays []Overlay) {
	for {
		if _, _, err := receive[struct{}](host); err != nil {
			return
		}
		for _, o := range overlays {
			o.remount()
		}
		_ = send(host, reply{})
	}
}

func exitStatus(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
