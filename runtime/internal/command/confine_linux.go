package command

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/command/keeper"
	"cordon/runtime/internal/command/sandbox"
	"cordon/runtime/rights"
)

// stagingVariable, if "off", has commands run as they do where the kernel refuses an overlay.
const stagingVariable = "CORDON_STAGING"

var bwrap struct {
	once sync.Once
	path string
	err  error
}

// findBwrap tries bubblewrap the first time that it is needed.
func findBwrap() (string, error) {
	bwrap.once.Do(func() { bwrap.path, bwrap.err = sandbox.Find() })
	return bwrap.path, bwrap.err
}

// A Stage is what the staged commands of one Cordon share.
type Stage = sandbox.Stage

// NewStage takes a folder that no command may see.
func NewStage(stateDir string) *Stage { return sandbox.NewStage(stateDir) }

// CapsProcesses reports whether the kernel itself refuses a process past the limit.
func CapsProcesses() bool { return sandbox.CapsProcesses() }

// Prepare starts, side by side, what the first command would wait for.
func (o Options) Prepare() {
	go func() { _, _ = findBwrap() }()
	go func() { _ = o.unstaged("") }()
	go sandbox.Prepare()
}

// unstaged says why a command of rule cannot be staged, or returns nil.
func (o Options) unstaged(rule string) error {
	switch {
	case o.Stage == nil:
		return errors.New("there is no state folder to keep a command's writes in")
	case o.getenv(stagingVariable) == "off":
		return errors.New(stagingVariable + " is off")
	}
	return o.Stage.Check(o.Rights.Workspace, o.Rights.Skill+"\x00"+rule)
}

func (l *launch) startConfined(ctx context.Context, bwrap string) (p *process, err error) {
	spec := sandbox.Spec{
		Files: l.Files, Network: l.Network, Limits: l.Limits, ExtraReads: l.ExtraReads, Tools: l.Tools, Data: l.Data,
		Argv: l.argv, Dir: l.dir, Env: l.environment(true), Home: l.getenv("HOME"), Cache: l.buildCache(),
		Downloads: l.downloadCache(), Fetches: l.Web != nil,
	}
	spec = l.withGit(spec)
	if l.Home != "" {
		spec.Data, spec.OwnHome = append(slices.Clip(l.Data), l.Home), l.Home
	}
	if isBareName(l.argv[0]) {
		spec.Program = l.program
	}
	l.offline = l.connect(&spec)
	if l.question.Staged {
		p, err = l.startStaged(ctx, bwrap, spec)
	} else {
		p, err = l.startDirect(ctx, bwrap, spec)
	}
	if err != nil {
		spec.Wire.Close()
		return nil, err
	}
	p.publishListed()
	return p, nil
}

func (l *launch) startDirect(ctx context.Context, bwrap string, spec sandbox.Spec) (*process, error) {
	box, err := sandbox.PrepareDirect(ctx, bwrap, spec)
	if err != nil {
		return nil, err
	}
	start := func(stdio [3]*os.File) (child, error) { return startGrouped(box.Cmd, stdio, box.Placeholders()) }
	if spec.Wire != nil {
		start = func(stdio [3]*os.File) (child, error) { return startKept(box, stdio) }
	}
	p, err := l.spawn(start, func(p *process) {
		p.refusals = box.Close()
		p.conclude(box, spec.Wire)
	})
	if err != nil {
		box.Close()
		return nil, err
	}
	box.Started()
	return p, nil
}

// kept is a direct sandbox that the keeper has started, and that dies with it.
type kept struct {
	*keeper.Child
	// tidier has no process, and only removes the placeholders if Cordon is killed.
	tidier *group
}

func startKept(box *sandbox.Direct, stdio [3]*os.File) (_ child, err error) {
	k := kept{tidier: new(group)}
	if err := k.tidier.guard(box.Placeholders()); err != nil {
		return nil, err
	}
	if k.Child, err = box.Launch(stdio); err != nil {
		k.tidier.close()
	}
	return k, err
}

func (k kept) Wait() int {
	defer k.tidier.close()
	return k.Child.Wait()
}

// confined is a sandbox of either kind, once it is empty.
type confined interface {
	Ran() bool
	Stopped() error
	Hidden() []string
	LostInstall() string
	Shows(path string) bool
	IsTemporary(path string) bool
}

// conclude notes how a confined command ended.
func (p *process) conclude(box confined, wire *sandbox.Wire) {
	wire.Close()
	p.stopped = box.Stopped()
	if p.stopped != nil {
		p.note(p.stopped.Error())
	}
	p.neverRan = !box.Ran() && !p.wasKilled()
	p.noteUnseen()
	if folder := box.LostInstall(); folder != "" && !p.wasKilled() {
		p.note("what was installed in " + folder + " is gone, since a command's home is discarded. " +
			"Install into the project, as into a virtual environment, or run this yourself.")
	}
	if p.exit != 0 && !p.wasKilled() {
		p.git.NoteFailure()
		p.explain(box)
	}
}

// buildCache returns the folder that the command finds at ~/.cache, or "". The
// user's own caches would let it plant code that later runs unconfined. Only a
// command that can write has one, and shares it only with those of its rule, so
// that it carries nothing from one set of rights to another.
func (l *launch) buildCache() string {
	if !l.writes {
		return ""
	}
	return l.cacheFolder("command-", l.rule)
}

// downloadCache returns the folder for Go's and Cargo's packages, or "". The rules
// of a skill share it, since one may fetch what another builds.
func (l *launch) downloadCache() string {
	fetches := func(rule rights.ExecRule) bool { return len(rule.HTTP) > 0 }
	if !slices.ContainsFunc(l.Rights.Grant.Exec, fetches) {
		return ""
	}
	return l.cacheFolder("downloads-", "")
}

func (l *launch) cacheFolder(prefix, rule string) string {
	if l.CacheDir == "" {
		return ""
	}
	key := sha256.Sum256([]byte(strings.Join([]string{l.Rights.Workspace, l.Rights.Skill, l.Compartment, rule}, "\x00")))
	dir := filepath.Join(l.CacheDir, prefix+hex.EncodeToString(key[:16]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "" // the command only runs slower
	}
	_ = os.Chtimes(dir, time.Time{}, time.Now()) // CacheDir is pruned of what has gone unused longest
	return hostpath.Resolved(dir)
}
