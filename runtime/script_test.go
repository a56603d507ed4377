package runtime

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cordon/internal/base/javascript"
	"cordon/runtime/internal/process"
	"cordon/runtime/internal/worker"
	"cordon/runtime/rights"
)

func scriptOf(source string) Module {
	module := moduleOf("guest", []byte(source))
	module.Script = "skill.js"
	return module
}

func TestScriptBehavesLikeNode(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("testdata/script/like_node.mjs")
	must(t, err)
	recorded, err := os.ReadFile("testdata/script/like_node.txt")
	must(t, err)
	r := newRig(t)
	r.grant.Write = paths("**")
	got := strings.Split(r.run(scriptOf(string(source))).output(), "\n")
	for i, want := range strings.Split(strings.ReplaceAll(string(recorded), "\r\n", "\n"), "\n") {
		if got[i] != want {
			t.Errorf("got  %s\nwant %s", got[i], want)
		}
	}
}

func TestScriptImportsEveryListedName(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for _, module := range javascript.Modules() {
		fmt.Fprintf(&source, "for (const [name, value] of Object.entries(await import(%q))) if (value === undefined) console.log(%[1]q, name);\n", module.Name)
	}
	newRig(t).run(scriptOf(source.String())).wantOutput("")
}

func TestScriptStartsEachCallClean(t *testing.T) {
	t.Parallel()
	const handler = `
		let calls = 0;
		export default () => {
			const seen = [++calls, globalThis.left, [].spoiled, process.env.MINE, process.argv[2], first === undefined];
			globalThis.left = Array.prototype.spoiled = process.env.MINE = "x";
			return JSON.stringify(seen);
		};`
	for _, reset := range []worker.Reset{worker.Fastest, worker.Copy, worker.Fresh} {
		r := newRig(t, func(_ *Options, t *tuning) { t.reset = reset })
		// The first can be loaded ahead of its calls, and the second cannot.
		for _, top := range []string{"const first = 0;", "globalThis.left &&= 'twice'; const first = process.argv[2];"} {
			for _, word := range []string{"a", "b"} {
				r.run(scriptOf(top+handler), word).wantOutput(`[1,null,null,null,"` + word + `",false]` + "\n")
			}
		}
	}
}

func TestScriptsTopLevelSeesEachCall(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.grant.Env = []string{"WORD"}
	for _, value := range []string{
		"Math.random()", "crypto.randomUUID()", "Date.now()", "process.argv[2]", "process.env.WORD",
		"require('fs').readFileSync('word', 'utf8')", "require('fs').readFileSync(0, 'utf8')",
	} {
		// Catching the failure of a read that came too early must not hide it.
		module := scriptOf("let value; try { value = " + value + " } catch {}; export default () => String(value)")
		outputs := map[string]bool{}
		for _, word := range []string{"one", "two"} {
			r.write("word", word)
			c := r.call(module, word)
			c.Env, c.Stdin = []string{"WORD=" + word}, strings.NewReader(word)
			outputs[r.do(t.Context(), c).output()] = true
			time.Sleep(2 * time.Millisecond) // for Date.now
		}
		if len(outputs) != 2 {
			t.Errorf("%s gave %v in two calls", value, outputs)
		}
	}
}

func TestScriptsShareMachineCodeButNoWorker(t *testing.T) {
	t.Parallel()
	var runners, builders atomic.Int32
	r := newRig(t, ownCache(t), func(_ *Options, t *tuning) {
		t.start = func(ctx context.Context, c worker.Config) (*process.Process, error) {
			map[worker.Role]*atomic.Int32{worker.Runner: &runners, worker.Builder: &builders}[c.Role].Add(1)
			return process.Start(ctx, c)
		}
	})
	first, other := scriptOf("console.log(1)"), scriptOf("console.log(2)")
	twin := first
	twin.Name = "twin"
	for range 2 {
		r.run(first).wantOutput("1\n")
		r.run(twin).wantOutput("1\n")
		r.run(other).wantOutput("2\n")
	}
	if runners.Load() != 3 || builders.Load() != 1 {
		t.Errorf("%d runners and %d builders were started, want 3 and 1", runners.Load(), builders.Load())
	}
	// The engine's own imports are for no module, not even the engine's double.
	r.run(moduleOf("double", []byte(javascript.Engine))).wantError(`it imports "env.`)
	changed := scriptOf("console.log(3)")
	changed.Load = other.Load
	r.run(changed).wantError("it has changed")
}

