package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/wall"
)

const probeTime = 20 * time.Second

// Find returns the path of bubblewrap, after making a sandbox with it.
func Find() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// PATH often has folders in which a command could plant a bwrap of its own.
		path, err := filepath.EvalSymlinks(filepath.Join(dir, "bwrap"))
		if err == nil && withinAny(systemFolders, path) {
			return path, probe(path)
		}
	}
	return "", errors.New("bwrap is not in a system folder on PATH; install the bubblewrap package")
}

func probe(bwrap string) error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTime)
	defer cancel()
	box := box{Cmd: exec.CommandContext(ctx, bwrap)}
	defer box.Started()
	line := commandLine{cmd: box.Cmd}
	line.isolate()
	if err := errors.Join(line.filter(), line.mount(systemMounts(), 0)); err != nil {
		return err
	}
	line.add("--", bwrap, "--version")
	box.Cmd.Env = []string{}
	output, err := box.Cmd.CombinedOutput()
	switch message := strings.TrimSpace(string(output)); {
	case err == nil:
		return nil
	case strings.Contains(message, "Unknown option"):
		return fmt.Errorf("%s; upgrade bubblewrap to 0.10 or later", message)
	case message == "":
		return fmt.Errorf("cannot run %s: %w", bwrap, err)
	default:
		return fmt.Errorf("%s; allow unprivileged user namespaces", message)
	}
}

// commandLine builds the arguments of bubblewrap.
type commandLine struct{ cmd *exec.Cmd }

func (c commandLine) add(words ...string) { c.cmd.Args = append(c.cmd.Args, words...) }

// pass gives file to bubblewrap and returns its number there.
func (c commandLine) pass(file *os.File) string {
	c.cmd.ExtraFiles = append(c.cmd.ExtraFiles, file)
	return strconv.Itoa(2 + len(c.cmd.ExtraFiles))
}

// isolate leaves out --new-session: the caller makes the session, so that the
// sandbox's first process stays in the group that the caller kills.
func (c commandLine) isolate(options ...string) {
	// Root would otherwise keep its capabilities, and could unmount the masks.
	c.cmd.Args = []string{"bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent"}
	c.add(options...)
	c.add("--proc", "/proc", "--dev", "/dev")
	if _, err := os.Stat("/proc/keys"); err == nil { // no namespace holds the keyrings
		c.add("--ro-bind", os.DevNull, "/proc/keys")
	}
	// Root needs no capability to change the kernel's settings, such as the program that it runs on a crash.
	if os.Geteuid() == 0 {
		c.add("--remount-ro", "/proc")
	}
}

func (c commandLine) filter() error {
	program, err := wall.CommandFilter()
	if err != nil {
		return fmt.Errorf("a command's seccomp filter is %w", err)
	}
	return c.addData("--seccomp", string(program))
}

// addData adds an option that takes its first value from a descriptor.
func (c commandLine) addData(option, data string, rest ...string) error {
	fd, err := unix.MemfdCreate("data", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "data")
	c.add(option, c.pass(file))
	c.add(rest...)
	_, err = file.WriteAt([]byte(data), 0)
	return err
}

// mount gives each scratch folder, which takes memory, scratchSize bytes.
func (c commandLine) mount(all mounts, scratchSize int64) (err error) {
	seal := []string{"--remount-ro", "/", "--remount-ro", "/dev"}
	for _, path := range slices.Sorted(maps.Keys(all)) { // a folder sorts before what it holds
		switch m := all[path]; m.access {
		case readOnly, writable:
			err = c.bind(m, path)
		case masked:
			c.add("--ro-bind", os.DevNull, path)
		case given:
			option := "--ro-bind-data"
			if all.at(filepath.Dir(path)) == scratch {
				option = "--file" // which needs no mount, and which a program may replace
			}
			err = c.addData(option, m.source, path)
		case link:
			c.add("--symlink", m.source, path)
		case sparse:
			c.add("--tmpfs", path)
			seal = append(seal, "--remount-ro", path)
		case scratch:
			c.add("--size", strconv.FormatInt(scratchSize, 10), "--tmpfs", path)
		}
		if err != nil {
			return fmt.Errorf("cannot confine the command: %w", err)
		}
	}
	c.add(seal...)
	return nil
}

func (c commandLine) bind(m mount, path string) error {
	option := "--ro-bind"
	if m.access == writable {
		option = "--bind"
	}
	if m.kept {
		c.add(option, m.source, path)
		return nil
	}
	file, err := openExactly(cmp.Or(m.source, path))
	if err != nil {
		return err
	}
	c.add(option+"-fd", c.pass(file), path)
	return nil
}

// openExactly opens path, which must not lead through a link. Mounting by name
// would let a running job swap in a link to any folder of the host.
func openExactly(path string) (*os.File, error) {
	file, err := os.OpenFile(path, unix.O_PATH, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := os.Readlink(descriptorPath(file)); err != nil || opened != path {
		file.Close()
		return nil, fmt.Errorf("%s changed while the sandbox was being made; try again", path)
	}
	return file, nil
}

func descriptorPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }
