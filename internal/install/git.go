package install

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/internal/base/printable"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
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
func fetchGit(ctx context.Context, source lockfile.Source, commit string, followRedirects bool) (bundle.Files, string, error) {
	dir, err := os.MkdirTemp("", "cordon-git-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(dir)
	repo := repository{dir, followRedirects}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go repo.watchSize(ctx, maxRepositorySize, stop)

	if _, err := repo.run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, "", err
	}
	if commit, err = repo.fetch(ctx, source.Location, cmp.Or(commit, source.Ref, "HEAD")); err != nil {
		return nil, "", err
	}
	root := commit + ":" + source.Subfolder
	if kind, _ := repo.run(ctx, "cat-file", "-t", root); kind != "tree" {
		return nil, "", cmp.Or(context.Cause(ctx), fmt.Errorf("commit %.12s has no folder %q", commit, source.Subfolder))
	}
	files, err := repo.read(ctx, root)
	return files, commit, err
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

// read streams the listing, because a small repository can describe billions of files.
func (r repository) read(ctx context.Context, root string) (bundle.Files, error) {
	list := r.command(ctx, "ls-tree", "-r", "-t", "-z", "--long", root)
	blobs := r.command(ctx, "cat-file", "--batch=")
	entries, err1 := list.StdoutPipe()
	wanted, err2 := blobs.StdinPipe()
	contents, err3 := blobs.StdoutPipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	for _, cmd := range []*exec.Cmd{list, blobs} {
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	}
	b, listing := bundle.NewBuilder(), bufio.NewReader(entries)
	for {
		line, err := listing.ReadSlice(0)
		if errors.Is(err, io.EOF) {
			return b.Files, list.Wait()
		} else if err != nil {
			return nil, fmt.Errorf("listing the commit: %w", err)
		}
		about, name, _ := strings.Cut(string(line[:len(line)-1]), "\t")
		var mode, kind, id string
		var size int64
		_, _ = fmt.Sscan(about, &mode, &kind, &id, &size) // only a blob has a size
		switch {
		case kind != "blob" || bundle.Ignored(name): // a folder; a submodule is an empty one
			err = b.Add(name, fs.ModeDir, 0, nil)
		case mode == "120000":
			err = b.Add(name, fs.ModeSymlink, 0, nil)
		case size > bundle.MaxSize:
			err = bundle.ErrTooLarge
		default:
			err = addBlob(b, name, id, size, wanted, contents)
		}
		if err != nil {
			return nil, err
		}
	}
}

// addBlob asks cat-file for one blob, which comes between two newlines.
func addBlob(b *bundle.Builder, name, id string, size int64, wanted io.Writer, contents io.Reader) error {
	if _, err := fmt.Fprintln(wanted, id); err != nil {
		return err
	}
	var newline [1]byte
	if _, err := io.ReadFull(contents, newline[:]); err != nil || newline[0] != '\n' {
		return fmt.Errorf("git cannot read %q", name)
	}
	if err := b.Add(name, 0, size, contents); err != nil {
		return err
	}
	_, err := io.ReadFull(contents, newline[:])
	return err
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
