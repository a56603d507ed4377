package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"cordon/config"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/signature"
)

// Synced says how a skill came to match its lock.
type Synced struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Digest string `json:"digest,omitempty"`
	// Status is "verified" if nothing had to be fetched, "fetched", "repaired" if
	// the cache held other content, "unpinned" for a local skill with no pin, or "failed".
	Status string `json:"status"`
}

// Sync makes the cache hold what the lock pins for a skill that has a source.
// It changes no configuration, and goes to the source only if it must.
func (s *Store) Sync(ctx context.Context, cfg *config.Config, skill config.Skill) (Synced, error) {
	result := Synced{Name: skill.Name, Source: skill.Source, Status: "failed"}
	p, pinned, err := s.PinOf(skill)
	if err != nil {
		return result, lockfile.Unverified(skill.Name, err)
	}
	result.Digest = p.Digest
	status, files := "verified", bundle.Files(nil)
	switch {
	case !pinned:
		status = "unpinned"
		b, _ := bundle.ReadDisk(skill.Source) // what cannot be read has no signature
		files = b.Files
	case !skill.Remote:
		if files, err = lockfile.ReadPinned(skill, p); err != nil {
			return result, lockfile.Unverified(skill.Name, err)
		}
	default:
		if files, err = s.Read(p); err == nil {
			break
		}
		status = "repaired"
		if errors.Is(err, fs.ErrNotExist) {
			status = "fetched"
		}
		if files, err = s.fetchPinned(ctx, cfg, p, filepath.Dir(skill.SourceFile)); err != nil {
			return result, fmt.Errorf("skill %q: %w", skill.Name, err)
		}
	}
	if err := signature.Check(cfg.Signers(skill), files); err != nil {
		return result, lockfile.Unverified(skill.Name, err)
	}
	if pinned {
		if err := s.Keep(p, files); err != nil {
			return result, fmt.Errorf("cannot fill the cache: %w", err)
		}
	}
	result.Status = status
	return result, nil
}

// fetchPinned gets exactly p's files from its source.
func (s *Store) fetchPinned(ctx context.Context, cfg *config.Config, p lockfile.Pin, base string) (bundle.Files, error) {
	source, err := lockfile.ParseSource(p.Source)
	if err != nil {
		return nil, err
	}
	b, _, err := s.fetch(ctx, cfg, source, base, p.Resolved)
	if err != nil {
		return nil, err
	}
	if err := p.Verify(b.Files); err != nil {
		return nil, fmt.Errorf("what %s now serves is %w: %w; review the change with `cordon skill update`", source, lockfile.ErrUnverified, err)
	}
	return b.Files, nil
}
