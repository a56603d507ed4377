package install

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
)

const fetchLimit = 10 * time.Minute

func withFetchLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, fetchLimit, fmt.Errorf("it took more than %s", fetchLimit))
}

// fetched is all of a repository, archive or folder.
type fetched struct {
	root *bundle.Node
	// resolved is the revision that was read.
	resolved string
	close    func()
}

type fetchKey struct {
	whole    lockfile.Source
	revision string
}

// ShareFetches makes skills from one repository or archive cost one fetch,
// until done is called.
func (s *Store) ShareFetches() (done func()) {
	s.shared = map[fetchKey]fetched{}
	return func() {
		for _, f := range s.shared {
			f.close()
		}
		s.shared = nil
	}
}

// open is the only way to a source's files, so that the ceilings always come
// first. It reads the given revision, or the newest if that is empty. A local
// source is relative to the folder base.
func (s *Store) open(ctx context.Context, cfg *config.Config, source lockfile.Source, base, revision string) (fetched, error) {
	allow := func(address string) error { return fault.With(fault.Denied, cfg.CheckSource(address)) }
	if source.Local() {
		return fetched{root: bundle.OnDisk(source.Path(base)), close: func() {}}, allow(source.Path(base))
	}
	if err := allow(source.String()); err != nil {
		return fetched{}, err
	}
	key := fetchKey{source, revision}
	key.whole.Subfolder = ""
	f, known := s.shared[key]
	if !known {
		// Git cannot be asked about each redirect, so under a ceiling it follows none.
		restricted := slices.ContainsFunc(cfg.Ceilings, func(c config.Ceiling) bool { return c.Sources != nil })
		var err error
		if f, err = s.download(ctx, key, !restricted, allow); err != nil {
			return fetched{}, fmt.Errorf("cannot get %s: %w", source, err)
		}
	}
	if s.shared != nil {
		s.shared[key] = f
		f.close = func() {}
	}
	return f, nil
}

func (s *Store) download(ctx context.Context, key fetchKey, gitRedirects bool, allow func(string) error) (fetched, error) {
	if key.whole.Kind == lockfile.FromGit {
		return fetchGit(ctx, key.whole, key.revision, gitRedirects)
	}
	ctx, cancel := withFetchLimit(ctx)
	defer cancel()
	var err error
	f := fetched{close: func() {}}
	if key.whole.Kind == lockfile.FromHTTPS {
		f.root, f.resolved, err = fetchHTTPS(ctx, s.transport, key.whole.Location, allow)
	} else {
		f.root, f.resolved, err = fetchOCI(ctx, s.transport, key.whole.Location, key.revision)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return f, err
}

// fetch reads the one skill that source names, and says at which revision.
func (s *Store) fetch(ctx context.Context, cfg *config.Config, source lockfile.Source, base, revision string) (b bundle.Bundle, resolved string, err error) {
	f, err := s.open(ctx, cfg, source, base, revision)
	if err != nil {
		return b, "", err
	}
	defer f.close()
	if source.Local() {
		b, err = readLocal(source.Path(base))
	} else {
		b, err = f.root.Collect(source.Subfolder)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return b, "", fmt.Errorf("cannot get %s: %w", source, err)
	}
	return b, f.resolved, nil
}

// readLocal pins no modes: the folder is used where it is, with those that it has.
func readLocal(name string) (bundle.Bundle, error) {
	b, err := bundle.ReadDisk(name)
	if info, _ := os.Stat(name); err == nil && info != nil && info.IsDir() && b.Files.Doc() == "" {
		err = errNoSkill
	}
	return bundle.Bundle{Files: b.Files}, err
}
