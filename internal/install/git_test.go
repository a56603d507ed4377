package install

import (
	"context"
	"encoding/pem"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/dev/testenv"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
)

func TestGitRefsAndSubfolders(t *testing.T) {
	first, second := triage(""), triage("").plus("new.txt", "new")
	newWorld(t)
	repo := newUpstream(t, under("skills/triage/", first).plus("README.md", "Skills"))
	commit := repo.git("rev-parse", "HEAD")
	repo.git("tag", "-am", "First", "v1")
	repo.git("branch", "stable/1")
	repo.commit(under("skills/triage/", second))
	for ref, want := range map[string]tree{"": second, "v1": first, "stable/1": first, commit: first, commit[:8]: first} {
		w := newWorld(t)
		plan := w.add(repo.source() + "//skills/triage?ref=" + ref)
		w.wantInstalled(want)
		if ref != "" && plan.Resolved != commit {
			t.Errorf("%s resolves to %s, want %s", ref, plan.Resolved, commit)
		}
	}
	w := newWorld(t)
	for suffix, want := range map[string]string{
		"": "has no SKILL.md", "//nope": `no folder "nope"`,
		"?ref=v9": "git fetch: ", "?ref=abcdef123": "no commit abcdef123",
	} {
		_, err := w.planAdd(repo.source() + suffix)
		wantError(t, err, want)
	}
}

func TestGitRunsNothing(t *testing.T) {
	testenv.Require(t, "sh")
	w := newWorld(t)
	marker, hooks := filepath.Join(w.home, "ran"), filepath.Join(w.home, "hooks")
	other := newUpstream(t, tree{"inner.txt": []byte("x")})
	files := triage("").plus(".gitattributes", "* filter=mark eol=crlf\nSKILL.md export-ignore\n").
		plus(".gitmodules", "[submodule \"sub\"]\npath = sub\nurl = "+filepath.ToSlash(other.dir)+"\n")
	repo := newUpstream(t, files)
	repo.git("update-index", "--add", "--cacheinfo", "160000,"+other.git("rev-parse", "HEAD")+",sub")
	repo.git("commit", "-qm", "Add a submodule")
	for _, dir := range []string{hooks, filepath.Join(repo.dir, ".git", "hooks")} {
		for _, hook := range []string{"post-checkout", "reference-transaction"} {
			writeFile(t, filepath.Join(dir, hook), "#!/bin/sh\ntouch '"+marker+"'\n")
			check(t, os.Chmod(filepath.Join(dir, hook), 0o755))
		}
	}
	writeFile(t, filepath.Join(w.home, "gitconfig"), "[core]\nhooksPath = "+filepath.ToSlash(hooks)+
		"\n[filter \"mark\"]\nsmudge = touch '"+filepath.ToSlash(marker)+"'\n[submodule]\nrecurse = true\n")

	// An abbreviated commit has refs written, which is when a hook would run.
	w.add(repo.source() + "?ref=" + repo.git("rev-parse", "--short=8", "HEAD"))
	w.wantInstalled(files)
	if _, err := os.Stat(marker); err == nil {
		t.Fatal("a hook or filter ran")
	}
	repo.git("clone", "-q", ".", t.TempDir())
	if _, err := os.Stat(marker); err != nil {
		t.Fatal("a plain clone runs nothing either, so this test shows nothing")
	}
}

func TestGitUsesNoOtherTransport(t *testing.T) {
	testenv.Require(t, "git")
	w := newWorld(t)
	writeFile(t, filepath.Join(w.home, "gitconfig"), "[protocol]\nallow = always\n[url \"ext::true \"]\ninsteadOf = file:///\n")
	_, err := w.planAdd("git+file:///skills")
	wantError(t, err, "transport 'ext' not allowed")
}

func TestLinksInsideTheRepositoryAreFollowed(t *testing.T) {
	newWorld(t)
	repo := newUpstream(t, under("skills/triage/", triage("")).plus("shared/notes.md", "Shared.").plus("shared/deep/a.txt", "a"))
	for target, want := range map[string]string{
		"../../shared": "", "../../shared/deep/../../shared/": "",
		"../../../outside": "leads out of the repository", "/shared": "leads out of the repository",
		"../../absent": "does not exist", "link": "a loop", "..": "a loop",
	} {
		link := filepath.Join(repo.dir, "skills", "triage", "link")
		_ = os.Remove(link)
		check(t, os.Symlink(target, link))
		repo.git("add", "-A")
		repo.git("commit", "-qm", "Link")
		w := newWorld(t)
		if want != "" {
			_, err := w.planAdd(repo.source() + "//skills/triage")
			wantError(t, err, want)
			continue
		}
		w.add(repo.source() + "//skills/triage")
		w.wantInstalled(triage("").plus("link/notes.md", "Shared.").plus("link/deep/a.txt", "a"))
	}
}

