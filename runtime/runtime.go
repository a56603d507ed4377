// Package runtime runs one WebAssembly module under one grant.
//
// The module is compiled and run in worker processes, which are this program
// started again: importing the package is enough to make that work. A worker has
// no access of its own to files, the network or secrets. It asks the host, which
// decides each request by the call's rights, and kills it at a limit.
//
// Every call starts from clean memory, globals, tables and descriptors. That is
// promised of WebAssembly code: a module that broke out into its worker could
// remember one of its calls in the next.
package runtime

import (
	"context"
	"errors"
	"os"
	goruntime "runtime"
	"sync"
	"time"

	"cordon/runtime/internal/cache"
	"cordon/runtime/internal/command"
	"cordon/runtime/internal/pool"
	"cordon/runtime/internal/process"
	"cordon/runtime/internal/worker"
	"cordon/runtime/rights"
)

// Options configure a Runtime. No call can reach CacheDir or StateDir,
// whatever its Rights: see [Options.Denies].
type Options struct {
	// CacheDir keeps up to 2 GiB of compiled modules. If it is empty, or is not
	// the user's own, they are kept until Close in a temporary folder, named
	// cordon-compiled-*. It also keeps the build
	// caches of native commands, which a Runtime cuts to 2 GiB once.
	CacheDir string
	// StateDir keeps the journal through which changes are applied and undone.
	StateDir string
	// RequireWall refuses to read any module unless Landlock, seccomp and
	// resource limits all confine its worker, which is possible only on Linux.
	RequireWall bool
	// OnCompile, if set, is called when compiling starts, and done when it ends.
	OnCompile func(name string) (done func())
}

// tuning is what is fixed for users, and changed by tests.
type tuning struct {
	maxWorkers               int
	idleTime, compileTime    time.Duration
	compileMemory, cacheSize int64
	reset                    worker.Reset
	start                    func(context.Context, worker.Config) (*process.Process, error)
}

func defaultTuning() tuning {
	return tuning{maxWorkers: 64, idleTime: 5 * time.Minute, compileTime: 5 * time.Minute, compileMemory: 4 << 30, cacheSize: 2 << 30, start: process.Start}
}

const maxBuilders = 2

var errClosed = errors.New("the runtime is closed")

// A Runtime runs calls, up to 64 at once; short ones of a module queue. A worker
// that is idle for five minutes exits. A Runtime is safe for concurrent use.
type Runtime struct {
	options  Options
	tuning   tuning
	workers  *pool.Pool[workerKey, *process.Process]
	builders chan struct{}
	jobs     *command.Jobs
	stage    *command.Stage

	denies        func() []rights.PathRule
	pruneCommands sync.Once

	closing context.Context
	close   context.CancelFunc
	active  sync.WaitGroup

	mu    sync.Mutex
	cache *cache.Cache // opened on first use
}

// New returns a Runtime. It reads and starts nothing. Close it afterwards.
func New(options Options) *Runtime { return newTuned(options, defaultTuning()) }

func newTuned(options Options, t tuning) *Runtime {
	r := &Runtime{
		options: options, tuning: t, jobs: command.NewJobs(), stage: command.NewStage(options.StateDir),
		workers:  pool.New[workerKey, *process.Process](t.maxWorkers, goruntime.GOMAXPROCS(0), t.idleTime),
		denies:   sync.OnceValue(options.Denies),
		builders: make(chan struct{}, maxBuilders),
	}
	r.closing, r.close = context.WithCancel(context.Background())
	return r
}

// enter starts an operation that Close cancels and waits for.
func (r *Runtime) enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing.Err() != nil {
		return nil, nil, errClosed
	} else if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	r.active.Add(1)
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(r.closing, func() { cancel(errClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
		r.active.Done()
	}, nil
}

// Close stops the calls in progress and waits for them, then kills every worker
// and background job. The error may hold a *[DeniedError] for a change of a job's
// that was taken back; escape its text before it reaches a terminal.
func (r *Runtime) Close() error {
	r.mu.Lock()
	r.close()
	r.mu.Unlock()
	r.active.Wait()
	var draining sync.WaitGroup
	draining.Go(r.workers.Drain)
	err := r.jobs.Close()
	r.stage.Close()
	draining.Wait()
	if r.cache == nil {
		return err
	}
	return errors.Join(err, r.cache.Close())
}

var workerWalls = [...]string{"landlock", "seccomp", "rlimits"}

// Walls tries each means of confinement, and says which stand on this machine.
func (r *Runtime) Walls(ctx context.Context) []Wall {
	var walls []Wall
	probe, err := r.tuning.start(ctx, worker.Config{Role: worker.Probe})
	if err == nil {
		probe.Close()
	}
	for i, name := range workerWalls {
		if err != nil {
			walls = append(walls, Wall{name, err.Error()})
		} else {
			walls = append(walls, Wall{name, probe.Missing[i]})
		}
	}
	return append(walls, r.commandWalls()...)
}

func (r *Runtime) commandWalls() []Wall {
	walls := []Wall{{Name: "bwrap"}, {Name: "overlay"}, {Name: "limits"}}
	if err := command.Confinement(); err != nil {
		walls[0].Missing = err.Error()
		walls[1].Missing = "an unconfined command cannot be staged: it is asked about, and its writes are direct"
		walls[2].Missing = "only time binds an unconfined command"
		return walls
	}
	workspace, _ := os.Getwd()
	if err := command.TryStaging(r.stage, workspace, os.Environ()); err != nil {
		walls[1].Missing = err.Error() + "; so a command is asked about, and its writes are direct"
		if !r.stage.HasKeeper() {
			walls[1].Missing += "; its http and listen rules give nothing"
		}
		walls[2].Missing = "command_disk binds only single files, as writes are direct; memory and processes are measured five times a second"
	} else if !command.CapsProcesses() {
		walls[2].Missing = "the kernel caps no processes here (as for root), so they are only measured five times a second, like memory and disk"
	}
	return walls
}
