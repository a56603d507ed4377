package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/internal/base/printable"
	"cordon/internal/lockfile"
)

// maxRepositorySize bounds what git may download, which is a whole commit and not only the skill.
const maxRepositorySize = 1 << 30

// repository is a bare scratch repository. Files are read from its objects and
// never checked out, so no filter, attribute, hook or submodule takes effect.
type repository struct {
	dir             string
	followRedirects bool
}

// fetchGit reads the source at commit, or at its ref if commit is empty.
func fetchGit(ctx context.Context, source lockfile.Source, commit string, followRedirects bool) (fetched, error) {
	dir, err := os.MkdirTemp("", "cordon-git-")
	if err != nil {
		return fetched{}, err
	}
	repo := repository{dir, followRedirects}
	var objects *gitObjects
	commit, err = repo.fill(ctx, source.Location, cmp.Or(commit, source.Ref, "HEAD"))
	if err == nil {
		objects, err = repo.objects(ctx, commit)
	}
	if err != nil {
		return fetched{}, errors.Join(err, os.RemoveAll(dir))
	}
	return fetched{objects.node("40000", commit+"^{tree}"), commit, func() {
		objects.close()
		_ = os.RemoveAll(dir)
	}}, nil
}

// fill makes the repository and fetches ref into it, within the limits.
func (r repository) fill(ctx context.Context, url, ref string) (commit string, err error) {
	ctx, cancel := withFetchLimit(ctx)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go r.watchSize(ctx, maxRepositorySize, stop)

	// Both ends must name objects by one hash, and only a refusal tells the server's.
	for _, hash := range []string{"sha1", "sha256"} {
		if _, err := r.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+hash); err != nil {
			return "", err
		}
		commit, err = r.fetch(ctx, url, ref)
		if err == nil || !strings.Contains(err.Error(), "sha256") {
			break
		}
		if err := errors.Join(os.RemoveAll(r.dir), os.Mkdir(r.dir, 0o700)); err != nil {
			return "", err
		}
	}
	return commit, err
}

func (r repository) fetch(ctx context.Context, url, ref string) (commit string, err error) {
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	name := "FETCH_HEAD"
	_, err = r.run(ctx, append(fetch, "--depth=1", "--", url, ref)...)
	if err != nil && isHex(ref) && len(ref) >= 7 {
		// An abbreviated commit, or a server that hands out only branches and tags.
		name = ref
		_, err = r.run(ctx, append(fetch, "--", url, "refs/heads/*:refs/remotes/origin/*", "refs/tags/*:refs/remotes/tags/*")...)
	}
	if err != nil {
		return "", err
	}
	if commit, err = r.run(ctx, "rev-parse", "--verify", name+"^{commit}"); err != nil {
		return "", cmp.Or(context.Cause(ctx), fmt.Errorf("the repository has no commit %s", ref))
	}
	return commit, nil
}

func (r repository) run(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	failed, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("a git source needs the git program; install it")
	case exited:
		return "", fmt.Errorf("git %s: %s", args[0], printable.Text(strings.TrimSpace(string(failed.Stderr))))
	}
	return strings.TrimSpace(string(out)), err
}

// command keeps the user's git configuration, which holds their credentials
// and proxies, but not its hooks or any pointer to another repository.
func (r repository) command(ctx context.Context, args ...string) *exec.Cmd {
	if !r.followRedirects {
		args = append([]string{"-c", "http.followRedirects=false"}, args...)
	}
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.WaitDelay = r.dir, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR",
			"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH"}, name)
	})
	cmd.Env = append(cmd.Env, "GIT_DIR="+r.dir, "GIT_ALLOW_PROTOCOL=file:https:ssh", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1")
	return cmd
}

// watchSize stops a download that outgrows limit. Git has no such limit of its own.
func (r repository) watchSize(ctx context.Context, limit int64, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(200 * time.Millisecond):
		}
		var size int64
		_ = filepath.Walk(r.dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				size += info.Size()
			}
			return nil
		})
		if size > limit {
			stop(fmt.Errorf("the repository is larger than %d MiB; publish the skill as an archive or with `cordon skill push`", limit>>20))
		}
	}
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }
