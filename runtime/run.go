package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/command"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/process"
	"cordon/runtime/internal/scan"
	"cordon/runtime/internal/serve"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/internal/wasmfile"
	"cordon/runtime/internal/web"
	"cordon/runtime/internal/wire"
	"cordon/runtime/rights"
)

// Run makes one call and returns the guest's exit status. After status 0 it
// asks the Supervisor about the staged changes and applies them, all or none.
// A staged command's changes are asked about and applied when the command ends.
// First it recovers from an apply that was interrupted.
//
// A denied file or request is not an error: the guest and the Supervisor are
// told, and the guest goes on. The error is a *[DeniedError] if the changes are
// refused or a required wall is missing, a *[LimitError], a *[ModuleError],
// the context's error, or another for a trap or a conflict. Its text may quote
// the guest: escape it before it reaches a terminal.
func (r *Runtime) Run(ctx context.Context, c Call) (exit int, err error) {
	if c.Rights == nil || c.Supervisor == nil || c.Module.Load == nil {
		return 0, errors.New("a call needs Rights, a Supervisor and a Module with Load")
	} else if c.Limits, err = withDefaults(c.Limits); err != nil {
		return 0, err
	}
	c.Rights = c.Rights.Denying(r.denies())
	open, leave, err := r.enter(ctx)
	if err != nil {
		return 0, err
	}
	defer leave()
	if exit, err = r.run(open, c); ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return 0, ctx.Err()
	}
	return exit, err
}

func (r *Runtime) run(ctx context.Context, c Call) (exit int, err error) {
	if err := journal.Recover(r.options.StateDir, c.Rights.Workspace); err != nil {
		return 0, err
	}
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	monitor := newMonitor(c.Rights.Skill, c.Supervisor, c.Limits.Time, end)
	defer func() { monitor.report(err) }()

	request, err := runRequest(c)
	if err != nil {
		return 0, err
	}
	files, err := vfs.New(vfs.Options{Rights: c.Rights, SkillDir: c.SkillDir, DiskLimit: c.Limits.Disk, Layer: c.layer(), Supervisor: monitor})
	if err != nil {
		return 0, err
	}
	defer files.Close()
	native, unsettled := r.commandOptions(c, monitor)
	served := serve.Call{
		Files: files, Services: r.services(c, files, native),
		Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, OutputLimit: c.Limits.Output,
		Fault: func(function string) { monitor.misuse(function, "a pointer or length is out of range") },
	}
	exit, err = r.withWorker(running, c.Module, c.Limits, func(runner *process.Process) (wire.Frame, error) {
		monitor.resume()
		defer monitor.pause()
		return converse(running, runner, request, served)
	})
	if exit != 0 || err != nil {
		return exit, cmp.Or(err, unsettled())
	}
	changes, err := files.Changes()
	if err == nil && len(changes) > 0 {
		err = r.settle(ctx, c, c.Rights, monitor, changes)
	}
	return 0, cmp.Or(err, unsettled())
}

// settle takes the changes of a module or of a command, which files must allow.
func (r *Runtime) settle(ctx context.Context, c Call, files *rights.Rights, supervisor Supervisor, changes []vfs.Change) error {
	o := journal.Options{StateDir: r.options.StateDir, Author: c.Author, Rights: files, Supervisor: supervisor}
	if c.Draft != nil && c.Draft.draft.Takes() && len(changes) > 0 {
		return c.Draft.draft.Join(ctx, o, changes)
	}
	defer r.stage.Refresh(nil)
	return journal.Commit(ctx, o, changes)
}

func runRequest(c Call) (wire.Frame, error) {
	var env []string
	for _, variable := range c.Env {
		if name, _, ok := strings.Cut(variable, "="); ok && name != "" && c.Rights.Env(name).Allowed {
			env = append(env, variable)
		}
	}
	holdsNUL := func(s string) bool { return strings.Contains(s, "\x00") }
	if slices.ContainsFunc(c.Args, holdsNUL) || slices.ContainsFunc(env, holdsNUL) {
		return wire.Frame{}, errors.New("an argument or a variable holds a NUL byte; pass binary data on standard input")
	}
	request := wire.Frame{Kind: wire.Run, Text: wire.JoinStrings(c.Args), Data: []byte(wire.JoinStrings(env))}
	if len(request.Text)+len(request.Data) > maxArguments {
		return wire.Frame{}, call.SizeLimit("arguments", maxArguments)
	}
	return request, nil
}

