package gate

import (
	"context"
	"sync"

	"cordon/internal/skill/registry"
	"cordon/runtime"
)

// warmUp is one module being made ready in the background. Compiling it is
// shown only while a call waits for it.
type warmUp struct {
	module runtime.Module
	limits runtime.Limits
	// compiling is never closed if the module is in the cache.
	compiling, ended chan struct{}
	begin            sync.Once
}

// WarmBuiltIns returns a function that makes each built-in module ready, those
// of the file skills first. It may run beside other methods. A failure will
// show at the first call, so it is dropped here.
func (g *Gate) WarmBuiltIns() func(context.Context) {
	var queue []*warmUp
	for _, skill := range append([]*registry.Skill{g.catalog.Skills.Get("file.read")}, g.catalog.Skills.All...) {
		if skill == nil || skill.Source != registry.BuiltIn {
			continue
		}
		module, err := skill.Module()
		if err != nil {
			continue
		}
		module.Name = module.Digest // which is how onCompile knows a warm-up
		w := &warmUp{module: module, limits: g.limits(skill), compiling: make(chan struct{}), ended: make(chan struct{})}
		if _, seen := g.warmUps.LoadOrStore(module.Digest, w); !seen {
			queue = append(queue, w)
		}
	}
	rt := g.runtime
	return func(ctx context.Context) {
		for _, w := range queue {
			_ = rt.Warm(ctx, w.module, w.limits)
			g.warmUps.Delete(w.module.Digest)
			close(w.ended)
		}
	}
}

func (g *Gate) findWarmUp(digest string) *warmUp {
	found, _ := g.warmUps.Load(digest)
	w, _ := found.(*warmUp)
	return w
}

func (g *Gate) onCompile(name string) (done func()) {
	if w := g.findWarmUp(name); w != nil {
		w.begin.Do(func() { close(w.compiling) })
	} else if g.options.OnCompile != nil {
		return g.options.OnCompile(name)
	}
	return func() {}
}

// watchWarmUp tells OnCompile, until stop, if a warm-up is compiling the module that skill needs.
func (g *Gate) watchWarmUp(skill, digest string) (stop func()) {
	w := g.findWarmUp(digest)
	if w == nil || g.options.OnCompile == nil {
		return func() {}
	}
	stopping := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-w.compiling:
		case <-stopping:
			return
		}
		defer g.options.OnCompile(skill)()
		select {
		case <-w.ended:
		case <-stopping:
		}
	})
	return func() {
		close(stopping)
		watcher.Wait()
	}
}
