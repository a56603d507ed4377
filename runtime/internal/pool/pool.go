// Package pool keeps a bounded number of warm workers.
package pool

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// patience is about what it costs to start a worker. A full pool waits that
// long for a busy one of the right kind, before it closes another to make room.
const patience = 50 * time.Millisecond

// A Worker can be ended.
type Worker interface{ Close() }

// A Pool lends out workers. Those with equal keys can stand in for each other.
type Pool[K comparable, W Worker] struct {
	size     int
	idleTime time.Duration

	mu      sync.Mutex
	taken   int            // places in use, also by workers that are starting or closing
	lent    map[K]int      // of those, the ones that callers hold
	idle    []*idler[K, W] // the longest idle first
	changed chan struct{}  // closed when a place or a worker comes free; nil if nobody waits
}

type idler[K comparable, W Worker] struct {
	key    K
	worker W
	expiry *time.Timer
}

// New returns a pool of at most size workers, each closed after idleTime unused.
func New[K comparable, W Worker](size int, idleTime time.Duration) *Pool[K, W] {
	return &Pool[K, W]{size: size, idleTime: idleTime, lent: map[K]int{}}
}

// Get returns an idle worker, or else the one that start makes once there is
// room. Give it back with Put or Discard.
func (p *Pool[K, W]) Get(ctx context.Context, key K, start func() (W, error)) (worker W, warm bool, err error) {
	var impatient <-chan time.Time
	patient := true
	for {
		p.mu.Lock()
		if found := p.takeIdle(key); found != nil {
			p.lent[key]++
			p.mu.Unlock()
			return found.worker, true, nil
		}
		if evicted, ok := p.takePlace(patient && p.lent[key] > 0); ok {
			p.lent[key]++
			p.mu.Unlock()
			if evicted != nil {
				evicted.worker.Close()
			}
			if worker, err = start(); err != nil {
				p.giveBack(key, nil)
			}
			return worker, false, err
		}
		changed := p.awaitChange()
		p.mu.Unlock()

		if impatient == nil {
			impatient = time.After(patience)
		}
		select {
		case <-changed:
		case <-impatient:
			patient = false
		case <-ctx.Done():
			return worker, false, context.Cause(ctx)
		}
	}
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

func (p *Pool[K, W]) takePlace(onlyIfFree bool) (evicted *idler[K, W], ok bool) {
	if p.taken < p.size {
		p.taken++
		return nil, true
	} else if onlyIfFree || len(p.idle) == 0 {
		return nil, false
	}
	return p.remove(p.leastNeeded()), true
}

// leastNeeded picks the longest idle of the workers that another can stand in
// for, or else of all. Closing a key's only worker would soon cost another start.
func (p *Pool[K, W]) leastNeeded() int {
	workers := maps.Clone(p.lent)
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
	p.lent[key]--
	if p.lent[key] == 0 {
		delete(p.lent, key)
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
		p.lent[old.key]++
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
