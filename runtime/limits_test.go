package runtime

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"cordon/runtime/rights"
)

const importWrite = `(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))`

func TestTimeLimit(t *testing.T) {
	for name, fields := range map[string]string{
		"an endless loop":       `(func (export "_start") (loop (br 0)))`,
		"a loop in _initialize": `(func (export "_initialize") (loop (br 0))) (func (export "cordon_run"))`,
		"a loop in start":       `(func $f (loop (br 0))) (start $f) (func (export "_start"))`,
		"recursion with no loop": `
			(func $f (param i32) (if (local.get 0) (then
				(call $f (i32.sub (local.get 0) (i32.const 1))) (call $f (i32.sub (local.get 0) (i32.const 1))))))
			(func (export "_start") (call $f (i32.const 100)))`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.limits.Time = 50 * time.Millisecond
			r.run(inline(t, fields)).wantLimit("time")
		})
	}
}

func TestTimeLimitWhileWaiting(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }))
	defer server.Close()
	silent, hold := io.Pipe()
	defer hold.Close()

	r := newRig(t)
	r.grant.HTTP = []rights.HTTPRule{{Pattern: server.URL}}
	r.limits.Time = 300 * time.Millisecond
	for _, args := range [][]string{{"sleep", "1h"}, {"stdin"}, {"request", "http", `{"method":"GET","url":"` + server.URL + `"}` + "\n"}} {
		c := r.call(goReactor(t), args...)
		c.Stdin = silent
		r.do(t.Context(), c).wantLimit("time")
	}
}

func TestWarmingIsBoundedInTime(t *testing.T) {
	endless := inline(t, `(func (export "_initialize") (loop (br 0))) (func (export "cordon_run"))`)
	err := newRig(t).Warm(t.Context(), endless, Limits{Time: 50 * time.Millisecond})
	if limit, ok := errors.AsType[*LimitError](err); !ok || limit.Limit != "time" {
		t.Errorf("got %v", err)
	}
}

func TestCompilingAndAskingAreNotTimed(t *testing.T) {
	t.Parallel()
	const limit = 2 * time.Second
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	t.Run("compiling", func(t *testing.T) {
		t.Parallel()
		r := newRig(t, ownCache(t), func(o *Options, _ *tuning) {
			o.OnCompile = func(string) func() { return func() { time.Sleep(limit + limit/10) } }
		})
		r.limits.Time = limit
		r.run(inline(t, `(func (export "_start"))`)).output()
	})
	t.Run("asking", func(t *testing.T) {
		t.Parallel()
		r := newRig(t)
		r.grant.HTTP = []rights.HTTPRule{{Pattern: server.URL}}
		r.limits.Time = limit
		r.answer = func(context.Context, Question) error {
			time.Sleep(limit + limit/10)
			return nil
		}
		got := r.run(goReactor(t), "request", "http", `{"method":"GET","url":"`+server.URL+`"}`+"\n", "+", "spin")
		got.wantLimit("time") // the clock runs again afterwards
		if !strings.Contains(got.stdout.String(), "404") {
			t.Errorf("got %v, want the reply first", got)
		}
	})
}

func TestGrowthIsStopped(t *testing.T) {
	for _, c := range []struct{ name, limit, fields string }{
		{"memory page by page", "memory", `(memory 1) (func (export "_start") (loop (drop (memory.grow (i32.const 1))) (br 0)))`},
		{"memory past 4 GiB", "memory", `(memory 1) (func (export "_start") (drop (memory.grow (i32.const 70000))))`},
		{"memory below its own maximum", "memory", `(memory 1 60000) (func (export "_start") (drop (memory.grow (i32.const 50000))))`},
		{"memory from the start", "memory", `(memory 60000) (func (export "_start"))`},
		{"a table", "table", `(table 1 funcref) (func (export "_start") (loop (drop (table.grow 0 (ref.null func) (i32.const 100000))) (br 0)))`},
		{"the stack", "stack", `(func $f (export "_start") (call $f))`},
		{"a descriptor's number", "open files", `
			(import "wasi_snapshot_preview1" "fd_renumber" (func $renumber (param i32 i32) (result i32)))
			(func (export "_start") (drop (call $renumber (i32.const 1) (i32.const 2000000000))))`},
		{"output", "output", importWrite + `(memory 17) (data (i32.const 4) "\00\00\10\00")
			(func (export "_start") (loop (drop (call $write (i32.const 2) (i32.const 0) (i32.const 1) (i32.const 8))) (br 0)))`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, guest := newRig(t), inline(t, c.fields)
			r.limits.Output = 1 << 20
			var before, after goruntime.MemStats
			goruntime.ReadMemStats(&before)
			r.run(guest).wantLimit(c.limit)
			goruntime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > 16<<20 {
				t.Errorf("the host allocated %d bytes", used)
			}
		})
	}
}

func TestAModulesOwnMaximumIsNotALimit(t *testing.T) {
	newRig(t).run(inline(t, `(memory 1 2) (table 1 2 funcref)
		(func (export "cordon_run") (result i32)
			(i32.add (i32.const 2) (i32.add (memory.grow (i32.const 2)) (table.grow 0 (ref.null func) (i32.const 2)))))`)).output()
}

func TestTheMemoryLimitIsExact(t *testing.T) {
	r, guest := newRig(t), inline(t, `(memory 1) (func (export "_start") (drop (memory.grow (i32.const 15))))`)
	r.limits.Memory = 1 << 20
	r.run(guest).output()
	r.limits.Memory--
	r.run(guest).wantLimit("memory")
}

func TestGoGuestsHitLimits(t *testing.T) {
	eachGoGuest(t, func(r *rig, guest Module) {
		r.limits.Memory, r.limits.Output = 32<<20, 6
		r.run(guest, "hoard", "64").wantLimit("memory")
		r.run(guest, "hoard", "4", "+", "echo", "12345").wantOutput("12345\n")
		got := r.run(guest, "echo", "1234567")
		got.wantLimit("output")
		if got.stdout.String() != "123456" {
			r.Errorf("got %v, want all that fits", got)
		}
	})
}

func TestCGuestsHitLimits(t *testing.T) {
	r, guest := newRig(t), cGuest(t)
	r.write("a.txt", "a")
	r.grant.Write = paths("**")
	r.run(guest, "malloc-forever").wantLimit("memory")
	r.run(guest, "open-forever", "a.txt").wantLimit("open files")
	r.run(guest, "sparse", "big").wantLimit("disk")
	r.wantFiles(map[string]string{"a.txt": "a"})
}
