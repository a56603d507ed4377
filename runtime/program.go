package runtime

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"

	"cordon/runtime/internal/cache"
	"cordon/runtime/internal/command"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// commandOptions returns the terms of c's native commands, and a function that
// gives the first reason why the changes of one were not all made.
func (r *Runtime) commandOptions(c Call, m *monitor) (_ command.Options, unsettled func() error) {
	var mu sync.Mutex
	var first error
	o := command.Options{
		Rights: c.Rights, Supervisor: m, Limits: c.Limits, Env: c.Env, Variables: c.CommandEnv, Live: c.CommandOutput,
		Secrets: c.Secrets, ExtraReads: c.CommandReads, Tools: c.CommandTools, Data: c.CommandData, Home: c.CommandHome,
		Loopback: c.Loopback, Compartment: c.Compartment, Stage: r.stage, Draft: c.commandLayer,
		Settle: func(ctx context.Context, files *rights.Rights, supervisor Supervisor, changes []vfs.Change) error {
			m.pause() // a large change takes its time
			defer m.resume()
			return r.settle(ctx, c, files, supervisor, changes)
		},
		Unsettled: func(err error) {
			mu.Lock()
			defer mu.Unlock()
			first = cmp.Or(first, err)
		},
	}
	if len(c.Rights.Grant.Exec) > 0 {
		o.Prepare()
		r.stage.Refresh(nil) // a command may be about to ask a job for what has just changed
		if r.options.CacheDir != "" {
			o.CacheDir = filepath.Join(r.options.CacheDir, "commands")
			r.pruneCommands.Do(func() { cache.Prune(o.CacheDir, r.tuning.cacheSize, "") })
		}
	}
	return o, func() error {
		mu.Lock()
		defer mu.Unlock()
		return first
	}
}

// withCommands gives do the terms of a call that runs no module, and keeps its time.
func (r *Runtime) withCommands(ctx context.Context, c Call, do func(context.Context, command.Options) error) (err error) {
	if c.Rights == nil || c.Supervisor == nil {
		return errors.New("a call needs Rights and a Supervisor")
	}
	if c.Limits, err = withDefaults(c.Limits); err != nil {
		return err
	}
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if err := journal.Recover(r.options.StateDir, c.Rights.Workspace); err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	m := newMonitor(c.Rights.Skill, c.Supervisor, c.Limits.Time, end)
	m.resume()
	defer m.pause()
	options, unsettled := r.commandOptions(c, m)
	err = cmp.Or(do(ctx, options), unsettled())
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	m.report(err)
	return err
}

// RunProgram runs c.Args as a native command in the folder dir, as a module's
// exec would: decided by c.Rights, confined and staged. dir is a path as a guest
// names it. c.Module is not used. The results are those of [Runtime.Run].
func (r *Runtime) RunProgram(ctx context.Context, c Call, dir string) (exit int, err error) {
	err = r.withCommands(ctx, c, func(ctx context.Context, o command.Options) error {
		room := &outputRoom{limit: o.Limits.Output, supervisor: o.Supervisor}
		streams := command.Streams{Stdin: c.Stdin, Stdout: room.bound(c.Stdout), Stderr: room.bound(c.Stderr)}
		p, err := command.Start(ctx, o, c.Args, dir, streams, false)
		if err == nil {
			exit, err = p.Finish(ctx, o)
		}
		return cmp.Or(err, ctx.Err())
	})
	return exit, err
}

// A JobOwner is the skill and compartment that started a job.
type JobOwner = command.Owner

// EndedJobs returns the owners, in workspace, of the jobs whose changes wait for [Runtime.SettleJobs].
func (r *Runtime) EndedJobs(workspace string) []JobOwner { return r.jobs.Unsettled(workspace) }

// SettleJobs offers c.Supervisor the changes of the ended jobs of c's skill and
// compartment. Otherwise the first call that names or lists such a job gets them.
func (r *Runtime) SettleJobs(ctx context.Context, c Call) error {
	return r.withCommands(ctx, c, func(ctx context.Context, o command.Options) error {
		r.jobs.Settle(ctx, o)
		return nil
	})
}
