package install

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"cordon/internal/skill/bundle"
)

const maxGitFolderSize = 16 << 20

// gitObjects reads the objects of a repository one at a time, because a small
// repository can describe billions of files.
type gitObjects struct {
	cmd     *exec.Cmd
	ask     io.Writer
	answers *bufio.Reader
	idSize  int
}

func (r repository) objects(ctx context.Context, commit string) (*gitObjects, error) {
	cmd := r.command(ctx, "cat-file", "--batch=%(objectsize)")
	ask, askErr := cmd.StdinPipe()
	answers, answersErr := cmd.StdoutPipe()
	if err := errors.Join(askErr, answersErr); err != nil {
		return nil, err
	}
	return &gitObjects{cmd, ask, bufio.NewReader(answers), len(commit) / 2}, cmd.Start()
}

func (o *gitObjects) close() {
	_ = o.cmd.Process.Kill()
	_ = o.cmd.Wait()
}

func (o *gitObjects) read(id string, limit int64) ([]byte, error) {
	if _, err := fmt.Fprintln(o.ask, id); err != nil {
		return nil, err
	}
	line, _ := o.answers.ReadString('\n')
	size, err := strconv.ParseInt(strings.TrimSpace(line), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("git cannot read the object %s", id)
	}
	if size > limit {
		_, _ = io.CopyN(io.Discard, o.answers, size+1) // so that the next answer is found
		return nil, bundle.ErrTooLarge
	}
	data := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(o.answers, data)
	return data[:size], err
}

func (o *gitObjects) node(mode, id string) *bundle.Node {
	node := &bundle.Node{Mode: 0o644, Read: func(limit int64) ([]byte, error) { return o.read(id, limit) }}
	switch strings.TrimLeft(mode, "0") {
	case "40000":
		node.Mode = fs.ModeDir
		node.List = sync.OnceValues(func() (map[string]*bundle.Node, error) { return o.list(id) })
	case "160000": // a submodule is an empty folder
		node.Mode = fs.ModeDir
		node.List = func() (map[string]*bundle.Node, error) { return nil, nil }
	case "120000":
		node.Mode = fs.ModeSymlink
	case "100755":
		node.Mode = 0o755
	}
	return node
}

// list reads a tree object: for each entry, "MODE NAME", a zero and the raw id.
func (o *gitObjects) list(id string) (map[string]*bundle.Node, error) {
	data, err := o.read(id, maxGitFolderSize)
	if err != nil {
		return nil, err
	}
	entries := map[string]*bundle.Node{}
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		if len(rest) < o.idSize || !fs.ValidPath(name) || name == "." || strings.Contains(name, "/") {
			return nil, fmt.Errorf("the folder %s of the repository is damaged", id)
		}
		entries[name] = o.node(mode, hex.EncodeToString(rest[:o.idSize]))
		data = rest[o.idSize:]
	}
	return entries, nil
}
