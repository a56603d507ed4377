package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
	"cordon/internal/base/trust"
)

// Edit calls write, which changes the agent.hcl at file, the agent.lock beside
// it, or both. If write fails or the result does not load, both are put back.
// Edits take turns across processes, so write should not wait for a person.
//
// A project that was trusted just before, or whose file write creates, is
// trusted afterwards; any other stays untrusted. c itself does not change.
func (c *Config) Edit(file string, write func() error) error {
	file = c.opts.absolute(file)
	isUsers := file == c.UserFile || hostpath.Same(file, c.UserFile)
	if !isUsers {
		file = filepath.Join(hostpath.Resolved(filepath.Dir(file)), filepath.Base(file))
	}
	store := trust.Open(c.opts.StateDir)
	unlock, err := store.Lock()
	if err != nil {
		return err
	}
	defer unlock()

	restore, err := backUp(isUsers || file == c.ProjectFile, file, lockBeside(file))
	if err != nil {
		return err
	}
	var before *trust.Record
	if !isUsers && c.opts.StateDir != "" {
		if before, err = trustBeforeEdit(store, readProject(file, c.opts)); err != nil {
			return err
		}
	}
	err = write()
	switch {
	case err != nil:
	case isUsers:
		_, err = Load(c.opts)
	case before != nil:
		err = renew(store, readProject(file, c.opts), before)
	default:
		opts := c.opts
		opts.File = file
		_, err = Load(opts)
	}
	if err != nil {
		if failed := restore(); failed != nil {
			return fmt.Errorf("%w\n%s could not be put back: %w", err, file, failed)
		}
	}
	return err
}

// trustBeforeEdit returns nil for a project that an edit must not make trusted.
func trustBeforeEdit(store trust.Store, p *Project) (*trust.Record, error) {
	if !exists(p.File) && filepath.Base(p.File) == fileName {
		return &trust.Record{}, nil
	}
	record, err := store.Lookup(p.File)
	if p.asRecorded(record) == nil {
		return nil, err
	}
	return record, nil
}

// renew trusts the edited file and lock, but no change to a skill that was there before.
func renew(store trust.Store, p *Project, before *trust.Record) error {
	p.follow(before.Snapshot)
	if _, err := p.Preview(); err != nil {
		return err
	}
	for path := range p.previewed.Local {
		if digest, ok := before.Local[path]; ok && path != lockBeside(p.File) {
			p.previewed.Local[path] = digest
		}
	}
	return store.Record(*p.previewed)
}

// backUp returns a function that puts files back as they are now. A stranger's
// link could lead anywhere, so links are followed only in files that are in effect.
func backUp(followLinks bool, files ...string) (restore func() error, err error) {
	var steps []func() error
	for _, file := range files {
		if followLinks {
			file = hostpath.Resolved(file)
		}
		info, err := os.Lstat(file)
		if errors.Is(err, fs.ErrNotExist) {
			steps = append(steps, func() error { return os.RemoveAll(file) })
			continue
		} else if err != nil {
			return nil, err
		}
		const largest = 64 << 20
		if !info.Mode().IsRegular() || info.Size() > largest {
			return nil, fmt.Errorf("cannot edit %s: it is a link, a special file or larger than 64 MiB; replace it with a plain file", file)
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		steps = append(steps, func() error {
			if now, err := os.ReadFile(file); err == nil && string(now) == string(data) {
				return nil
			}
			return textfile.Replace(file, data, info.Mode().Perm())
		})
	}
	return func() (err error) {
		for _, step := range steps {
			err = errors.Join(err, step())
		}
		return err
	}, nil
}
