package sandbox

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"cordon/runtime/internal/command/keeper"
	"cordon/runtime/internal/command/overlay"
)

// saveTime lets the steps of one save in an editor arrive together.
const saveTime = 10 * time.Millisecond

// Staging holds the terms of a staged command.
type Staging struct {
	// Draft returns what lies over the host's files at the time.
	Draft func() overlay.View
	// Writes is whether it may change any file.
	Writes bool
	// Lasts marks a command that must see what is changed while it runs.
	Lasts bool
}

// Staged is the sandbox of one command whose writes stay apart. Close it afterwards.
type Staged struct {
	box
	terms  Staging
	stage  *Stage
	keeper *keeper.Keeper
	layout *layout
	child  *keeper.Child

	// mirroring is held while the view is brought up to date, which ends with the command.
	mirroring sync.Mutex
	watcher   *overlay.Watcher
	over      bool
}

// Start runs a command with stdio as its standard files. The error is an
// [UnstagedError] if it could still run in a [Direct] sandbox.
func (s *Stage) Start(ctx context.Context, bwrap string, spec Spec, terms Staging, stdio [3]*os.File) (_ *Staged, err error) {
	b := &Staged{box: box{first: -1}, stage: s, terms: terms}
	if b.keeper, err = s.Keeper(); err != nil {
		return nil, UnstagedError{err}
	}
	b.layout = &layout{draft: terms.Draft(), writable: terms.Writes}
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	if b.layout.masks, b.layout.writes, err = s.newFolders(b.keeper); err != nil {
		return nil, UnstagedError{err}
	}
	if b.layout.view, err = newView(ctx, spec); err != nil {
		return nil, err
	}
	b.layout.downloads = downloads{keeper: b.keeper, mounts: b.layout.masks, writes: b.layout.writes}
	if terms.Lasts {
		b.mirroring.Lock() // what is seen meanwhile waits for the mounts
		defer b.mirroring.Unlock()
		b.watch()
	}
	if err := b.layout.build(ctx); err != nil {
		return nil, err
	}
	b.diskUsed = func() int64 { return diskUsage(b.layout.writes.Host) }
	if err := b.compose(bwrap, b.layout.view, underKeeper()...); err != nil {
		return nil, err
	}
	if err := b.launch(stdio); err != nil {
		return nil, err
	}
	s.setLasting(b, terms.Lasts)
	return b, nil
}

func (b *Staged) launch(stdio [3]*os.File) (err error) {
	var overlays []keeper.Overlay
	for _, r := range b.layout.roots {
		overlays = append(overlays, r.mount)
	}
	b.child, err = b.launchIn(b.keeper, overlays, stdio)
	b.Started()
	if refusal, ok := errors.AsType[*keeper.MountError](err); ok {
		return UnstagedError{refusal}
	} else if err != nil {
		return err
	}
	for i, r := range b.layout.roots {
		r.Merged = b.child.Merged[i]
	}
	return nil
}

// Kill ends the command at once.
func (b *Staged) Kill() { b.child.Kill() }

// Wait returns the exit status once the sandbox is empty. Call it once.
func (b *Staged) Wait() int {
	exit := b.child.Wait()
	b.awaitEnd()
	b.layout.releaseDownloads()
	b.stopMirroring()
	if limit := b.overDisk(b.diskUsed()); limit != nil {
		b.stop(limit)
	}
	return exit
}

// Changes returns what the command has changed, by absolute paths. If it is still
// running, each change is returned once; then call Refresh with their paths.
func (b *Staged) Changes() (changes []overlay.Change, err error) {
	b.mirroring.Lock()
	defer b.mirroring.Unlock()
	copies := ""
	if !b.over {
		copies = b.layout.writes.Host + "/copies"
		if err := errors.Join(os.RemoveAll(copies), os.Mkdir(copies, 0o700)); err != nil {
			return nil, err
		}
	}
	draft := b.terms.Draft()
	for _, r := range b.layout.roots {
		found, err := r.Changes(draft, copies)
		if err != nil {
			return nil, err
		}
		changes = append(changes, found...)
	}
	return changes, nil
}

// Close kills the command and drops what it wrote. It does not wait for the disk.
func (b *Staged) Close() {
	b.stopMirroring()
	b.stage.tidying.Go(func() {
		if b.child != nil {
			b.child.Close()
		}
		b.awaitEnd()
		if b.layout.view != nil {
			b.layout.releaseDownloads()
		}
		b.keeper.Remove(b.layout.masks.Keeper)
		b.keeper.Remove(b.layout.writes.Keeper)
	})
}
