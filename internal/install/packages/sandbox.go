package packages

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/runtime"
	"cordon/runtime/rights"
)

const (
	timeLimit   = 15 * time.Minute // for each run of an installer
	outputLimit = 256 << 20

	// resultFolder becomes the environment.
	resultFolder = "result"
)

// sandbox runs the installers for one owner. They write only to its scratch folder.
type sandbox struct {
	cfg     *config.Config
	need    Need
	runtime *runtime.Runtime
	// top holds an empty workspace, the runtime's records and scratch.
	top string
	// scratch is opened as a root, since a package's build may plant links in it.
	scratch *os.Root
}

// newSandbox works inside the store, so that its result can be renamed into place.
func newSandbox(cfg *config.Config, need Need, storeDir string) (*sandbox, error) {
	if err := os.MkdirAll(storeDir, 0o700); err != nil {
		return nil, err
	}
	top, err := os.MkdirTemp(hostpath.Resolved(storeDir), ".packages-")
	if err != nil {
		return nil, err
	}
	b := &sandbox{cfg: cfg, need: need, top: top}
	err = errors.Join(os.Mkdir(filepath.Join(top, "workspace"), 0o700), os.MkdirAll(b.path(resultFolder), 0o700))
	if err == nil {
		b.scratch, err = os.OpenRoot(b.path("."))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(top))
	}
	b.runtime = runtime.New(runtime.Options{StateDir: filepath.Join(top, "state")})
	return b, nil
}

func (b *sandbox) close() {
	b.runtime.Close()
	b.scratch.Close()
	_ = os.RemoveAll(b.top)
}

func (b *sandbox) path(name string) string { return filepath.Join(b.top, "scratch", name) }

func (b *sandbox) write(name string, data []byte) error {
	if err := b.scratch.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	_ = b.scratch.Remove(name) // it may have become a named pipe
	return b.scratch.WriteFile(name, data, 0o600)
}

// run returns what a command prints. It can reach only from. The ceilings hold.
func (b *sandbox) run(ctx context.Context, from access, args ...string) ([]byte, error) {
	r := b.cfg.Rights(b.need.Owner, nil)
	r.Workspace = filepath.Join(b.top, "workspace")
	r.Grant = rights.Grant{Exec: []rights.ExecRule{{Pattern: "**", HTTP: from.rules}}}
	var stdout, stderr bytes.Buffer
	watch := watcher{needsNetwork: len(from.rules) > 0}
	status, err := b.runtime.RunProgram(ctx, runtime.Call{
		Args: args, Stdout: &stdout, Stderr: &stderr, Rights: r, Supervisor: &watch, Secrets: from.secrets,
		Limits: runtime.Limits{Time: timeLimit, Output: outputLimit},
		Env:    os.Environ(), CommandEnv: from.variables, CommandData: []string{b.path(".")},
	}, ".")
	if errors.As(err, new(*runtime.DeniedError)) {
		return nil, fault.With(fault.Denied, err)
	} else if err != nil || status == 0 {
		return stdout.Bytes(), err
	}
	const shown = 12
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	failure := fmt.Errorf("%s failed:\n%.4000s", args[0], strings.Join(lines[max(0, len(lines)-shown):], "\n"))
	if refused := watch.firstRefusal(); refused != nil && refused.Cause == rights.NotGranted {
		return nil, fault.Errorf(fault.Denied, "%w\nOnly the index can be reached, and not %s. If your index keeps its files there, name the host in %s", failure, refused.Target, hostsVariable)
	} else if refused != nil {
		return nil, fault.Errorf(fault.Denied, "%w\n%s", failure, refused)
	}
	return nil, failure
}

// watcher agrees to what the rights allow, since the person asked for the
// install, but to nothing outside a sandbox.
type watcher struct {
	needsNetwork bool

	mu      sync.Mutex
	refused *rights.Decision
}

func (w *watcher) Ask(_ context.Context, q runtime.Question) error {
	if q.Unconfined {
		return errors.New("packages are installed only in a sandbox, and there is none here; `cordon doctor` says why")
	}
	if q.Kind == rights.Exec && !q.Staged && w.needsNetwork {
		return errors.New("an installer can be kept to the index only where commands are staged, and here they are not; `cordon doctor` says why")
	}
	return nil
}

func (w *watcher) Observe(e runtime.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if e.Denial != nil && e.Kind == rights.HTTP && w.refused == nil {
		w.refused = &e.Denial.Decision
	}
}

func (w *watcher) firstRefusal() *rights.Decision {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.refused
}
