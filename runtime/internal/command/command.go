// Package command runs native programs for a skill, in the first of three ways
// that works: confined and staged, so that its changes are judged and offered
// afterwards; confined, with writes that are direct; or unconfined, if the rights
// and the supervisor agree.
package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/gitrepo"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

const maxCommandBytes = 128 << 10

// Options are the terms of one call.
type Options struct {
	Rights     *rights.Rights
	Supervisor call.Supervisor
	Limits     call.Limits
	// Env is the host's environment, of which a command gets a few variables.
	Env []string
	// Secrets are the values, by name, that the broker may add to its requests.
	Secrets map[string]string
	// ExtraReads are host folders that a command may read, under the denies.
	ExtraReads []string
	// CacheDir, which Rights must deny, gets a folder for the commands' build
	// caches. If it is empty, each command starts without one.
	CacheDir string

	// Tools are Cordon's own folders that a command may read whole, and Data those that it writes at once.
	Tools, Data []string
	// Home, if set, is one more folder of Data, and the command's HOME.
	Home string
	// Variables are set as they are given, but for PATH, which goes before the host's.
	Variables []string
	// Commands of one Loopback, unless that is empty, share a private network.
	// Those of different Compartments share no network, cache or job.
	Loopback, Compartment string
	// Live, if set, gets the output of a guest's command as it comes.
	Live io.Writer

	// Stage may be nil, and then no command is staged.
	Stage *Stage
	// Draft, if set, returns what lies over the host's files at the time.
	Draft func() Layer
	// Settle takes a staged command's changes, which files allow. Their content is gone when it returns.
	Settle func(ctx context.Context, files *rights.Rights, supervisor call.Supervisor, changes []vfs.Change) error
	// Unsettled is told why changes were not all made, where the guest still gets the command's result.
	Unsettled func(error)

	// findBwrap is replaced by tests.
	findBwrap func() (string, error)
}

// Confinement returns nil if commands can be confined on this machine, or else why not.
func Confinement() error {
	_, err := findBwrap()
	return err
}

// TryStaging returns nil if commands can be staged in workspace, or else why not.
func TryStaging(stage *Stage, workspace string, env []string) error {
	o := Options{Stage: stage, Env: env, Rights: &rights.Rights{Workspace: hostpath.Resolved(workspace)}}
	if err := o.unstaged(""); err != nil {
		return err
	}
	return stage.TryOverlay(o.Rights.Workspace)
}

// A Layer is a draft, as commands see it.
type Layer struct {
	// Dir mirrors the absolute paths of what the draft holds, or is empty.
	Dir string
	// Removed holds absolute paths.
	Removed []string
}

// errNotStaged says that the kernel refused a command's overlay, after it was approved as staged.
var errNotStaged = errors.New("the command cannot be staged")

// request is what a guest asks to have run.
type request struct {
	Argv []string `json:"argv"`
	Dir  string   `json:"dir"`
	job  bool
}

type result struct {
	Exit      int  `json:"exit"`
	Truncated bool `json:"truncated"`
}

// Exec answers the requests of the exec import.
func Exec(options Options) call.Service {
	return func(ctx context.Context, header, stdin []byte) ([]byte, []byte, error) {
		var asked request
		if err := json.Unmarshal(header, &asked); err != nil {
			return nil, nil, fmt.Errorf("cannot read the exec request: %w", err)
		}
		// The caller's buffer may be used again while this is still being read.
		p, err := options.start(ctx, asked, Streams{Stdin: bytes.NewReader(bytes.Clone(stdin)), Stdout: options.Live})
		if err != nil {
			return nil, nil, err
		}
		if err := p.await(ctx, options); err != nil {
			return nil, nil, err
		}
		if err := p.settle(ctx, options); err != nil {
			options.Unsettled(err)
		}
		output, truncated := p.output.contents()
		reply, err := json.Marshal(result{Exit: p.exit, Truncated: truncated})
		return reply, output, err
	}
}

// launch is a command that has been allowed and approved.
type launch struct {
	Options
	*rights.Command
	// rule is the pattern that allowed it.
	rule string
	argv []string
	// program and dir are absolute host paths.
	program, dir string
	writes       bool
	streams      Streams
	// question is what the supervisor agreed to.
	question call.Question
	// offline says why this machine gives it no way to the broker.
	offline error
	// ports is nil unless it has a private loopback.
	ports ports
	// git is nil for an unconfined command.
	git *gitrepo.View
}