// services returns the functions of cordon_v1.
func (r *Runtime) services(c Call, files *vfs.FS, native command.Options) map[string]call.Service {
	return map[string]call.Service{
		"walk":   scan.Walk(files, scan.Around(c.Rights, c.Env)),
		"search": scan.Search(files, scan.Around(c.Rights, c.Env)),
		"http":   web.Service(web.Options{Rights: c.Rights, Supervisor: native.Supervisor, Limits: c.Limits, Secrets: c.Secrets, Env: c.Env}),
		"exec":   command.Exec(native),
		"job":    r.jobs.Service(native),
	}
}

// Warm compiles and initializes module, so that a call with the same memory
// limit finds a worker ready. None of the module's code runs with any rights.
func (r *Runtime) Warm(ctx context.Context, module Module, limits Limits) error {
	limits, err := withDefaults(limits)
	if err != nil {
		return err
	} else if module.Load == nil {
		return errors.New("a Module needs Load")
	}
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	_, err = r.withWorker(ctx, module, limits, func(runner *process.Process) (wire.Frame, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, timeLimit(limits.Time))
		defer cancel()
		done, err := runner.Do(ctx, wire.Frame{Kind: wire.Initialize})
		if err != nil && ctx.Err() == nil {
			err = silentError{err}
		}
		return done, err
	})
	return err
}

// A silentError is the death of a worker that had asked for and printed nothing.
type silentError struct{ error }

func (e silentError) Unwrap() error { return e.error }

// withWorker lends use a worker, and keeps it warm only if the guest exited.
func (r *Runtime) withWorker(ctx context.Context, module Module, limits Limits, use func(*process.Process) (wire.Frame, error)) (int, error) {
	key := module.workerKey(limits.Memory)
	for {
		runner, warm, err := r.workers.Get(ctx, key, func() (*process.Process, error) { return r.startRunner(ctx, module, limits.Memory) })
		if err != nil {
			return 0, err
		}
		done, err := use(runner)
		if err == nil && done.A == wire.Exited {
			r.workers.Put(key, runner)
			return int(int32(done.B)), nil
		}
		r.workers.Discard(key, runner)
		_, silent := errors.AsType[silentError](err)
		switch {
		case errors.Is(err, process.ErrOutOfMemory):
			return 0, call.SizeLimit("memory", limits.Memory)
		case silent && warm: // something killed it while it was idle
		case err != nil:
			return 0, err
		default:
			return 0, failure(module, limits, done)
		}
	}
}

// converse starts a call and serves it. It kills the worker if ctx ends first.
func converse(ctx context.Context, runner *process.Process, request wire.Frame, served serve.Call) (done wire.Frame, err error) {
	stop := context.AfterFunc(ctx, runner.Kill)
	silent := runner.Conn.Send(request) != nil || runner.Conn.Await() != nil
	if !silent {
		done, err = serve.Serve(ctx, runner.Conn, served)
	}
	switch {
	case !stop():
		return done, context.Cause(ctx)
	case silent:
		return done, silentError{runner.ExitCause()}
	case errors.Is(err, serve.ErrHungUp):
		return done, runner.ExitCause()
	case errors.Is(err, wire.ErrMalformed):
		return done, fmt.Errorf("the worker sent a %w", err)
	}
	return done, err
}

// failure explains a Done frame whose guest did not exit.
func failure(module Module, limits Limits, done wire.Frame) error {
	switch done.A {
	case wire.OutOfMemory:
		return call.SizeLimit("memory", limits.Memory)
	case wire.OutOfStack:
		return &LimitError{Limit: "stack", Value: "50 MB"} // wazero's
	case wire.OutOfTable:
		return &LimitError{Limit: "table", Value: strconv.Itoa(wasmfile.MaxTableEntries) + " entries"}
	case wire.OutOfDescriptors:
		return serve.TooManyFiles()
	case wire.Refused:
		return &ModuleError{module.Name, done.Text}
	case wire.Trapped:
		return fmt.Errorf("%s crashed: %s", module.Name, done.Text)
	}
	return fmt.Errorf("the worker of %s failed: %s", module.Name, done.Text)
}
