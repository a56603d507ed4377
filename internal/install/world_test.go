package install

import (
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/dev/testenv"
	"cordon/internal/skill/bundle"
)

// emptyModule has a _start that does nothing.
const emptyModule = moduleHeader + "\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x07\x0a\x01\x06_start\x00\x00\x0a\x04\x01\x02\x00\x0b"

const moduleHeader = wasmMagic + "\x01\x00\x00\x00"

type tree map[string][]byte

// triage returns a skill whose request block holds request.
func triage(request string) tree {
	return tree{
		"SKILL.md":    []byte("---\nname: triage\ndescription: Sorts bug reports.\n---\nRead the report.\nLabel it.\n"),
		"skill.hcl":   []byte("module = \"triage.wasm\"\nkeywords = [\"bugs\"]\nrequest {\n" + request + "\n}\n"),
		"triage.wasm": []byte(emptyModule),
	}
}

func (t tree) digests() map[string]string { return bundle.Files(t).Digests() }

func (t tree) plus(name, content string) tree {
	files := maps.Clone(t)
	files[name] = []byte(content)
	return files
}

// world is one machine: a home, a cache and a workspace.
type world struct {
	*testing.T
	home, project string
	// file is where skills are added: the project's agent.hcl, unless a test says otherwise.
	file     string
	policies []string
	store    *Store
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, home: tempDir(t), project: tempDir(t)}
	w.file, w.store = filepath.Join(w.project, "agent.hcl"), Open(filepath.Join(w.home, "cache"))
	for name, value := range map[string]string{
		"HOME": w.home, "USERPROFILE": w.home, "DOCKER_CONFIG": filepath.Join(w.home, "docker"), "no_proxy": "*", "NO_PROXY": "*",
		"GIT_CONFIG_GLOBAL": filepath.Join(w.home, "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0",
	} {
		t.Setenv(name, value)
	}
	return w
}

func tempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return dir
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func writeFile(t testing.TB, name, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, []byte(content), 0o644))
}

func writeTree(t testing.TB, dir string, files tree) string {
	t.Helper()
	for name, data := range files {
		writeFile(t, filepath.Join(dir, name), string(data))
	}
	return dir
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return string(data)
}

func (w *world) config() *config.Config {
	w.Helper()
	cfg, err := config.Load(config.Options{
		Dir: w.project, Home: w.home, UserDir: filepath.Join(w.home, "config"), StateDir: filepath.Join(w.home, "state"),
		Policies: w.policies, SystemPolicy: filepath.Join(w.home, "absent.hcl"),
	})
	check(w, err)
	return cfg
}

// configure writes the project's agent.hcl and trusts it.
func (w *world) configure(text string) {
	w.Helper()
	writeFile(w, filepath.Join(w.project, "agent.hcl"), text)
	w.trust()
}

func (w *world) trust() {
	w.Helper()
	if project := w.config().Untrusted; project != nil {
		_, err := project.Preview()
		check(w, err)
		check(w, project.Trust())
	}
}

func (w *world) allowSources(patterns string) {
	w.policies = []string{filepath.Join(w.home, "policy.hcl")}
	writeFile(w, w.policies[0], "ceiling {\n sources = ["+patterns+"]\n}\n")
}

func (w *world) planAdd(source string) (*Plan, error) {
	w.Helper()
	return w.store.PlanAdd(w.Context(), w.config(), Addition{Source: source, Dir: w.project, File: w.file})
}

func (w *world) add(source string) *Plan {
	w.Helper()
	plan, err := w.planAdd(source)
	check(w, err)
	check(w, w.store.Apply(w.config(), plan))
	return plan
}

func (w *world) skill() config.Skill {
	w.Helper()
	skill, ok := w.config().Skills["triage"]
	if !ok {
		w.Fatal("triage is not in effect")
	}
	return skill
}

func (w *world) planUpdate(newSource string) *Plan {
	w.Helper()
	plan, err := w.store.PlanUpdate(w.Context(), w.config(), w.skill(), newSource, w.project)
	check(w, err)
	return plan
}

func (w *world) sync(wantStatus string) {
	w.Helper()
	result, err := w.store.Sync(w.Context(), w.config(), w.skill())
	check(w, err)
	if result.Status != wantStatus {
		w.Fatalf("sync says %q, want %q", result.Status, wantStatus)
	}
}

// wantInstalled checks that triage loads, with exactly these files, and returns its folder.
func (w *world) wantInstalled(files tree) string {
	w.Helper()
	located, err := w.store.Locate(w.skill())
	check(w, err)
	if got := snapshot(w, located.Path); !maps.Equal(got, files.digests()) || !maps.Equal(located.Digests, got) {
		w.Fatalf("installed %v, pinned %v, want %v", got, located.Digests, files.digests())
	}
	return located.Path
}

// clone returns another machine with a copy of the project, trusted.
func (w *world) clone() *world {
	w.Helper()
	other := newWorld(w.T)
	other.store.transport = w.store.transport
	check(w, os.CopyFS(other.project, os.DirFS(w.project)))
	other.trust()
	return other
}

func snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = bundle.DigestOf([]byte(readFile(t, filepath.Join(dir, name))))
		}
		return err
	}))
	return files
}

// wantNoChange runs do, and checks that the project and the home are as before.
func (w *world) wantNoChange(do func()) {
	w.Helper()
	project, home := snapshot(w, w.project), snapshot(w, w.home)
	do()
	if !maps.Equal(project, snapshot(w, w.project)) || !maps.Equal(home, snapshot(w, w.home)) {
		w.Fatal("files changed")
	}
}

// serve starts a TLS server that the world trusts.
func (w *world) serve(handler http.Handler) *httptest.Server {
	server := httptest.NewTLSServer(handler)
	w.Cleanup(server.Close)
	w.store.transport = server.Client().Transport
	return server
}

// upstream is a real git repository.
type upstream struct {
	t   *testing.T
	dir string
}

func newUpstream(t *testing.T, files tree) upstream {
	testenv.Require(t, "git")
	u := upstream{t, filepath.Join(tempDir(t), "skills.git")}
	check(t, os.Mkdir(u.dir, 0o755))
	u.git("init", "-q", "-b", "main")
	u.commit(files)
	return u
}

func (u upstream) git(args ...string) string {
	u.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = u.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit makes files the whole of the next commit, and returns its name.
func (u upstream) commit(files tree) string {
	u.t.Helper()
	u.git("rm", "-rq", "--ignore-unmatch", ".")
	writeTree(u.t, u.dir, files)
	u.git("add", "-A")
	u.git("commit", "-qm", "Change", "--allow-empty")
	return u.git("rev-parse", "HEAD")
}

func (u upstream) source() string {
	return "git+file:///" + strings.TrimPrefix(filepath.ToSlash(u.dir), "/")
}