func TestExecutableBitIsPinned(t *testing.T) {
	testenv.Require(t, "sh")
	w := newWorld(t)
	files := triage("").plus("run.sh", "#!/bin/sh\n")
	repo := newUpstream(t, files)
	w.add(repo.source())
	wantText(t, readFile(t, lockfile.Beside(w.file)), `"version": 1`)
	repo.git("update-index", "--chmod=+x", "run.sh")
	repo.git("commit", "-qm", "Let it run")
	check(t, w.store.Apply(w.config(), w.planUpdate("")))
	wantText(t, readFile(t, lockfile.Beside(w.file)), `"version": 2`, `"executable"`)

	other := w.clone()
	other.sync("fetched")
	script := filepath.Join(other.wantInstalled(files), "run.sh")
	check(t, exec.Command(script).Run())
	check(t, os.Chmod(script, 0o600))
	other.sync("repaired")
	check(t, exec.Command(script).Run())
}

func TestSHA256Repository(t *testing.T) {
	t.Setenv("GIT_DEFAULT_HASH", "sha256")
	w := newWorld(t)
	repo := newUpstream(t, triage(""))
	t.Setenv("GIT_DEFAULT_HASH", "sha1")
	if plan := w.add(repo.source()); len(plan.Resolved) != 64 {
		t.Errorf("the commit is %s", plan.Resolved)
	}
	repo.commit(triage("").plus("later.txt", "x"))
	other := w.clone()
	other.sync("fetched")
	other.wantInstalled(triage(""))
}

func TestGitIgnoresTheRepositoryAroundIt(t *testing.T) {
	w := newWorld(t)
	repo, around := newUpstream(t, triage("")), newUpstream(t, tree{"a": nil})
	before := snapshot(t, around.dir)
	t.Setenv("GIT_DIR", filepath.Join(around.dir, ".git")) // as in a hook
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(around.dir, ".git", "objects"))
	w.add(repo.source())
	if bundle.TreeDigest(snapshot(t, around.dir)) != bundle.TreeDigest(before) {
		t.Error("the other repository changed")
	}
}

func TestGitOverSSH(t *testing.T) {
	testenv.Require(t, "sh")
	w := newWorld(t)
	repo := newUpstream(t, triage(""))
	// In place of ssh: run on this machine what git would have run on the host.
	writeFile(t, filepath.Join(w.home, "ssh"), `test "$1" = git@localhost && exec sh -c "$2"`)
	t.Setenv("GIT_SSH_COMMAND", "sh '"+filepath.Join(w.home, "ssh")+"'")
	t.Setenv("GIT_SSH_VARIANT", "simple")
	w.add("git+ssh://git@localhost" + strings.TrimPrefix(repo.source(), "git+file://"))
	w.wantInstalled(triage(""))
}

func TestGitOverHTTPS(t *testing.T) {
	w := newWorld(t)
	repo := newUpstream(t, triage(""))
	git, _ := exec.LookPath("git")
	mux := http.NewServeMux()
	mux.Handle("/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Dir(repo.dir)}})
	mux.HandleFunc("/moved/", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, strings.TrimPrefix(r.URL.RequestURI(), "/moved"), http.StatusFound)
	})
	server := w.serve(mux)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	writeFile(t, authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	t.Setenv("GIT_SSL_CAINFO", authority)
	moved := "git+" + server.URL + "/moved/skills.git"

	w.allowSources(`"git+` + server.URL + `/moved/**"`)
	_, err := w.planAdd(moved)
	wantError(t, err, "302")

	w.policies = nil
	w.add(moved)
	repo.commit(triage("").plus("later.txt", "x"))
	other := w.clone()
	other.sync("fetched")
	other.wantInstalled(triage(""))
}

func TestLargeRepositoryIsStopped(t *testing.T) {
	dir := writeTree(t, t.TempDir(), tree{"objects/pack": make([]byte, 100)})
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	go repository{dir: dir}.watchSize(ctx, 99, stop)
	<-ctx.Done()
	wantError(t, context.Cause(ctx), "larger than")
}
