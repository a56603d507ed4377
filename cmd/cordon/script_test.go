package main

// TestScripts runs testdata/*.txtar against the real program. A script starts
// in $WORK. Its home and XDG folders are under $HOME, which lies outside $WORK;
// only compiled modules are shared between scripts. $REPO is the repository.
//
// Besides testscript's own commands there are:
//
//	exits N PROGRAM ARG…   run PROGRAM, which must exit with status N
//	model SCRIPT           start a scripted model server (see modeltest.Parse) at $MODEL_URL;
//	                       all its replies must be asked for
//	requests [N]           put the requests that it got, or only the Nth, on stdout
//	web DIR                serve DIR on loopback at $WEB_URL ($WEB_HOST is host:port)
//	visits                 put the requests that it got on stdout
//	expand FILE…           replace ${VAR} in each FILE, if VAR is in upper case
//	wat FILE.wat           assemble FILE.wasm
//	need PROGRAM…          skip the script, but not under CI, if a program is missing
//
// Other test files add theirs to scriptCommands in an init function.

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/dev/mcptest"
	"cordon/internal/dev/modeltest"
	"cordon/internal/dev/testenv"
)

type scriptCommand = func(ts *testscript.TestScript, neg bool, args []string)

var scriptCommands = map[string]scriptCommand{
	"exits": exits, "model": startModel, "requests": modelRequests,
	"web": startWeb, "visits": webVisits, "expand": expand, "wat": assemble, "need": need,
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cordon": main, "mcptest": mcptest.Main})
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "testdata")) }

func scriptParams(t *testing.T, dir string) testscript.Params {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir: dir, Cmds: scriptCommands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home, err := os.MkdirTemp("", "cordon-home")
			if err != nil {
				return err
			}
			env.Defer(func() { os.RemoveAll(home) })
			variables, err := homeVariables(home)
			env.Vars = append(append(env.Vars, variables...), "REPO="+repo)
			env.Values[serversKey{}] = &servers{t: env.T().(testing.TB)}
			return err
		},
	}
}

// homeVariables gives a user of its own to a test, with the shared compiled modules.
func homeVariables(home string) ([]string, error) {
	compiled, err := sharedCompiled()
	if err != nil {
		return nil, err
	}
	cache := filepath.Join(home, ".cache")
	if err := os.MkdirAll(filepath.Join(cache, "cordon"), 0o700); err != nil {
		return nil, err
	}
	goEnv, err := goVariables()
	return append(goEnv[:len(goEnv):len(goEnv)],
		"HOME="+home, "XDG_CONFIG_HOME="+filepath.Join(home, ".config"), "XDG_DATA_HOME="+filepath.Join(home, ".local", "share"),
		"XDG_STATE_HOME="+filepath.Join(home, ".local", "state"), "XDG_CACHE_HOME="+cache,
	), errors.Join(err, os.Symlink(compiled, filepath.Join(cache, "cordon", "compiled")))
}

// sharedCompiled outlives the test run, as Go's build cache does: compiling the
// built-in modules would otherwise take most of its time.
var sharedCompiled = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	dir := filepath.Join(cache, "cordon-test", "compiled")
	return dir, os.MkdirAll(dir, 0o700)
})

// goVariables let a script's go command use the caches of the one that runs the tests.
var goVariables = sync.OnceValues(func() ([]string, error) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		return nil, err
	}
	for i, value := range strings.Split(string(out), "\n")[:len(names)] {
		names[i] += "=" + strings.TrimSpace(value)
	}
	return append(names, "GOPROXY=off"), nil
})

func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits N PROGRAM ARG…")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		status = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

type serversKey struct{}

// servers are those of one script, with its test.
type servers struct {
	t      testing.TB
	model  *modeltest.Server
	mu     sync.Mutex
	visits []string
}

func serversOf(ts *testscript.TestScript) *servers { return ts.Value(serversKey{}).(*servers) }

func startModel(ts *testscript.TestScript, _ bool, args []string) {
	replies, err := modeltest.Parse(substitute(ts, ts.ReadFile(args[0])))
	ts.Check(err)
	s := serversOf(ts)
	if s.model != nil {
		s.model.Add(replies...)
		return
	}
	s.model = modeltest.Start(replies...)
	ts.Setenv("MODEL_URL", s.model.URL)
	ts.Defer(s.model.Close)
}

func modelRequests(ts *testscript.TestScript, _ bool, args []string) {
	server := serversOf(ts).model
	ts.Check(server.Err())
	requests := server.Requests()
	if len(args) > 0 {
		n, err := strconv.Atoi(args[0])
		if err != nil || n < 1 || n > len(requests) {
			ts.Fatalf("there is no request %s among %d", args[0], len(requests))
		}
		requests = requests[n-1 : n]
	}
	fmt.Fprintln(ts.Stdout(), strings.Join(requests, "\n"))
}

func startWeb(ts *testscript.TestScript, _ bool, args []string) {
	s, files := serversOf(ts), http.FileServer(http.Dir(ts.MkAbs(args[0])))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits = append(s.visits, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization")))
		s.mu.Unlock()
		files.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("WEB_URL", server.URL)
	ts.Setenv("WEB_HOST", server.Listener.Addr().String())
}

func webVisits(ts *testscript.TestScript, _ bool, _ []string) {
	s := serversOf(ts)
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintln(ts.Stdout(), strings.Join(s.visits, "\n"))
}

var variable = regexp.MustCompile(`\$\{[A-Z_]+\}`)

func substitute(ts *testscript.TestScript, text string) string {
	return variable.ReplaceAllStringFunc(text, func(name string) string { return ts.Getenv(name[2 : len(name)-1]) })
}

func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(substitute(ts, ts.ReadFile(file))), 0o644))
	}
}

func assemble(ts *testscript.TestScript, _ bool, args []string) {
	need(ts, false, []string{"wat2wasm"})
	ts.Check(ts.Exec("wat2wasm", args[0], "-o", strings.TrimSuffix(args[0], ".wat")+".wasm"))
}

func need(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		testenv.Require(serversOf(ts).t, program)
	}
}
