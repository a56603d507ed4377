package keeper

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// filesPerPacket is below the kernel's limit of 253.
const filesPerPacket = 200

// A channel carries messages, each a JSON value with open files. One goroutine
// at a time may send, and one may receive.
type channel struct{ socket *os.File }

// newChannel returns one end, and the other as a file to pass on.
func newChannel() (channel, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return channel{}, nil, err
	}
	return channel{os.NewFile(uintptr(fds[0]), "keeper")}, os.NewFile(uintptr(fds[1]), "keeper"), nil
}

// send passes the value as a file too, since a packet has little room.
func send[T any](c channel, value T, files ...*os.File) error {
	fd, err := unix.MemfdCreate("message", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	text := os.NewFile(uintptr(fd), "message")
	defer text.Close()
	if err := json.NewEncoder(text).Encode(value); err != nil {
		return err
	}
	for rest := slices.Concat([]*os.File{text}, files); len(rest) > 0; {
		packet := rest[:min(len(rest), filesPerPacket)]
		rest = rest[len(packet):]
		fds := make([]int, len(packet))
		for i, file := range packet {
			fds[i] = int(file.Fd())
		}
		more := []byte{byte(min(len(rest), 1))}
		err := retry(func() error {
			return unix.Sendmsg(int(c.socket.Fd()), more, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// receive returns io.EOF once the other end is closed.
func receive[T any](c channel) (value T, files []*os.File, err error) {
	for more := true; more && err == nil; {
		var packet []*os.File
		packet, more, err = c.receivePacket()
		files = append(files, packet...)
	}
	if err == nil {
		defer files[0].Close()
		err = json.NewDecoder(io.NewSectionReader(files[0], 0, 1<<30)).Decode(&value)
	}
	if err != nil {
		closeAll(files)
		return value, nil, err
	}
	return value, files[1:], nil
}

func (c channel) receivePacket() (files []*os.File, more bool, err error) {
	data, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4*filesPerPacket))
	var size, controlSize, flags int
	err = retry(func() (err error) {
		size, controlSize, flags, _, err = unix.Recvmsg(int(c.socket.Fd()), data, control, unix.MSG_CMSG_CLOEXEC)
		return err
	})
	if err != nil || size == 0 {
		return nil, false, io.EOF
	}
	messages, _ := unix.ParseSocketControlMessage(control[:controlSize])
	for i := range messages {
		fds, _ := unix.ParseUnixRights(&messages[i])
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	if len(files) == 0 || flags&unix.MSG_CTRUNC != 0 {
		return files, false, errors.New("too many files are open")
	}
	return files, data[0] != 0, nil
}

// hangUp ends the other side's receive, and leaves this side's waiting for that side to close.
func (c channel) hangUp() {
	if raw, err := c.socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_WR) })
	}
}

func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
