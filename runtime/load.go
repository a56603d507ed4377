package runtime

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"cordon/runtime/internal/cache"
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/process"
	"cordon/runtime/internal/wasmfile"
	"cordon/runtime/internal/wire"
	"cordon/runtime/internal/worker"
	"cordon/runtime/rights"
)

// loadTime bounds starting a worker on a module that is compiled already.
const loadTime = time.Minute

// A workerKey is what calls must have in common to share a worker.
type workerKey struct {
	digest string
	memory int64
	// These two are set for a script.
	name, script string
}

func (m Module) workerKey(memory int64) workerKey {
	key := workerKey{digest: m.Digest, memory: memory}
	if m.Script != "" {
		key.name, key.script = m.Name, m.Script
	}
	return key
}

// A damagedError says why a cache entry could not be loaded.
type damagedError struct{ error }

// startRunner returns a worker that has loaded module, compiling it if need be.
func (r *Runtime) startRunner(ctx context.Context, module Module, memory int64) (*process.Process, error) {
	hash, ok := strings.CutPrefix(module.Digest, "sha256:")
	if !ok || len(hash) != 2*sha256.Size || strings.Trim(hash, "0123456789abcdef") != "" {
		return nil, &ModuleError{module.Name, fmt.Sprintf("its digest %.80q is not sha256: and 64 hexadecimal digits", module.Digest)}
	}
	entries, err := r.openCache()
	if err != nil {
		return nil, err
	}
	name, request := worker.EntryFormat+"-"+hash, wire.Frame{Kind: wire.Load}
	if module.Script != "" { // all scripts share the engine's machine code, and nothing else
		name, request.A, request.Text = worker.EngineEntry(), wire.Engine, module.Script
		if request.Data, err = module.verifiedBytes(); err != nil {
			return nil, err
		}
	}
	load := func() (runner *process.Process, usable bool, err error) {
		dir, found := entries.Find(name)
		if !found {
			return nil, false, errors.New("it was removed from the cache at once")
		}
		runner, err = r.loadEntry(ctx, module, request, dir, memory)
		_, damaged := errors.AsType[damagedError](err)
		return runner, !damaged, err
	}

	if runner, usable, err := load(); usable {
		return runner, err
	}
	unlock, err := entries.Lock(ctx, name)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if runner, usable, err := load(); usable { // another call has just compiled it
		return runner, err
	}
	if err := entries.Replace(name, func(dir string) error { return r.compile(ctx, module, dir) }); err != nil {
		return nil, err
	}
	runner, usable, err := load()
	if !usable {
		err = fmt.Errorf("loading the compiled %s: %w", module.Name, err)
	}
	return runner, err
}

func (r *Runtime) openCache() (_ *cache.Cache, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cache == nil {
		r.cache, err = cache.Open(r.options.CacheDir, r.tuning.cacheSize)
	}
	return r.cache, err
}

func (r *Runtime) loadEntry(ctx context.Context, module Module, request wire.Frame, dir string, memory int64) (*process.Process, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loadTime, &LimitError{Limit: "loading time", Value: loadTime.String()})
	defer cancel()
	runner, err := r.startWalled(ctx, module, worker.Config{Role: worker.Runner, Dir: dir, Memory: memory, Reset: r.tuning.reset})
	if err != nil {
		return nil, err
	}
	done, err := runner.Do(ctx, request)
	if err == nil && done.A == wire.Exited {
		return runner, nil
	}
	runner.Close()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err == nil {
		err = errors.New(done.Text)
	}
	return nil, damagedError{err}
}

// compile has a worker check module and compile it into dir.
func (r *Runtime) compile(ctx context.Context, module Module, dir string) error {
	select {
	case r.builders <- struct{}{}:
		defer func() { <-r.builders }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	request, err := module.buildRequest()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, r.tuning.compileTime, &LimitError{Limit: "compile time", Value: r.tuning.compileTime.String()})
	defer cancel()
	builder, err := r.startWalled(ctx, module, worker.Config{Role: worker.Builder, Dir: dir, Memory: r.tuning.compileMemory})
	if err != nil {
		return err
	}
	defer builder.Close()
	if compiled := r.announceCompile(module); compiled != nil {
		defer compiled()
	}
	done, err := builder.Do(ctx, request)
	switch {
	case errors.Is(err, process.ErrOutOfMemory):
		return call.SizeLimit("compile memory", r.tuning.compileMemory)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("compiling %s: %w", module.Name, err)
	case done.A == wire.Refused:
		return &ModuleError{module.Name, done.Text}
	case done.A != wire.Exited:
		return cache.Unwritable(fmt.Errorf("compiling %s: %s", module.Name, done.Text))
	}
	return nil
}

func (r *Runtime) announceCompile(module Module) (done func()) {
	switch {
	case module.OnCompile != nil:
		return module.OnCompile()
	case r.options.OnCompile != nil:
		return r.options.OnCompile(module.Name)
	}
	return nil
}

func (m Module) buildRequest() (wire.Frame, error) {
	if m.Script != "" {
		return wire.Frame{Kind: wire.Build, A: wire.Engine}, nil
	}
	binary, err := m.verifiedBytes()
	return wire.Frame{Kind: wire.Build, Data: binary}, err
}

func (m Module) verifiedBytes() ([]byte, error) {
	binary, err := m.Load()
	if err != nil {
		return nil, err
	}
	if err := wasmfile.CheckSize(binary); err != nil {
		return nil, &ModuleError{m.Name, err.Error()}
	}
	sum := sha256.Sum256(binary)
	if digest := "sha256:" + hex.EncodeToString(sum[:]); digest != m.Digest {
		return nil, &ModuleError{m.Name, fmt.Sprintf("it has changed: its digest is %s, not %s", digest, m.Digest)}
	}
	return binary, nil
}

func loadDenial(name, cause string) *DeniedError {
	return &DeniedError{Decision: rights.Decision{Skill: name, Kind: "load", Target: "its module", Cause: rights.Cause(cause)}}
}

// A wallError is a denial that nothing has reported to the supervisor yet.
type wallError struct{ *DeniedError }

func (e wallError) Unwrap() error { return e.DeniedError }

// startWalled starts a worker, which has read nothing yet, and enforces RequireWall.
func (r *Runtime) startWalled(ctx context.Context, module Module, config worker.Config) (*process.Process, error) {
	started, err := r.tuning.start(ctx, config)
	if err != nil || !r.options.RequireWall {
		return started, err
	}
	for i, why := range started.Missing {
		if why != "" {
			started.Close()
			return nil, wallError{loadDenial(module.Name, fmt.Sprintf("a confined worker is required, and %s is missing: %s", workerWalls[i], why))}
		}
	}
	return started, nil
}
