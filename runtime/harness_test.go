package runtime

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cordon/internal/dev/testenv"
	"cordon/internal/skill/builtin"
	"cordon/runtime/rights"
)

// shared holds the guests that the tests build, and the cache that most of them use.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "cordon-runtime-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared)
	m.Run()
}

func moduleOf(name string, binary []byte) Module {
	return Module{Name: name, Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(binary)), Load: func() ([]byte, error) { return binary, nil }}
}

func coreModule() Module {
	digest, load := builtin.Module("core.wasm")
	return Module{Name: "core", Digest: digest, Load: load}
}

var built sync.Map

// build runs a compiler once for each name. Its output file is the argument "OUT".
func build(t testing.TB, name string, env []string, argv ...string) Module {
	t.Helper()
	testenv.Require(t, argv[0])
	once, _ := built.LoadOrStore(name, sync.OnceValues(func() ([]byte, error) {
		out := filepath.Join(shared, name+".wasm")
		argv[slices.Index(argv, "OUT")] = out
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = append(os.Environ(), env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%v: %w\n%s", argv, err, output)
		}
		return os.ReadFile(out)
	}))
	binary, err := once.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	return moduleOf(name, binary)
}

func watGuest(t testing.TB, name string) Module {
	t.Helper()
	return build(t, name, nil, "wat2wasm", filepath.Join("testdata", name+".wat"), "-o", "OUT")
}

// inline builds a module of the fields given.
func inline(t testing.TB, fields string) Module {
	t.Helper()
	name := fmt.Sprintf("inline-%.6x", sha256.Sum256([]byte(fields)))
	source := filepath.Join(t.TempDir(), "guest.wat")
	must(t, os.WriteFile(source, []byte("(module "+fields+")"), 0o600))
	return build(t, name, nil, "wat2wasm", "--no-check", source, "-o", "OUT")
}

func cGuest(t testing.TB) Module {
	t.Helper()
	testenv.Require(t, "clang")
	// A clang may well come without a C library for WASI.
	probe := exec.Command("clang", "--target=wasm32-wasi", "-x", "c", "-", "-o", filepath.Join(t.TempDir(), "probe.wasm"))
	probe.Stdin = strings.NewReader("#include <stdio.h>\nint main(void) { return 0; }")
	if _, done := built.Load("c-guest"); !done && probe.Run() != nil {
		testenv.Missing(t, "clang cannot build for wasm32-wasi")
	}
	return build(t, "c-guest", nil, "clang", "--target=wasm32-wasi", "-O1", "testdata/guest.c", "-o", "OUT")
}

var forWASI = []string{"GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=-buildvcs=false"}

func goCommand(t testing.TB) Module {
	t.Helper()
	return build(t, "go-command", forWASI, "go", "build", "-o", "OUT", "./testdata/guest")
}

func goReactor(t testing.TB) Module {
	t.Helper()
	return build(t, "go-reactor", forWASI, "go", "build", "-buildmode=c-shared", "-tags=reactor", "-o", "OUT", "./testdata/guest")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A rig is a runtime and a workspace, in which calls may read everything but .env.
type rig struct {
	testing.TB
	*Runtime
	workspace string
	grant     rights.Grant
	limits    Limits
	answer    func(context.Context, Question) error
}

func newRig(t testing.TB, adjust ...func(*Options, *tuning)) *rig {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	options, tuning := Options{CacheDir: shared, StateDir: t.TempDir()}, defaultTuning()
	for _, f := range adjust {
		f(&options, &tuning)
	}
	r := &rig{TB: t, Runtime: newTuned(options, tuning), workspace: workspace, grant: rights.Grant{Read: paths("**")}, limits: Limits{Time: 2 * time.Minute}}
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

func ownCache(t testing.TB) func(*Options, *tuning) {
	dir := t.TempDir()
	return func(o *Options, _ *tuning) { o.CacheDir = dir }
}

func paths(patterns ...string) (rules []rights.PathRule) {
	for _, pattern := range patterns {
		rules = append(rules, rights.PathRule{Pattern: pattern})
	}
	return rules
}

func (r *rig) write(name, content string) {
	r.Helper()
	path := filepath.Join(r.workspace, name)
	must(r, os.MkdirAll(filepath.Dir(path), 0o755))
	must(r, os.WriteFile(path, []byte(content), 0o644))
}

// wantFiles checks the name and content of every regular file in the workspace.
func (r *rig) wantFiles(want map[string]string) {
	r.Helper()
	got, tree := map[string]string{}, os.DirFS(r.workspace)
	must(r, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		got[name] = string(content)
		return err
	}))
	if !maps.Equal(got, want) {
		r.Errorf("the workspace holds %q, want %q", got, want)
	}
}

