// Package vfs is the file system that one call of a skill sees: the workspace
// as its rights filter it, under an overlay that holds the call's writes.
//
// Nothing here changes a host file; package journal applies the Changes. Nothing
// here decides a right either: it resolves links, then asks package rights
// about both the name that was asked for and the one that it led to.
package vfs

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/rights"
)

const (
	maxOpenFiles = 1024
	maxPathBytes = 4096
	maxNameBytes = 255
	// maxListed bounds the entries that all open folders hold in memory.
	maxListed = 1_000_000
)

// Options describe one call.
type Options struct {
	Rights *rights.Rights
	// SkillDir is the host folder behind /.cordon/skill, or "" for an empty one.
	SkillDir string
	// DiskLimit bounds the bytes of staged and scratch files, and their number.
	DiskLimit  int64
	Supervisor call.Supervisor
	// Layer, if set, lies over the host's files.
	Layer Layer
}

// FS is the file system of one call. It and its files are safe for concurrent
// use. Paths are the guest's, with or without a leading slash.
type FS struct {
	rights     *rights.Rights
	supervisor call.Supervisor
	layer      Layer
	workspace  string // absolute, slash-separated
	skillDir   string // likewise, or ""

	mu      sync.Mutex
	root    nofollow.Dir // the workspace, opened on first use
	overlay overlay
	open    map[sys.File]struct{}
	listed  int
	closed  bool
	// denied says that a denial was reported; lastProbe is one that was held back.
	denied    bool
	lastProbe *rights.Decision
	// failure is the first limit or host error. The guest may ignore its errno,
	// so it also stops the changes from being applied.
	failure error
}

var _ sys.FS = (*FS)(nil)

// New makes the file system of one call. Close it afterwards.
func New(o Options) (*FS, error) {
	if !filepath.IsAbs(o.Rights.Workspace) {
		return nil, fmt.Errorf("the workspace %q is not an absolute path", o.Rights.Workspace)
	}
	f := &FS{
		rights: o.Rights, supervisor: o.Supervisor, layer: o.Layer,
		workspace: path.Clean(filepath.ToSlash(o.Rights.Workspace)),
		overlay:   overlay{limit: o.DiskLimit},
		open:      map[sys.File]struct{}{},
	}
	if o.SkillDir == "" {
		return f, nil
	}
	dir, err := filepath.Abs(o.SkillDir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("the folder of %s: %w", o.Rights.Skill, err)
	}
	f.skillDir = filepath.ToSlash(dir)
	if holds(dir, o.Rights.Workspace) {
		return nil, call.Deny(o.Supervisor, f.refusal(rights.Read, f.skillDir, holdsWorkspace))
	}
	return f, nil
}

// Close closes every file that is still open and discards what was staged. It
// may report one last denial; see enforceLook.
func (f *FS) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil
	}
	f.closed = true
	if f.lastProbe != nil && !f.denied {
		_ = f.deny(*f.lastProbe)
	}
	for handle := range f.open {
		handle.(interface{ release() }).release()
	}
	if f.root.Root != nil {
		f.root.Close()
	}
	return f.overlay.store.close()
}

// fail records an error that spoils the call, and gives the guest's errno for
// it. wazero has neither ENOSPC nor EMFILE.
func (f *FS) fail(err error) sys.Errno {
	if err == nil {
		return 0
	}
	if errors.Is(err, errDiskLimit) {
		err = call.SizeLimit("disk", f.overlay.limit)
	}
	if f.failure == nil {
		f.failure = err
	}
	if limit, ok := errors.AsType[*call.LimitError](err); ok {
		f.supervisor.Observe(call.Event{Limit: limit})
	}
	return sys.EIO
}

func (f *FS) failAt(limit string, value int) sys.Errno {
	return f.fail(&call.LimitError{Limit: limit, Value: strconv.Itoa(value)})
}