// start decides a request, asks about it and starts it. The process does not end with ctx.
func (o Options) start(ctx context.Context, asked request, streams Streams) (*process, error) {
	if len(strings.Join(asked.Argv, " "))+len(asked.Dir) > maxCommandBytes {
		return nil, fmt.Errorf("a command may have at most %d bytes; pass long text on stdin or in a file", maxCommandBytes)
	}
	dir := o.hostPath(asked.Dir)
	checked := o.fromWorkspace(asked.Argv, dir)
	decision, allowed := o.Rights.Exec(checked)
	if !decision.Allowed {
		return nil, call.Deny(o.Supervisor, decision)
	}
	if o.findBwrap == nil {
		o.findBwrap = findBwrap
	}
	bwrap, unavailable := o.findBwrap()
	if unavailable != nil && !allowed.Unconfined.Allowed {
		return nil, call.Deny(o.Supervisor, allowed.Unconfined)
	}
	l := &launch{Options: o, Command: allowed, rule: decision.Rule, argv: asked.Argv, streams: streams, writes: canWrite(allowed.Files)}
	var err error
	if l.dir, err = l.enter(dir); err != nil {
		return nil, err
	}
	if l.program, err = l.findProgram(); err != nil {
		return nil, err
	}
	l.question = call.Question{
		Kind: rights.Exec, Argv: checked, Dir: o.rightsName(l.dir), Reads: allowed.Files, Job: asked.job,
		Writes: l.writes || unavailable != nil, Network: allowed.Network || unavailable != nil, Unconfined: unavailable != nil,
		Staged: unavailable == nil && o.unstaged(l.rule) == nil,
	}
	if unavailable == nil {
		l.findRepository()
	}
	if err := l.ask(ctx); err != nil {
		return nil, err
	}
	o.Supervisor.Observe(call.Event{Kind: rights.Exec, Target: decision.Target})
	if unavailable != nil {
		return l.startUnconfined()
	}
	p, err := l.startConfined(ctx, bwrap)
	if !errors.Is(err, errNotStaged) {
		return p, err
	}
	l.question.Staged = false
	if err := l.ask(ctx); err != nil {
		return nil, err
	}
	return l.startConfined(ctx, bwrap)
}

func (l *launch) ask(ctx context.Context) error {
	err := l.Supervisor.Ask(ctx, l.question)
	if denial, ok := errors.AsType[*call.DeniedError](err); ok {
		return call.Deny(l.Supervisor, denial.Decision)
	}
	return cmp.Or(err, ctx.Err())
}

func canWrite(files *rights.Rights) bool {
	return slices.ContainsFunc(files.Roots(rights.Write), func(root string) bool { return files.MakeFolder(root).Allowed })
}

// hostPath returns the host's path for a path as a guest sees it.
func (o Options) hostPath(guest string) string {
	guest = path.Clean("/" + guest)
	if outside, ok := hostpath.Mounted(guest); ok {
		return filepath.FromSlash(outside)
	}
	return filepath.Join(o.Rights.Workspace, filepath.FromSlash(guest))
}

// rightsName returns a host path in the form that package rights takes.
func (o Options) rightsName(host string) string { return hostpath.Name(o.Rights.Workspace, host) }

// fromWorkspace rewrites a relative program as it would be typed in the
// workspace, so that a rule for ./build.sh does not allow that of any folder.
func (o Options) fromWorkspace(argv []string, dir string) []string {
	if len(argv) == 0 || isBareName(argv[0]) || filepath.IsAbs(argv[0]) || o.rightsName(dir) == "." {
		return argv
	}
	program := o.rightsName(dir) + "/" + strings.TrimPrefix(argv[0], "./")
	if !filepath.IsAbs(program) {
		program = "./" + program
	}
	return append([]string{program}, argv[1:]...)
}

// enter returns the real path of the folder to run in, if the command may see it.
func (l *launch) enter(dir string) (string, error) {
	check := func(dir string) error {
		name := l.rightsName(dir)
		isExtra := slices.ContainsFunc(l.ExtraReads, func(extra string) bool {
			_, inSpelling := hostpath.Within(extra, dir)
			_, inTarget := hostpath.Within(hostpath.Resolved(extra), dir)
			return (inSpelling || inTarget) && l.Files.Undenied(name).Allowed
		})
		if decision := l.Files.List(name); name != "." && !isExtra && !decision.Allowed {
			return call.Deny(l.Supervisor, decision)
		}
		return nil
	}
	// The name is checked first so that an error does not tell what exists.
	if err := check(dir); err != nil {
		return "", err
	}
	if l.folderExists(dir) {
		return dir, nil
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		if err := check(resolved); err != nil {
			return "", err
		}
		if info, err := os.Stat(resolved); err == nil && info.IsDir() {
			return resolved, nil
		}
	}
	return "", fmt.Errorf("cannot run a command in %s: there is no such folder", l.rightsName(dir))
}
