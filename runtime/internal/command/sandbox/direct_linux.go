package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/command/keeper"
	"cordon/runtime/internal/command/overlay"
	"cordon/runtime/rights"
)

// Direct is the sandbox of one command whose writes reach the host at once. Start
// Cmd, by Launch if it has a Wire, and call Started; call Close when Cmd has ended or has failed to start.
type Direct struct {
	box
	placeholders []*placeholder
	sweep        *sweep
	guards       *overlay.Watcher
	// These are set if it has a Wire.
	wired *view
	child *keeper.Child
}

// PrepareDirect lays out a sandbox. It may make empty folders in the workspace, which Close removes.
func PrepareDirect(ctx context.Context, bwrap string, spec Spec) (_ *Direct, err error) {
	d := &Direct{box: box{first: -1}}
	defer func() {
		if err != nil {
			d.Close()
		}
	}()
	if d.placeholders, err = holdPlaces(ctx, spec.Files); err != nil {
		return nil, err
	}
	if slices.Contains(d.Placeholders(), spec.Files.Workspace+"/.git") {
		// The go command takes the empty .git for a broken repository.
		spec.Env = append(slices.Clone(spec.Env), "GOFLAGS="+getenv(spec.Env, "GOFLAGS")+" -buildvcs=false")
	}
	v, err := newView(ctx, spec)
	if err != nil {
		return nil, err
	}
	if w := spec.Wire; w != nil {
		d.wired, v.downloads.keeper = v, w.keeper
		if v.downloads.mounts, v.downloads.writes, err = w.stage.newFolders(w.keeper); err != nil {
			return nil, err
		}
	}
	if err := v.mountGranted(ctx); err != nil {
		return nil, err
	}
	if err := d.watchGuards(v); err != nil {
		return nil, fmt.Errorf("cannot confine the command: cannot watch its folders: %w", err)
	}
	isolation := []string{}
	if spec.Network {
		isolation = append(isolation, "--share-net")
	} else if spec.Wire != nil {
		isolation = underKeeper()
	}
	if err := d.compose(bwrap, v, isolation...); err != nil {
		return nil, err
	}
	d.sweep = newSweep(v)
	return d, nil
}

// Launch starts Cmd in the keeper, which has the command's loopback.
func (d *Direct) Launch(stdio [3]*os.File) (_ *keeper.Child, err error) {
	d.child, err = d.launchIn(d.view.Wire.keeper, nil, stdio)
	return d.child, err
}

// watchGuards kills the command when a name that a mount covers is replaced from
// outside, which takes the mount away.
func (d *Direct) watchGuards(v *view) (err error) {
	guarded := map[string]os.FileInfo{}
	for path, m := range v.mounts {
		if m.access == given && filepath.Base(path) == "index" {
			continue // git's, which hides nothing and which editors keep replacing
		}
		outer := v.mounts.at(filepath.Dir(path))
		if info, err := os.Lstat(path); err == nil && outer.showsHost() && m.access < outer && !withinAny(systemFolders, path) {
			guarded[path] = info
		}
	}
	if len(guarded) == 0 {
		return nil
	}
	check := func([]string, bool) {
		for path, was := range guarded {
			if now, err := os.Lstat(path); err != nil || !os.SameFile(was, now) {
				d.stop(fmt.Errorf("the command was stopped because %s was replaced, which took its protection away; start it again", hostpath.Name(v.Files.Workspace, path)))
			}
		}
	}
	if d.guards, err = overlay.Watch(0, func(string) bool { return false }, check); err != nil {
		return err
	}
	for path := range guarded {
		if err := d.guards.Add(filepath.Dir(path)); err != nil {
			return err
		}
	}
	return nil
}

// Placeholders returns the folders that Close will remove, the inner ones first.
func (d *Direct) Placeholders() []string {
	var paths []string
	for _, p := range slices.Backward(d.placeholders) {
		paths = append(paths, p.path)
	}
	return paths
}

// Close waits until the sandbox is empty and tidies the workspace. It returns
// the changes that it took back.
func (d *Direct) Close() (refusals []rights.Decision) {
	d.awaitEnd()
	if d.child != nil {
		d.child.Close()
	}
	if v := d.wired; v != nil {
		v.releaseDownloads()
		v.downloads.keeper.Remove(v.downloads.mounts.Keeper)
		v.downloads.keeper.Remove(v.downloads.writes.Keeper)
	}
	if d.guards != nil {
		d.guards.Close()
	}
	if d.sweep != nil {
		for _, link := range d.view.links {
			if link.restore() {
				refusals = append(refusals, link.refusal)
			}
		}
		refusals = append(refusals, d.sweep.run()...)
	}
	for _, p := range slices.Backward(d.placeholders) {
		p.release()
	}
	return refusals
}
