package registry

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"cordon/internal/base/fault"
	"cordon/internal/skill/bundle"
)

// Command returns the words that start a skill whose code is a native program,
// and nil for any other. A word that names a file of the skill's becomes its path.
func (s *Skill) Command() (words []string) {
	m, _ := s.Manifest()
	if m == nil {
		return nil
	}
	for i, word := range m.Command {
		isOnPath := i == 0 && path.Base(word) == word
		if info, err := os.Stat(filepath.Join(s.Dir, word)); err == nil && filepath.IsLocal(word) && !isOnPath && !info.IsDir() {
			word = filepath.Join(s.Dir, word)
		}
		words = append(words, word)
	}
	return words
}

// Digest names the code of a skill that has some, or says why it cannot run.
func (s *Skill) Digest() (string, error) {
	if s.Served != nil {
		return s.Served.digest()
	}
	if s.Command() != nil {
		return s.programDigest()
	}
	module, err := s.Module()
	return module.Digest, err
}

// programDigest reads the files anew each time, as the program will. It leaves
// out the folders in which an author's tools keep their caches.
func (f folder) programDigest() (string, error) {
	digests := map[string]string{}
	err := fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fault.With(fault.Invalid, err)
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.Type().IsRegular() || bundle.Ignored(name):
			return nil
		}
		content, err := f.read(name, bundle.MaxSize)
		digests[name] = digest(content)
		return err
	})
	return bundle.TreeDigest(digests), err
}
