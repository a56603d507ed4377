// Package packages installs Python and Node packages for one owner, such as a
// skill, and pins them by hash. The installers run in the sandbox, where they
// see none of the workspace and reach only the package index.
package packages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cordon/config"
	"cordon/internal/base/pkgname"
	"cordon/internal/lockfile"
)

// Need is what one owner wants installed.
type Need struct {
	// Owner is its key in the agent.lock beside ConfigFile, such as "skill xlsx".
	Owner, ConfigFile string
	// Packages are in the form of package pkgname. Of two npm packages with one name, the later counts.
	Packages []string
	// Refresh takes the newest versions that will do, whatever is pinned.
	Refresh bool
}

// Status says what Sync did. It is "" where there are no packages.
type Status string

// The statuses.
const (
	Present   Status = "present"
	Installed Status = "installed"
	// Unavailable is the status wherever [lockfile.HasEnvironments] is false.
	Unavailable Status = "unavailable"
)

// Sync makes the store hold the packages that the lock pins for an owner. If it
// pins none, or was made for another list, they are first chosen and pinned.
// [lockfile.Store.Environment] finds them afterwards.
func Sync(ctx context.Context, cfg *config.Config, store *lockfile.Store, need Need) (Status, error) {
	status, err := bringUpToDate(ctx, cfg, store, need)
	if err != nil {
		return "", fmt.Errorf("cannot install the packages of %s: %w", need.Owner, err)
	}
	return status, nil
}

func bringUpToDate(ctx context.Context, cfg *config.Config, store *lockfile.Store, need Need) (Status, error) {
	lock, err := lockfile.Read(lockfile.Beside(need.ConfigFile))
	if err != nil {
		return "", err
	}
	before, wasPinned := lock.Packages[need.Owner]
	save := func(change func(lockfile.Lock)) error {
		return cfg.Edit(need.ConfigFile, func() error { return lockfile.Edit(need.ConfigFile, change) })
	}
	if len(need.Packages) == 0 {
		if wasPinned {
			err = save(func(l lockfile.Lock) { delete(l.Packages, need.Owner) })
		}
		return "", err
	}
	if !lockfile.HasEnvironments {
		return Unavailable, nil
	}
	box, err := newSandbox(cfg, need, filepath.Dir(store.PackagesDir(before)))
	if err != nil {
		return "", err
	}
	defer box.close()

	pin := before
	if requested := slices.Compact(slices.Sorted(slices.Values(need.Packages))); need.Refresh || !slices.Equal(requested, before.Requested) {
		pin = lockfile.Packages{Requested: requested}
		if err := box.resolve(ctx, &pin, before); err != nil {
			return "", err
		}
	}
	status, err := box.provide(ctx, pin, store.PackagesDir(pin))
	if err != nil || pin.Same(before) {
		return status, err
	}
	return Installed, save(func(l lockfile.Lock) { l.Packages[need.Owner] = pin })
}

// resolve fills in pin. Unless asked to refresh, the installers are shown the
// earlier pin, so that one more package moves no other.
func (b *sandbox) resolve(ctx context.Context, pin *lockfile.Packages, earlier lockfile.Packages) (err error) {
	if b.need.Refresh {
		earlier = lockfile.Packages{}
	}
	if pin.PyPI, err = b.resolvePython(ctx, earlier.PyPI); err != nil {
		return err
	}
	if pin.NPM, err = b.resolveNode(ctx, earlier.NPM); err != nil {
		return err
	}
	return pin.Check()
}

// madeForFile names the Python that an environment was built for.
const madeForFile = "made-for"

// provide makes dir hold pin. The folder appears whole.
func (b *sandbox) provide(ctx context.Context, pin lockfile.Packages, dir string) (Status, error) {
	python, err := b.pythonVersion(ctx, pin.PyPI)
	if err != nil {
		return "", err
	}
	if madeFor, err := os.ReadFile(filepath.Join(dir, madeForFile)); err == nil && string(madeFor) == python {
		return Present, nil
	}
	if err := errors.Join(b.installPython(ctx, pin.PyPI), b.installNode(ctx, pin.NPM)); err != nil {
		return "", err
	}
	if err := b.write(resultFolder+"/"+madeForFile, []byte(python)); err != nil {
		return "", err
	}
	if info, err := os.Lstat(b.path(resultFolder)); err != nil || !info.IsDir() {
		return "", errors.New("an installer replaced the environment's folder")
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return Installed, os.Rename(b.path(resultFolder), dir)
}

// wanted returns the packages of one index.
func (n Need) wanted(index string) []pkgname.Package {
	var list []pkgname.Package
	for _, text := range n.Packages {
		if p, err := pkgname.Parse(text); err == nil && p.Index == index {
			list = append(list, p)
		}
	}
	return list
}
