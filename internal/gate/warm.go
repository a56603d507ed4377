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

func (w *warmUp) markCompiling() (done func()) {
	w.begin.Do(func() { close(w.compiling) })
	return nil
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
		w := &warmUp{module: module, limits: g.limits(skill), compiling: make(chan struct{}), ended: make(chan struct{})}
		w.module.OnCompile = w.markCompiling
		if _, seen := g.modules.warmUps.LoadOrStore(module.Digest, w); !seen {
			queue = append(queue, w)
		}
	}
	m := g.modules
	return func(ctx context.Context) {
		for _, w := range queue {
			_ = m.runtime.Warm(ctx, w.module, w.limits)
			m.warmUps.Delete(w.module.Digest)
			close(w.ended)
		}
	}
}

func (m *modules) findWarmUp(digest string) *warmUp {
	found, _ := m.warmUps.Load(digest)
	w, _ := found.(*warmUp)
	return w
}

// watchWarmUp tells OnCompile, until stop, if a warm-up is compiling the module that skill needs.
func (m *modules) watchWarmUp(skill, digest string) (stop func()) {
	w := m.findWarmUp(digest)
	if w == nil || m.onCompile == nil {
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
		defer m.onCompile(skill)()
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
