// Package command runs native programs for a skill: inside bubblewrap where
// that works, and otherwise unconfined if the rights and the supervisor agree.
package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/call"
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
	// ExtraReads are host folders that a command may read, under the denies.
	ExtraReads []string
	// CacheDir, which Rights must deny, gets a folder for the commands' build
	// caches. If it is empty, each command starts without one.
	CacheDir string

	// findBwrap is replaced by tests.
	findBwrap func() (string, error)
}

// Confinement returns nil if commands can be confined on this machine, or else why not.
func Confinement() error {
	_, err := findBwrap()
	return err
}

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
		p, err := options.start(ctx, asked, stdin)
		if err != nil {
			return nil, nil, err
		}
		select {
		case <-p.done:
		case <-ctx.Done():
			p.stop()
			return nil, nil, ctx.Err()
		}
		for _, refusal := range p.refusals {
			err = call.Deny(options.Supervisor, refusal)
		}
		if err != nil {
			return nil, nil, err
		}
		output, truncated := p.output.contents()
		if p.neverRan {
			return nil, nil, fmt.Errorf("cannot start %s in the sandbox, which holds only the system's folders, PATH and what is granted: %s",
				asked.Argv[0], strings.TrimSpace(string(output)))
		}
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
	stdin        []byte
}

// start decides a request, asks about it and starts it. The process does not end with ctx.
func (o Options) start(ctx context.Context, asked request, stdin []byte) (*process, error) {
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
	l := &launch{Options: o, Command: allowed, rule: decision.Rule, argv: asked.Argv, stdin: stdin, writes: canWrite(allowed.Files)}
	var err error
	if l.dir, err = l.enter(dir); err != nil {
		return nil, err
	}
	if l.program, err = l.findProgram(); err != nil {
		return nil, err
	}
	question := call.Question{
		Kind: rights.Exec, Argv: checked, Dir: o.rightsName(l.dir), Reads: allowed.Files, Job: asked.job,
		Writes: l.writes || unavailable != nil, Network: allowed.Network || unavailable != nil, Unconfined: unavailable != nil,
	}
	if err := o.Supervisor.Ask(ctx, question); err != nil {
		if denial, ok := errors.AsType[*call.DeniedError](err); ok {
			return nil, call.Deny(o.Supervisor, denial.Decision)
		}
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o.Supervisor.Observe(call.Event{Kind: rights.Exec, Target: decision.Target})
	if unavailable != nil {
		return l.startUnconfined()
	}
	return l.startConfined(ctx, bwrap)
}

func canWrite(files *rights.Rights) bool {
	return slices.ContainsFunc(files.Roots(rights.Write), func(root string) bool { return files.MakeFolder(root).Allowed })
}

// hostPath returns the host's path for a path as a guest sees it.
func (o Options) hostPath(guest string) string {
	guest = path.Clean("/" + guest)
	outside, ok := strings.CutPrefix(guest, "/.cordon/mnt/")
	if !ok {
		return filepath.Join(o.Rights.Workspace, filepath.FromSlash(guest))
	}
	if !filepath.IsAbs(outside) { // it is with a drive letter
		outside = "/" + outside
	}
	return filepath.FromSlash(outside)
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
		if decision := l.Files.List(name); name != "." && !decision.Allowed {
			return call.Deny(l.Supervisor, decision)
		}
		return nil
	}
	// The name is checked first so that an error does not tell what exists.
	if err := check(dir); err != nil {
		return "", err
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
