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

// fetch is the only way to a source's files, so that the ceilings always come
// first. It reads the given revision, or the newest if that is empty, and says
// which it read. A local source is relative to the folder base.
func (s *Store) fetch(ctx context.Context, cfg *config.Config, source lockfile.Source, base, revision string) (files bundle.Files, resolved string, err error) {
	allow := func(address string) error { return fault.With(fault.Denied, cfg.CheckSource(address)) }
	address := source.String()
	if source.Local() {
		address = source.Path(base)
	}
	if err := allow(address); err != nil {
		return nil, "", err
	}
	ctx, cancel := withFetchLimit(ctx)
	defer cancel()
	switch source.Kind {
	case lockfile.FromDisk:
		files, err = bundle.ReadDisk(address)
		if info, _ := os.Stat(address); err == nil && info != nil && info.IsDir() && files.Doc() == "" {
			err = noSkillIn(files)
		}
	case lockfile.FromGit:
		// Git cannot be asked about each redirect, so under a ceiling it follows none.
		restricted := slices.ContainsFunc(cfg.Ceilings, func(c config.Ceiling) bool { return c.Sources != nil })
		files, resolved, err = fetchGit(ctx, source, revision, !restricted)
	case lockfile.FromHTTPS:
		files, resolved, err = fetchHTTPS(ctx, s.transport, source.Location, allow)
	case lockfile.FromOCI:
		files, resolved, err = fetchOCI(ctx, s.transport, source.Location, revision)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot get %s: %w", source, err)
	}
	return files, resolved, nil
}
