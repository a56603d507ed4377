package command

import (
	"context"
	"errors"
	"fmt"
	"os"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/command/overlay"
	"cordon/runtime/internal/command/sandbox"
	"cordon/runtime/rights"
)

// staged is a command on overlays.
type staged struct {
	*launch
	box *sandbox.Staged
}

func (l *launch) startStaged(ctx context.Context, bwrap string, spec sandbox.Spec) (*process, error) {
	if !l.Files.Covers(rights.Write, ".") {
		// Python would take an overlay for a folder that it may cache in.
		spec.Env = append(spec.Env, "PYTHONDONTWRITEBYTECODE=1")
	}
	terms := sandbox.Staging{Draft: l.draftView, Writes: l.writes, Lasts: l.question.Job}
	s := &staged{launch: l}
	start := func(stdio [3]*os.File) (_ child, err error) {
		s.box, err = l.Stage.Start(ctx, bwrap, spec, terms, stdio)
		return s.box, err
	}
	p, err := l.spawn(start, func(p *process) { p.conclude(s.box, spec.Wire) })
	if refusal, ok := errors.AsType[sandbox.UnstagedError](err); ok {
		l.Stage.Refuse(l.Rights.Workspace, l.Rights.Skill+"\x00"+l.rule, refusal)
		return nil, errNotStaged
	} else if err != nil {
		return nil, err
	}
	p.staged = s
	return p, nil
}

func (o Options) draftView() overlay.View {
	if o.Draft == nil {
		return overlay.View{}
	}
	layer := o.Draft()
	return overlay.NewView(layer.Dir, layer.Removed)
}

// folderExists finds a folder that is reached through no link, even if only the draft has it.
func (o Options) folderExists(path string) bool { return o.draftView().Find(path).IsDir() }

func (s *staged) offer(ctx context.Context, to Options) error {
	found, err := s.box.Changes()
	if err != nil {
		return fmt.Errorf("nothing was changed: cannot read what the command wrote: %w", err)
	}
	// A command that goes on must not keep seeing what was refused.
	paths := make([]string, len(found))
	for i, change := range found {
		paths[i] = change.Path
	}
	defer s.box.Refresh(paths)
	defer removeSources(found)

	supervisor := s.speakingTo(to.Supervisor)
	files, allowed, refusals := s.judgeWithGit(found)
	var refused error
	for _, refusal := range refusals {
		refused = call.Deny(supervisor, refusal)
	}
	if len(allowed) > 0 {
		if err := to.Settle(ctx, files, supervisor, allowed); err != nil {
			return err
		}
	}
	return refused
}

// removeSources does not leave that to the tidying: a source may have become a second
// name of the workspace's file, whose stamp would then change under the next call.
func removeSources(changes []overlay.Change) {
	for _, change := range changes {
		if change.Source != "" {
			_ = os.Remove(change.Source)
		}
	}
}

func (s *staged) discard() { s.box.Close() }
