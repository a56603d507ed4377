package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/skill/bundle"
)

// ErrUnverified marks a skill whose content is not known to be what agent.lock pins.
var ErrUnverified = fault.Errorf(fault.Denied, "not verified")

// Store keeps fetched skills, each in a folder named by the digest of its content.
// It is for one goroutine.
type Store struct {
	dir string
	// parsed holds locks by their text, since all the skills of a file share one.
	parsed map[string]Lock
}

// Open returns the store under cacheDir. It touches nothing.
func Open(cacheDir string) *Store {
	return &Store{dir: filepath.Join(cacheDir, "skills"), parsed: map[string]Lock{}}
}

// Located says where a skill is on this machine.
type Located struct {
	// Path is a folder, a bare module or a command's file.
	Path string
	// Digests holds "sha256:hex" by slash-separated path in the folder, or by
	// the base name of a bare module. It is nil if the skill is not pinned.
	// A file can change after Locate: check what is read later against these.
	Digests   map[string]string
	IsCommand bool
	// VerifyRest is set for a fetched instruction skill, of which Locate has verified
	// only the SKILL.md: hashing whole collections would slow every start. Call it before use.
	VerifyRest func() error
}

// Locate finds a skill that has a source, without the network, and verifies
// it against the agent.lock beside its SourceFile. A local source that
// the lock does not name is returned as it is. Every error is an ErrUnverified.
func (s *Store) Locate(skill config.Skill) (Located, error) {
	located, err := s.locate(skill)
	if err != nil {
		return Located{}, Unverified(skill.Name, err)
	}
	return located, nil
}

// Unverified marks cause as an ErrUnverified of a skill. It leaves nil alone.
func Unverified(name string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("skill %q is %w: %w", name, ErrUnverified, cause)
}

func (s *Store) locate(skill config.Skill) (Located, error) {
	p, pinned, err := s.PinOf(skill)
	if err != nil {
		return Located{}, err
	} else if !skill.Remote {
		return locateLocal(skill, p, pinned)
	}
	at := Located{Path: s.folder(p), Digests: p.Files}
	if doc, err := os.ReadFile(filepath.Join(at.Path, bundle.DocFile)); err == nil && len(p.Files) > 1 &&
		p.Files[bundle.ManifestFile] == "" && p.Files[bundle.DocFile] == bundle.DigestOf(doc) {
		at.VerifyRest = sync.OnceValue(func() error { return Unverified(skill.Name, s.verify(p)) })
		return at, nil
	}
	if err := s.verify(p); err != nil {
		return Located{}, err
	}
	if source, _ := ParseSource(p.Source); source.IsCommand() && len(p.Files) == 1 {
		at.Path, at.IsCommand = filepath.Join(at.Path, bundle.DocFile), true
	} else if p.Bare() {
		at.Path = filepath.Join(at.Path, bundle.BareFile)
	}
	return at, nil
}

func (s *Store) verify(p Pin) error {
	if _, err := s.Read(p); errors.Is(err, fs.ErrNotExist) {
		return errors.New("it is not on this machine yet; run `cordon skill sync`")
	} else if err != nil {
		return fmt.Errorf("in %s, %w; run `cordon skill sync` to restore it", s.folder(p), err)
	}
	return nil
}

func locateLocal(skill config.Skill, p Pin, pinned bool) (Located, error) {
	info, err := os.Stat(skill.Source)
	isFile := err == nil && !info.IsDir()
	at := Located{Path: skill.Source, Digests: p.Files, IsCommand: isFile && bundle.IsCommand(skill.Source)}
	if !pinned {
		return at, nil
	}
	if isFile {
		at.Digests = map[string]string{filepath.Base(at.Path): cmp.Or(p.Files[bundle.BareFile], p.Files[bundle.DocFile])}
	}
	_, err = ReadPinned(skill, p)
	return at, err
}

func (s *Store) readLock(file string) (Lock, error) {
	return read(file, func(text string) (Lock, error) {
		if l, known := s.parsed[text]; known {
			return l, nil
		}
		l, err := parseLock(text)
		if err == nil {
			s.parsed[text] = l
		}
		return l, err
	})
}

// Unpinned reports whether a skill is a local one that is used without a pin.
func (s *Store) Unpinned(skill config.Skill) bool {
	_, pinned, err := s.PinOf(skill)
	return err == nil && !pinned
}

// PinOf returns a skill's pin. Only a local skill may have none.
func (s *Store) PinOf(skill config.Skill) (p Pin, pinned bool, err error) {
	if skill.Editing {
		return Pin{}, false, nil
	}
	file := Beside(skill.SourceFile)
	l, err := s.readLock(file)
	if err != nil {
		return Pin{}, false, err
	}
	p, pinned = l.Skills[skill.Name]
	if !skill.Remote {
		return p, pinned, nil
	}
	source, err := ParseSource(skill.Source)
	switch {
	case err != nil:
	case !pinned:
		err = fmt.Errorf("%s does not pin it; run `cordon skill update %s`", file, skill.Name)
	case p.Source != source.String():
		err = fmt.Errorf("%s pins it from another source, %s; run `cordon skill update %s`", file, p.Source, skill.Name)
	}
	return p, pinned, err
}

// ReadPinned reads a local skill, which must be as it was pinned.
func ReadPinned(skill config.Skill, p Pin) (bundle.Files, error) {
	b, err := bundle.ReadDisk(skill.Source)
	if err == nil {
		err = p.Verify(b.Files)
	}
	if err != nil {
		return nil, fmt.Errorf("in %s, %w; if that is meant, run `cordon skill update %s`", skill.Source, err, skill.Name)
	}
	return b.Files, nil
}

// Verify names the first file that is not as pinned.
func (p Pin) Verify(files bundle.Files) error {
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		if data, present := files[name]; !present {
			return fmt.Errorf("%q is missing", name)
		} else if bundle.DigestOf(data) != p.Files[name] {
			return fmt.Errorf("%q does not match its digest in %s", name, Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if p.Files[name] == "" {
			return fmt.Errorf("%q is not in %s", name, Name)
		}
	}
	return nil
}

func (s *Store) folder(p Pin) string {
	return filepath.Join(s.dir, p.folder())
}

// Read returns the cached files of p, verified.
func (s *Store) Read(p Pin) (bundle.Files, error) {
	b, err := bundle.ReadFolder(s.folder(p), func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	for _, name := range p.Executable {
		if _, present := b.Files[name]; present && runtime.GOOS != "windows" && !slices.Contains(b.Executable, name) {
			return nil, fmt.Errorf("%q is no longer executable", name)
		}
	}
	return b.Files, p.Verify(b.Files)
}

// Keep puts files into the cache, in place of a damaged copy. The folder
// appears whole; should a crash tear its files, read notices.
func (s *Store) Keep(p Pin, files bundle.Files) error {
	if _, err := s.Read(p); err == nil {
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
	for _, name := range p.Executable {
		if err := os.Chmod(filepath.Join(fresh, filepath.FromSlash(name)), 0o700); err != nil {
			return err
		}
	}
	if os.Rename(fresh, s.folder(p)) == nil {
		return nil
	}
	if _, err := s.Read(p); err == nil { // another process was quicker
		return nil
	}
	_ = os.Rename(s.folder(p), filepath.Join(staging, "damaged")) // if this fails, so does the next
	return os.Rename(fresh, s.folder(p))
}
