package lockfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/internal/base/textfile"
	"cordon/internal/skill/bundle"
)

// usersFolder holds a user for each lock that has been installed from on this machine.
const usersFolder = ".locks"

// user says which folders of the store a lock needed when it was last seen.
type user struct {
	Version int      `json:"version"`
	Lock    string   `json:"lock"`
	Folders []string `json:"folders"`
}

func (l Lock) folders() []string {
	var names []string
	for _, p := range l.Skills {
		names = append(names, p.folder())
	}
	for _, p := range l.Packages {
		names = append(names, p.folder())
	}
	slices.Sort(names)
	return names
}

// Evict notes what the locks beside configFiles need, and removes each folder
// that some lock needed and none needs now. A folder that no lock is known to
// have needed stays: an earlier release may have put it there.
func (s *Store) Evict(configFiles ...string) error {
	s.evictLeftovers()
	users := map[string]user{}
	for _, file := range configFiles {
		users[Beside(file)] = user{}
	}
	entries, _ := os.ReadDir(filepath.Join(s.dir, usersFolder))
	for _, entry := range entries {
		var u user
		data, err := os.ReadFile(filepath.Join(s.dir, usersFolder, entry.Name()))
		if err != nil || json.Unmarshal(data, &u) != nil || u.Version != 1 {
			return nil // what that lock needs is unknown
		}
		users[u.Lock] = u
	}
	var failed error
	needed := map[string]bool{}
	for file, before := range users {
		now := before.Folders
		if l, err := Read(file); err == nil {
			now = l.folders()
		}
		for _, name := range now {
			needed[name] = true
		}
		if !slices.Equal(now, before.Folders) {
			failed = errors.Join(failed, s.record(user{1, file, now}))
		}
	}
	for _, before := range users {
		for _, name := range before.Folders {
			if !needed[name] && name != "" && isHex(strings.ReplaceAll(name, "-", "")) {
				failed = errors.Join(failed, os.RemoveAll(filepath.Join(s.dir, name)))
			}
		}
	}
	return failed
}

// evictLeftovers removes the scratch folders of installs that were killed.
func (s *Store) evictLeftovers() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		isScratch := strings.HasPrefix(entry.Name(), ".") && entry.Name() != usersFolder
		if info, err := entry.Info(); err == nil && isScratch && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(s.dir, entry.Name())) // it costs only space
		}
	}
}

func (s *Store) record(u user) error {
	file := filepath.Join(s.dir, usersFolder, hexOf(bundle.DigestOf([]byte(u.Lock))))
	if len(u.Folders) == 0 {
		return os.Remove(file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	data, _ := json.Marshal(u) // strings cannot fail
	return textfile.Replace(file, data, 0o600)
}