func TestScriptFailures(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.grant.Write = paths("**")
	for source, want := range map[string]string{
		"\ufeff\r\nconst = 1":                                "SyntaxError.*skill.js:2:",
		"\nfunction f() { throw new RangeError('no') }\nf()": "guest: RangeError: no\n    at f (skill.js:2:",
		"class E extends Error { constructor() { super('own'); Error.captureStackTrace(this, E) } }\nthrow new E()": "Error: own\n    at <anonymous> (skill.js:2:",
		"export function main() {}":                                  "export default",
		"import 'node:net'":                                          `cannot import "node:net"`,
		"import { watch } from 'fs'":                                 "'watch'",
		"export default async () => { throw 'words' }":               "guest: words\n",
		"Promise.reject(new Error('lost'))":                          "Error: lost",
		"setTimeout(() => { throw new Error('late') })":              "Error: late",
		"queueMicrotask(() => { throw new Error('job') })":           "Error: job",
		"await new Promise(() => {})":                                "nothing is left to settle",
		"const f = () => f() + 1; f()":                               "Maximum call stack size exceeded\n    at f (skill.js:1:",
		"require('fs').writeFileSync('f', ''); process.exit(1)":      "",
		"require('fs').writeFileSync('f', ''); process.exitCode = 1": "",
	} {
		got := r.run(scriptOf(source))
		head, tail, _ := strings.Cut(want, ".*")
		if stderr := got.stderr.String(); got.exit != 1 || got.err != nil || !strings.Contains(stderr, head) || !strings.Contains(stderr, tail) {
			t.Errorf("%s: got %v, want exit 1 and %q", source, got, want)
		}
	}
	r.wantFiles(map[string]string{})
	r.run(scriptOf("const p = Promise.reject(1); await null; p.catch(() => {}); setTimeout(() => {}, 1e6).unref()")).wantOutput("")
}

func TestScriptKeepsToRightsAndLimits(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".env", "secret")
	for _, use := range []string{"readFileSync('.env')", "readFileSync('../outside')", "writeFileSync('new', '')"} {
		r.run(scriptOf("require('fs')." + use)).wantDenial()
	}
	r.run(scriptOf("require('cordon').exec(['true'])")).wantDenial()
	r.limits.Memory, r.limits.Output = 16<<20, 1<<10
	r.run(scriptOf("for (const all = [];;) try { all.push(new Uint8Array(1 << 20)) } catch {}")).wantLimit("memory")
	r.run(scriptOf("for (;;) console.log('more')")).wantLimit("output")
	r.limits.Time = 200 * time.Millisecond
	r.run(scriptOf("for (;;);")).wantLimit("time")
	r.run(scriptOf("setInterval(() => {}, 5)")).wantLimit("time")
}

func TestScriptFetches(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/moved":
			http.Redirect(w, r, "/api/echo", http.StatusFound)
		case "/api/none":
			w.WriteHeader(http.StatusNoContent)
		case "/api/slow":
			time.Sleep(50 * time.Millisecond)
		case "/api/form":
			file, header, _ := r.FormFile("file")
			content, _ := io.ReadAll(file)
			fmt.Fprintf(w, "%s %s %s", r.FormValue("a"), header.Filename, content)
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s %s %q", r.Method, r.URL.RawQuery, r.Header.Get("Content-Type"), body)
		}
	}))
	defer server.Close()
	r := newRig(t)
	r.grant.HTTP = []rights.HTTPRule{{Pattern: server.URL + "/api/**", Methods: []string{"GET", "POST"}}}
	r.run(scriptOf(`
		import { isDenied } from "cordon";
		const api = process.argv[2] + "/api/";
		const post = async (path, body) => (await fetch(new URL(path, api), { method: "post", body })).text();
		const form = new FormData();
		form.set("a", "é");
		form.append("file", new Blob(["content"]), "n.txt");
		console.log(...await Promise.all([post("echo?q#f", new URLSearchParams({ a: "b c" })), post("echo", Uint8Array.of(10, 255)), post("form", form)]));
		const moved = await fetch(api + "moved");
		console.log(moved.status, moved.redirected, moved.url === api + "echo", moved.headers.get("content-type"));
		for await (const chunk of moved.body) console.log(chunk.length, moved.bodyUsed);
		const reader = (await fetch(api + "echo")).body.getReader();
		console.log((await reader.read()).value.length, (await reader.read()).done, (await fetch(api + "none")).body);
		console.log(await fetch(api + "slow", { signal: AbortSignal.timeout(10) }).catch((error) => error.name));
		console.log(await fetch(api + "../private").catch((error) => [error.name, isDenied(error)]));
	`), server.URL).wantOutput(`POST q application/x-www-form-urlencoded;charset=UTF-8 "a=b+c" POST   "\n\xff" é n.txt content
200 true true text/plain; charset=utf-8
8 true
8 true null
TimeoutError
[ 'TypeError', true ]
`)
}
