package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/cli/exit"
)

// ErrUnverified marks a skill whose content is not known to be what agent.lock pins.
var ErrUnverified = exit.Errorf(exit.Denied, "not verified")

// Store keeps fetched skills, each in a folder named by the digest of its content.
type Store struct {
	dir       string
	transport http.RoundTripper
}

// Open returns the store under cacheDir. It touches nothing.
func Open(cacheDir string) *Store {
	return &Store{dir: filepath.Join(cacheDir, "skills"), transport: http.DefaultTransport}
}

// Located says where a skill is on this machine.
type Located struct {
	// Path is a folder or a bare module.
	Path string
	// Digests holds "sha256:hex" by slash-separated path in the folder, or by
	// the base name of a bare module. It is nil if the skill is not pinned.
	// A file can change after Locate: check what is read later against these.
	Digests map[string]string
}

// Locate finds a skill that has a source, without the network, and verifies
// every file against the agent.lock beside its SourceFile. A local source that
// the lock does not name is returned as it is. Every error is an ErrUnverified.
func (s *Store) Locate(skill config.Skill) (Located, error) {
	located, err := s.locate(skill)
	if err != nil {
		return Located{}, unverified(skill.Name, err)
	}
	return located, nil
}

func unverified(name string, cause error) error {
	return fmt.Errorf("skill %q is %w: %w", name, ErrUnverified, cause)
}

func (s *Store) locate(skill config.Skill) (Located, error) {
	p, pinned, err := pinOf(skill)
	switch {
	case err != nil:
		return Located{}, err
	case !pinned:
		return Located{Path: skill.Source}, nil
	case !skill.Remote:
		if _, err := readPinned(skill, p); err != nil {
			return Located{}, err
		}
		if p.bare() {
			return Located{skill.Source, map[string]string{filepath.Base(skill.Source): p.Files[bareFile]}}, nil
		}
		return Located{skill.Source, p.Files}, nil
	}
	if _, err := s.read(p); errors.Is(err, fs.ErrNotExist) {
		return Located{}, errors.New("it is not on this machine yet; run `cordon skill sync`")
	} else if err != nil {
		return Located{}, fmt.Errorf("in %s, %w; run `cordon skill sync` to restore it", s.folder(p), err)
	}
	if p.bare() {
		return Located{filepath.Join(s.folder(p), bareFile), p.Files}, nil
	}
	return Located{s.folder(p), p.Files}, nil
}

// Unpinned reports whether a skill is a local one that is used without a pin.
func Unpinned(skill config.Skill) bool {
	_, pinned, err := pinOf(skill)
	return err == nil && !pinned
}

// pinOf returns a skill's pin. Only a local skill may have none.
func pinOf(skill config.Skill) (p pin, pinned bool, err error) {
	file := lockBeside(skill.SourceFile)
	l, err := readLock(file)
	if err != nil {
		return pin{}, false, err
	}
	if p, pinned = l.Skills[skill.Name]; !skill.Remote {
		return p, pinned, nil
	}
	source, err := parseSource(skill.Source)
	switch {
	case err != nil:
	case !pinned:
		err = fmt.Errorf("%s does not pin it; run `cordon skill update %s`", file, skill.Name)
	case p.Source != source.String():
		err = fmt.Errorf("%s pins it from another source, %s; run `cordon skill update %s`", file, p.Source, skill.Name)
	}
	return p, pinned, err
}

// readPinned reads a local skill, which must be as it was pinned.
func readPinned(skill config.Skill, p pin) (tree, error) {
	files, err := readDisk(skill.Source)
	if err == nil {
		err = p.verify(files)
	}
	if err != nil {
		return nil, fmt.Errorf("in %s, %w; if that is meant, run `cordon skill update %s`", skill.Source, err, skill.Name)
	}
	return files, nil
}

// verify names the first file that is not as pinned.
func (p pin) verify(files tree) error {
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		if data, present := files[name]; !present {
			return fmt.Errorf("%q is missing", name)
		} else if digestOf(data) != p.Files[name] {
			return fmt.Errorf("%q does not match its digest in %s", name, lockName)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if p.Files[name] == "" {
			return fmt.Errorf("%q is not in %s", name, lockName)
		}
	}
	return nil
}

func (s *Store) folder(p pin) string {
	return filepath.Join(s.dir, strings.TrimPrefix(p.Digest, "sha256:"))
}

// read returns the cached files of p, verified.
func (s *Store) read(p pin) (tree, error) {
	files, err := readFolder(s.folder(p), func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	return files, p.verify(files)
}

// keep puts files into the cache, in place of a damaged copy. The folder
// appears whole; should a crash tear its files, read notices.
func (s *Store) keep(p pin, files tree) error {
	if _, err := s.read(p); err == nil {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(s.dir, ".new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	fresh := filepath.Join(staging, "fresh")
	for name, data := range files {
		file := filepath.Join(fresh, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, data, 0o600); err != nil {
			return err
		}
	}
	if os.Rename(fresh, s.folder(p)) == nil {
		return nil
	}
	if _, err := s.read(p); err == nil { // another process was quicker
		return nil
	}
	_ = os.Rename(s.folder(p), filepath.Join(staging, "damaged")) // if this fails, so does the next
	return os.Rename(fresh, s.folder(p))
}
