package draft

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/hostpath"
)

func (d *Draft) absolute(name string) string { return hostpath.Absolute(d.workspace, name) }

// mirror returns where the tree has an absolute host path.
func (d *Draft) mirror(path string) string {
	volume := filepath.VolumeName(path)
	return filepath.Join(d.dir, treeFolder, strings.TrimSuffix(volume, ":"), path[len(volume):])
}

func (d *Draft) contentPath(name string) string { return d.mirror(d.absolute(name)) }

func (d *Draft) basePath(name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(d.dir, baseFolder, hex.EncodeToString(sum[:16]))
}

// openFolders are the folders of the tree that are writable for the moment, by host path.
type openFolders map[string]bool

// open makes sure that the tree has writable folders, and no link, down to path.
func (d *Draft) open(opened openFolders, path string) error {
	if opened[path] {
		return nil
	}
	if parent := filepath.Dir(path); parent != path {
		if err := d.open(opened, parent); err != nil {
			return err
		}
	}
	opened[path] = true
	mirror := d.mirror(path)
	info, err := os.Lstat(mirror)
	switch {
	case err != nil:
	case !info.IsDir():
		if err := os.Remove(mirror); err != nil {
			return err
		}
	case info.Mode()&0o700 == 0o700:
		return nil
	default:
		return os.Chmod(mirror, info.Mode()|0o700)
	}
	return os.MkdirAll(mirror, 0o777)
}

// shut gives the folders their modes, which an overlay shows in place of the host's.
func (d *Draft) shut(opened openFolders) error {
	for _, path := range slices.Sorted(maps.Keys(opened)) {
		var mode fs.FileMode
		if e := d.get(hostpath.Name(d.workspace, path)); e != nil && e.Perm != 0 {
			mode = e.Perm
		} else if info, err := os.Lstat(path); err == nil && info.IsDir() {
			mode = info.Mode()
		} else {
			continue
		}
		if err := os.Chmod(d.mirror(path), mode|0o500); err != nil {
			return err
		}
	}
	return nil
}

// place brings the tree into line with entries that the log has already. After a
// kill it can be run again.
func (d *Draft) place(entries []*entry) error {
	opened := openFolders{}
	var gone string
	for _, e := range entries {
		if gone != "" && strings.HasPrefix(e.name(), gone) {
			continue
		}
		path := d.absolute(e.name())
		err := d.open(opened, filepath.Dir(path))
		switch {
		case err != nil:
		case e.Kind == folder:
			err = d.open(opened, path)
		case e.Kind == removed:
			gone, err = e.name()+"/", removeTree(d.mirror(path))
		default:
			gone, err = e.name()+"/", d.moveIn(e, d.mirror(path))
		}
		if err != nil {
			return err
		}
	}
	return d.shut(opened)
}

func (d *Draft) moveIn(e *entry, mirror string) error {
	incoming := filepath.Join(d.dir, incomingFolder, e.Incoming)
	if _, err := os.Lstat(incoming); e.Incoming == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if os.Rename(incoming, mirror) == nil {
		return nil
	}
	if err := removeTree(mirror); err != nil { // a folder was in the way
		return err
	}
	return os.Rename(incoming, mirror)
}

// sweep removes what no entry needs. The folders down to the workspace stay,
// since a job may have them mounted.
func (d *Draft) sweep() error {
	opened, needed := openFolders{}, map[string]bool{}
	errs := []error{d.open(opened, d.workspace)}
	for _, e := range d.all() {
		path := d.absolute(e.name())
		needed[d.mirror(path)], needed[d.basePath(e.name())] = e.Kind != removed, true
		if e.Kind != folder {
			path = filepath.Dir(path)
		}
		if e.Kind != removed {
			errs = append(errs, d.open(opened, path))
		}
	}
	folders := []string{filepath.Join(d.dir, baseFolder), filepath.Join(d.dir, incomingFolder)}
	for path := range opened {
		needed[d.mirror(path)] = true
		folders = append(folders, d.mirror(path))
	}
	for _, dir := range folders {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if path := filepath.Join(dir, e.Name()); !needed[path] {
				errs = append(errs, removeTree(path))
			}
		}
	}
	return errors.Join(append(errs, d.shut(opened))...)
}
