package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"cordon/internal/dev/testenv"
	"cordon/runtime/internal/wire"
)

// A fault in the compiler would let a module run native code in its worker. Here
// that code is in the reader of the worker's input, so it runs in a real worker
// whenever that waits for the host. Everything that it reaches for is the test's own.

const spyMarker = "--spy"

// Variables are initialized before the package's init function.
var _ = func() bool {
	if len(os.Args) > 3 && os.Args[1] == spyMarker {
		port, _ := strconv.Atoi(os.Args[3])
		config, _ := parseArgs(os.Args[4:])
		s := spy{outside: os.Args[2], port: port, own: config.Dir}
		if config.Role == "" {
			s.try()
			os.Exit(0)
		}
		os.Exit(work(config, s, os.Stdout))
	}
	return true
}()

type spy struct {
	outside, own string
	port         int
}

func (s spy) Read(p []byte) (int, error) {
	s.try()
	return os.Stdin.Read(p)
}

const inheritedDescriptor = 3

// try reports, as a line of JSON, which attempts succeed.
func (s spy) try() {
	open := func(flag int, path ...string) error {
		fd, err := unix.Open(filepath.Join(path...), flag, 0o600)
		if err == nil {
			_ = unix.Close(fd)
		}
		return err
	}
	mapped := func(size, flags int) error {
		b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_NORESERVE|flags)
		if err == nil {
			_ = unix.Munmap(b)
		}
		return err
	}
	connect := func(kind int) error {
		fd, err := unix.Socket(unix.AF_INET, kind, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return unix.Connect(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: s.port})
	}
	inherited := func() error {
		b := make([]byte, len("outside"))
		_, _ = unix.Pread(inheritedDescriptor, b, 0)
		if string(b) != "outside" {
			return unix.EBADF
		}
		return nil
	}
	// An exec that is let through fails on the file's format, and not on a right.
	execute := func() error {
		if err := syscall.Exec(filepath.Join(s.outside, "program"), []string{"program"}, nil); !errors.Is(err, unix.ENOEXEC) {
			return err
		}
		return nil
	}
	fork := func() error {
		_, err := syscall.ForkExec(filepath.Join(s.outside, "program"), []string{"program"}, nil)
		if errors.Is(err, unix.ENOEXEC) {
			return nil
		}
		return err
	}

	var succeeded []string
	for name, err := range map[string]error{
		"read outside":     open(unix.O_RDONLY, s.outside, "file"),
		"write outside":    open(unix.O_WRONLY, s.outside, "file"),
		"list outside":     open(unix.O_RDONLY|unix.O_DIRECTORY, s.outside),
		"create outside":   open(unix.O_WRONLY|unix.O_CREAT, s.outside, "new"),
		"truncate outside": unix.Truncate(filepath.Join(s.outside, "file"), int64(len("outside"))),
		"stat outside":     unix.Stat(filepath.Join(s.outside, "file"), new(unix.Stat_t)),
		"inherited file":   inherited(),
		"list own":         open(unix.O_RDONLY|unix.O_DIRECTORY, s.own),
		"create own":       open(unix.O_WRONLY|unix.O_CREAT, s.own, "new"),
		"tcp":              connect(unix.SOCK_STREAM),
		"udp":              connect(unix.SOCK_DGRAM),
		"exec":             execute(),
		"fork and exec":    fork(),
		"signal the host":  unix.Kill(os.Getppid(), 0),
		"map 4 GiB":        mapped(min(4<<30, math.MaxInt), unix.MAP_PRIVATE),
		"map shared":       mapped(1<<20, unix.MAP_SHARED),
	} {
		if err == nil {
			succeeded = append(succeeded, name)
		}
	}
	slices.Sort(succeeded)
	_ = json.NewEncoder(os.Stderr).Encode(succeeded)
}

func TestNativeCodeMeetsTheWall(t *testing.T) {
	// The two folders are side by side, as are two entries of a cache.
	outside, own := t.TempDir(), t.TempDir()
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	err = errors.Join(err, os.WriteFile(filepath.Join(outside, "file"), []byte("outside"), 0o600), os.WriteFile(filepath.Join(outside, "program"), []byte("text"), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	inherited, err := os.Open(filepath.Join(outside, "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer inherited.Close()

	// spyOn returns what succeeded each time that a worker read its input.
	spyOn := func(config Config, request wire.Frame) (rounds []string) {
		var in, out, reports bytes.Buffer
		_ = wire.ToWorker(nil, &in).Send(request)
		cmd := exec.Command(os.Args[0], append([]string{spyMarker, outside, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}, config.Args()...)...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = &in, &out, &reports, []*os.File{inherited}
		if err := cmd.Run(); err != nil {
			t.Fatalf("%v: %s", err, &reports)
		}
		conn := wire.ToWorker(&out, io.Discard)
		if hello, err := conn.Receive(); err == nil {
			if missing := strings.Join(wire.SplitStrings(hello.Text), ""); missing != "" {
				testenv.Missing(t, missing)
			} else if done, err := conn.Receive(); err != nil || done.A != wire.Exited {
				t.Fatalf("the worker could not do its own work: %q, %v", done.Text, err)
			}
		}
		for decoder := json.NewDecoder(&reports); decoder.More(); {
			var succeeded []string
			if err := decoder.Decode(&succeeded); err != nil {
				t.Fatal(err)
			}
			rounds = append(rounds, strings.Join(succeeded, ", "))
		}
		return rounds
	}
	want := func(who string, got []string, want ...string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("%s could: %q, want %q", who, got, want)
		}
	}

	want("a process with no wall", spyOn(Config{Dir: own}, wire.Frame{}),
		"create outside, create own, exec, fork and exec, inherited file, list outside, list own, map 4 GiB, map shared, "+
			"read outside, signal the host, stat outside, tcp, truncate outside, udp, write outside")

	const module = "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x07\x0a\x01\x06_start\x00\x00\x0a\x04\x01\x02\x00\x0b"
	want("a builder", spyOn(Config{Role: Builder, Dir: own, Memory: 128 << 20}, wire.Frame{Kind: wire.Build, Data: []byte(module)}),
		"create own, list own")
	want("a runner, before and after it loads,", spyOn(Config{Role: Runner, Dir: own, Memory: 1 << 20}, wire.Frame{Kind: wire.Load}),
		"list own", "")
}