// A result is all that one call did. It is also the call's Supervisor.
type result struct {
	t              testing.TB
	exit           int
	err            error
	stdout, stderr bytes.Buffer
	answer         func(context.Context, Question) error

	mu        sync.Mutex
	events    []Event
	questions []Question
}

func (r *result) Ask(ctx context.Context, q Question) error {
	r.mu.Lock()
	r.questions = append(r.questions, q)
	r.mu.Unlock()
	if r.answer == nil {
		return nil
	}
	return r.answer(ctx, q)
}

func (r *result) Observe(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, e)
}

func (r *rig) call(module Module, args ...string) Call {
	return Call{
		Module: module, Args: append([]string{"guest"}, args...), Limits: r.limits,
		Rights: &rights.Rights{Skill: "guest", Workspace: r.workspace, Grant: r.grant, Deny: paths("**/.env")},
	}
}

func (r *rig) do(ctx context.Context, c Call) *result {
	got := &result{t: r.TB, answer: r.answer}
	c.Supervisor, c.Stderr = got, &got.stderr
	if c.Stdout == nil {
		c.Stdout = &got.stdout
	}
	got.exit, got.err = r.Run(ctx, c)
	return got
}

func (r *rig) run(module Module, args ...string) *result {
	return r.do(r.Context(), r.call(module, args...))
}

func (r *result) String() string {
	return fmt.Sprintf("exit %d, error %v, stdout %.300q, stderr %.300q", r.exit, r.err, &r.stdout, &r.stderr)
}

// output returns what a call that must have succeeded printed.
func (r *result) output() string {
	r.t.Helper()
	if r.exit != 0 || r.err != nil {
		r.t.Fatalf("got %v, want success", r)
	}
	return r.stdout.String()
}

func (r *result) wantOutput(want string) {
	r.t.Helper()
	if got := r.output(); got != want {
		r.t.Errorf("got %.500q, want %.500q", got, want)
	}
}

func (r *result) wantError(text string) {
	r.t.Helper()
	if r.err == nil || !strings.Contains(r.err.Error(), text) {
		r.t.Errorf("got %v, want an error with %q", r, text)
	}
}

// wantLimit checks that the call ended at a limit, of which the supervisor heard once.
func (r *result) wantLimit(name string) {
	r.t.Helper()
	if limit, ok := errors.AsType[*LimitError](r.err); !ok || limit.Limit != name {
		r.t.Fatalf("got %v, want the %s limit", r, name)
	}
	limits := slices.DeleteFunc(slices.Clone(r.events), func(e Event) bool { return e.Limit == nil })
	if len(limits) != 1 || limits[0].Limit.Limit != name {
		r.t.Errorf("the supervisor heard of the limits %v, want %s once", limits, name)
	}
}

func (r *result) wantDenial() {
	r.t.Helper()
	if r.exit == 0 && r.err == nil || !slices.ContainsFunc(r.events, func(e Event) bool { return e.Denial != nil }) {
		r.t.Errorf("got %v with the events %v, want a failure and a denial", r, r.events)
	}
}

// eventually waits for what another process or goroutine will soon bring about.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
