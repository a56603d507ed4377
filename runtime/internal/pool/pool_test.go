package pool

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type worker struct {
	key          int
	busy, closed atomic.Bool
	alive        *atomic.Int32
}

func (w *worker) Close() {
	time.Sleep(time.Millisecond)
	if w.closed.Swap(true) {
		panic("closed twice")
	}
	w.alive.Add(-1)
}

const processors = 2

type fixture struct {
	*Pool[int, *worker]
	t             *testing.T
	alive, starts atomic.Int32
}

// inPool runs test on a fake clock, with workers that expire after a minute.
func inPool(t *testing.T, size int, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{Pool: New[int, *worker](size, processors, time.Minute), t: t}
		test(t, f)
		f.Drain()
		if f.alive.Load() != 0 || len(f.demands) != 0 {
			t.Errorf("%d workers and %d keys are left", f.alive.Load(), len(f.demands))
		}
	})
}

func (f *fixture) get(key int) *worker {
	w, _, _ := f.Get(context.Background(), key, func() (*worker, error) {
		f.starts.Add(1)
		if int(f.alive.Add(1)) > f.size {
			f.t.Error("too many workers are alive")
		}
		time.Sleep(10 * time.Millisecond)
		return &worker{key: key, alive: &f.alive}, nil
	})
	return w
}

func TestTheLongestIdleMakesRoom(t *testing.T) {
	inPool(t, 2, func(t *testing.T, f *fixture) {
		one, two := f.get(1), f.get(2)
		f.Put(1, one)
		f.Put(2, two)
		f.Put(1, f.get(1))
		f.Put(3, f.get(3))
		if one.closed.Load() || !two.closed.Load() {
			t.Error("the wrong worker was closed")
		}
	})
}

func TestASpareMakesRoomBeforeAKeysOnlyWorker(t *testing.T) {
	inPool(t, 3, func(t *testing.T, f *fixture) {
		only, spare, other := f.get(1), f.get(2), f.get(2)
		f.Put(1, only)
		f.Put(2, spare)
		f.Put(2, other)
		f.Put(3, f.get(3))
		if only.closed.Load() || !spare.closed.Load() {
			t.Error("the wrong worker was closed")
		}
	})
}

func TestIdleWorkersExpire(t *testing.T) {
	inPool(t, 2, func(t *testing.T, f *fixture) {
		idle, busy := f.get(1), f.get(1)
		f.Put(1, idle)
		time.Sleep(2 * time.Minute)
		if !idle.closed.Load() || busy.closed.Load() {
			t.Error("only the idle worker should have been closed")
		}
		f.Put(1, busy)
	})
}

func TestAFullPoolWaitsBrieflyForABusyWorker(t *testing.T) {
	inPool(t, 2, func(t *testing.T, f *fixture) {
		f.Put(2, f.get(2))
		busy := f.get(1)
		time.AfterFunc(patience/2, func() { f.Put(1, busy) })
		if f.get(1) != busy {
			t.Error("it did not wait")
		}
		f.Put(1, f.get(1)) // busy does not come back for this one
		f.Put(1, busy)
	})
}

// burst makes 50 calls at once, and returns how long the last took to get a worker.
func (f *fixture) burst(callTime time.Duration) time.Duration {
	began := time.Now()
	var group sync.WaitGroup
	for range 50 {
		group.Go(func() {
			w := f.get(1)
			time.Sleep(callTime)
			f.Put(1, w)
		})
	}
	group.Wait()
	return time.Since(began) - callTime
}

func TestShortCallsQueue(t *testing.T) {
	inPool(t, 64, func(t *testing.T, f *fixture) {
		f.burst(patience / 2)
		if starts := f.starts.Load(); starts != processors {
			t.Errorf("%d workers started", starts)
		}
	})
}

func TestLongCallsGetAWorkerEach(t *testing.T) {
	inPool(t, 64, func(t *testing.T, f *fixture) {
		if waited := f.burst(time.Minute); waited > time.Second {
			t.Errorf("a call waited %v on the fake clock", waited)
		}
	})
}

func TestFailuresFreeTheirPlace(t *testing.T) {
	inPool(t, 1, func(t *testing.T, f *fixture) {
		failure := errors.New("no")
		if _, _, err := f.Get(t.Context(), 1, func() (*worker, error) { return nil, failure }); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
		held := f.get(1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, _, err := f.Get(ctx, 2, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		f.Discard(1, held)
	})
}

func TestUnderLoad(t *testing.T) {
	const callers, calls, keys = 16, 500, 50
	for _, size := range []int{3, 64} {
		inPool(t, size, func(t *testing.T, f *fixture) {
			var group sync.WaitGroup
			for caller := range callers {
				group.Go(func() {
					random := rand.New(rand.NewPCG(1, uint64(caller)))
					for range calls {
						key := random.IntN(keys)
						w := f.get(key)
						if w.key != key || w.closed.Load() || w.busy.Swap(true) {
							t.Errorf("a caller of %d got %+v", key, w)
						}
						time.Sleep(time.Millisecond)
						w.busy.Store(false)
						if random.IntN(100) == 0 {
							f.Discard(key, w)
						} else {
							f.Put(key, w)
						}
					}
				})
			}
			group.Wait()
			if starts := f.starts.Load(); size > keys && starts > callers*calls/20 {
				t.Errorf("%d calls started %d workers", callers*calls, starts)
			}
		})
	}
}
