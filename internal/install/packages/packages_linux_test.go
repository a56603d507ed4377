package packages

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/dev/indextest"
	"cordon/internal/dev/testenv"
	"cordon/internal/lockfile"
)

type machine struct {
	*testing.T
	home  string
	index *indextest.Index
	cfg   *config.Config
	store *lockfile.Store
}

// newMachine has settings for an index that wants a password.
func newMachine(t *testing.T, programs ...string) *machine {
	for _, program := range append(programs, "bwrap") {
		testenv.Require(t, program)
	}
	m := &machine{T: t, index: indextest.Start(t)}
	m.index.Require("hunter2")
	host := strings.TrimPrefix(m.index.URL, "http://")
	m.home = newHome(t, map[string]string{
		".config/pip/pip.conf": "[global]\nindex-url = http://me:hunter2@" + host + "/simple\n",
		".npmrc":               "registry=" + m.index.URL + "/npm/\n//" + host + "/npm/:_authToken=hunter2\n",
		"work/private.txt":     "private", "policy.hcl": "",
	})
	m.store = lockfile.Open(filepath.Join(m.home, "cache"))
	m.usePolicy("")
	return m
}

func (m *machine) usePolicy(text string) {
	policy := filepath.Join(m.home, "policy.hcl")
	check(m.T, os.WriteFile(policy, []byte(text), 0o600))
	var err error
	m.cfg, err = config.Load(config.Options{Dir: filepath.Join(m.home, "work"), UserDir: filepath.Join(m.home, "config"), StateDir: filepath.Join(m.home, "state"), SystemPolicy: policy})
	check(m.T, err)
}

func (m *machine) sync(refresh bool, packages ...string) (Status, error) {
	return Sync(m.Context(), m.cfg, m.store, Need{Owner: "skill s", ConfigFile: m.cfg.UserFile, Packages: packages, Refresh: refresh})
}

// install returns the environment's folder and the lock's text.
func (m *machine) install(want Status, refresh bool, packages ...string) (dir, lock string) {
	m.Helper()
	if status, err := m.sync(refresh, packages...); status != want {
		m.Fatalf("got %q, %v", status, err)
	}
	e, err := m.store.Environment(m.cfg.UserFile, "skill s", packages)
	check(m.T, err)
	text, err := os.ReadFile(lockfile.Beside(m.cfg.UserFile))
	check(m.T, err)
	return e.Dir, string(text)
}

func (m *machine) wantFailure(text string, packages ...string) {
	m.Helper()
	if _, err := m.sync(false, packages...); err == nil || !strings.Contains(err.Error(), text) {
		m.Fatalf("got %v, want %q", err, text)
	}
}

func withEachInstaller(t *testing.T, test func(m *machine)) {
	defer func(was func() bool) { hasUV = was }(hasUV)
	for _, installer := range []string{"pip", "uv"} {
		hasUV = func() bool { return installer == "uv" }
		t.Run(installer, func(t *testing.T) { test(newMachine(t, "python3", installer)) })
	}
}

func TestPythonPackagesArePinnedByHash(t *testing.T) {
	withEachInstaller(t, func(m *machine) {
		m.index.Wheel("top", "1.0", "any", "", "below")
		m.index.Wheel("below", "1.0", "any", "")
		m.index.Wheel("below", "1.0", "win_amd64", "")
		dir, lock := m.install(Installed, false, "pypi:top")
		if strings.Count(lock, "sha256:") != 3 || !strings.Contains(lock, "below==1.0") || strings.Contains(lock, "127.0.0.1") {
			m.Errorf("the lock is %s", lock)
		}
		_, err := os.Stat(filepath.Join(dir, "python", "below.py"))
		check(m.T, err)

		before := m.index.Requests()
		m.install(Present, false, "pypi:top")
		if m.index.Requests() != before {
			m.Error("what is there was fetched again")
		}

		check(m.T, os.RemoveAll(dir))
		m.index.Wheel("below", "1.0", "any", "changed = True")
		m.wantFailure("sha256", "pypi:top")
	})
}

func TestABuildSeesNoFileCredentialOrOtherHost(t *testing.T) {
	withEachInstaller(t, func(m *machine) {
		other := indextest.Start(m)
		m.index.Source("nosy", "1.0", fmt.Sprintf(`import os, urllib.request
def tried(action):
    try:
        return action()
    except OSError:
        return "refused"
found = [tried(lambda: open(%q).read()), tried(lambda: urllib.request.urlopen(%q).read())]
found.append("hunter2" in str(os.environ) + tried(lambda: open(os.path.expanduser("~/.config/pip/pip.conf")).read()))
raise SystemExit("found " + str(found))
`, filepath.Join(m.home, "work", "private.txt"), other.URL))
		m.wantFailure("found ['refused', 'refused', False]", "pypi:nosy")
		if other.Requests() > 0 {
			m.Error("another host was reached")
		}
	})
}

func TestNodePackagesArePinnedByHash(t *testing.T) {
	m := newMachine(t, "npm")
	m.index.NPM("top", "1.0.0", "", map[string]string{"below": "^1"})
	m.index.NPM("below", "1.0.0", "", nil)
	dir, lock := m.install(Installed, false, "npm:top")
	if strings.Count(lock, "sha512-") != 2 || strings.Contains(lock, "127.0.0.1") {
		t.Errorf("the lock is %s", lock)
	}

	m.index.NPM("below", "1.1.0", "", nil)
	check(t, os.RemoveAll(dir))
	if _, again := m.install(Installed, false, "npm:top"); again != lock {
		t.Errorf("the lock became %s", again)
	}
	dir, lock = m.install(Installed, true, "npm:top")
	if !strings.Contains(lock, "1.1.0") {
		t.Errorf("refreshed, the lock is %s", lock)
	}

	check(t, os.RemoveAll(dir))
	m.index.NPM("below", "1.1.0", "changed()", nil)
	m.wantFailure("EINTEGRITY", "npm:top")
}

func TestCeilingsHoldForInstallers(t *testing.T) {
	m := newMachine(t, "npm")
	m.index.NPM("top", "1.0.0", "", nil)
	m.usePolicy(`ceiling { forbid = ["http"] }`)
	m.wantFailure("policy.hcl", "npm:top")
	if m.index.Requests() > 0 {
		t.Error("the index was reached")
	}
}

func TestNothingIsInstalledWithoutStaging(t *testing.T) {
	m := newMachine(t, "npm")
	m.index.NPM("top", "1.0.0", "", nil)
	t.Setenv("CORDON_STAGING", "off")
	m.wantFailure("only where commands are staged", "npm:top")
}
