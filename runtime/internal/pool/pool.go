// Package pool keeps a bounded number of warm workers.
package pool

import (
	"context"
	"slices"
	"sync"
	"time"
)

// patience is about what it costs to start a worker, and so how long it pays to wait for a busy one.
const patience = 50 * time.Millisecond

// A Worker can be ended.
type Worker interface{ Close() }

// A Pool lends out workers. Those with equal keys can stand in for each other.
type Pool[K comparable, W Worker] struct {
	size, processors int
	idleTime         time.Duration

	mu      sync.Mutex
	taken   int            // places in use, also by workers that are starting or closing
	demands map[K]*demand  // of the keys that have a worker lent
	idle    []*idler[K, W] // the longest idle first
	changed chan struct{}  // closed when a place or a worker comes free; nil if nobody waits
}

type idler[K comparable, W Worker] struct {
	key    K
	worker W
	expiry *time.Timer
}

// New returns a pool of at most size workers, each closed after idleTime unused.
func New[K comparable, W Worker](size, processors int, idleTime time.Duration) *Pool[K, W] {
	return &Pool[K, W]{size: size, processors: processors, idleTime: idleTime, demands: map[K]*demand{}}
}

// Get returns an idle worker, or else the one that start makes once there is
// room and need for it. Give it back with Put or Discard.
func (p *Pool[K, W]) Get(ctx context.Context, key K, start func() (W, error)) (worker W, warm bool, err error) {
	for {
		p.mu.Lock()
		if found := p.takeIdle(key); found != nil {
			p.lend(key)
			p.mu.Unlock()
			return found.worker, true, nil
		}
		if evicted, ok := p.takePlace(p.demands[key]); ok {
			d := p.lend(key)
			d.starting++
			p.mu.Unlock()
			if evicted != nil {
				evicted.worker.Close()
			}
			worker, err = start()
			p.started(d)
			if err != nil {
				p.giveBack(key, nil)
			}
			return worker, false, err
		}
		changed := p.awaitChange()
		p.mu.Unlock()

		select {
		case <-changed:
		case <-time.After(patience):
		case <-ctx.Done():
			return worker, false, context.Cause(ctx)
		}
	}
}

func (p *Pool[K, W]) lend(key K) *demand {
	d := p.demands[key]
	if d == nil {
		d = &demand{limit: p.processors, moved: time.Now()}
		p.demands[key] = d
	}
	d.lent++
	return d
}

func (p *Pool[K, W]) started(d *demand) {
	p.mu.Lock()
	defer p.mu.Unlock()
	d.starting--
	d.moved = time.Now()
}

// takeIdle prefers the last used, so that spare workers grow old and go.
func (p *Pool[K, W]) takeIdle(key K) *idler[K, W] {
	for i, candidate := range slices.Backward(p.idle) {
		if candidate.key == key {
			return p.remove(i)
		}
	}
	return nil
}

// takePlace is given nil for a key that has no worker lent.
func (p *Pool[K, W]) takePlace(d *demand) (evicted *idler[K, W], ok bool) {
	switch {
	case d != nil && !d.wantsAnother():
		return nil, false
	case p.taken < p.size:
		p.taken++
		return nil, true
	case len(p.idle) == 0, d != nil && !d.isStuck():
		return nil, false
	}
	return p.remove(p.leastNeeded()), true
}

// leastNeeded picks the longest idle of the workers that another can stand in
// for, or else of all. Closing a key's only worker would soon cost another start.
func (p *Pool[K, W]) leastNeeded() int {
	workers := map[K]int{}
	for key, d := range p.demands {
		workers[key] = d.lent
	}
	for _, candidate := range p.idle {
		workers[candidate.key]++
	}
	return max(0, slices.IndexFunc(p.idle, func(candidate *idler[K, W]) bool { return workers[candidate.key] > 1 }))
}

func (p *Pool[K, W]) remove(i int) *idler[K, W] {
	removed := p.idle[i]
	removed.expiry.Stop()
	p.idle = slices.Delete(p.idle, i, i+1)
	return removed
}

// Put keeps a worker for the next Get with that key.
func (p *Pool[K, W]) Put(key K, worker W) { p.giveBack(key, &idler[K, W]{key: key, worker: worker}) }

// Discard closes a worker and frees its place.
func (p *Pool[K, W]) Discard(key K, worker W) {
	worker.Close()
	p.giveBack(key, nil)
}

func (p *Pool[K, W]) giveBack(key K, kept *idler[K, W]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	d := p.demands[key]
	d.lent--
	d.moved = time.Now()
	if d.lent == 0 {
		delete(p.demands, key)
	}
	if kept == nil {
		p.taken--
	} else {
		kept.expiry = time.AfterFunc(p.idleTime, func() { p.expire(kept) })
		p.idle = append(p.idle, kept)
	}
	p.announceChange()
}

func (p *Pool[K, W]) expire(old *idler[K, W]) {
	p.mu.Lock()
	i := slices.Index(p.idle, old)
	if i >= 0 {
		p.remove(i)
		p.lend(old.key)
	}
	p.mu.Unlock()
	if i >= 0 {
		p.Discard(old.key, old.worker)
	}
}

// Drain closes every worker, waiting for those that are lent to come back.
func (p *Pool[K, W]) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.taken > 0 {
		for _, old := range p.idle {
			old.expiry.Reset(0)
		}
		changed := p.awaitChange()
		p.mu.Unlock()
		<-changed
		p.mu.Lock()
	}
}

func (p *Pool[K, W]) awaitChange() <-chan struct{} {
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	return p.changed
}

func (p *Pool[K, W]) announceChange() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}
