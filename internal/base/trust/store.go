package trust

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"cordon/internal/base/textfile"
)

const (
	formatVersion = 1
	maxRecordSize = 4 << 20
)

// A Record is a person's consent to one Snapshot.
type Record struct {
	Version int `json:"version"`
	Snapshot
	TrustedAt time.Time `json:"trusted_at"`
}

// A Store keeps one file for each project, so that two processes never
// overwrite each other's records and a start reads only its own.
type Store struct{ dir string }

// Open returns the store under stateDir. It touches nothing. With no
// stateDir, nothing is trusted and nothing can be recorded.
func Open(stateDir string) Store {
	if stateDir == "" {
		return Store{}
	}
	return Store{filepath.Join(stateDir, "trust")}
}

func (s Store) path(file string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(file))))
}

// Lookup returns the record of a project's agent.hcl, or nil.
func (s Store) Lookup(file string) (*Record, error) {
	if s.dir == "" {
		return nil, nil
	}
	r, err := read(s.path(file))
	if r != nil && r.File != file {
		return nil, nil
	}
	return r, err
}

// read takes a damaged record for none: trusting again repairs it.
func read(path string) (*Record, error) {
	text, err := textfile.Read(path, maxRecordSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var r Record
	err = json.Unmarshal([]byte(text), &r)
	if r.Version > formatVersion {
		return nil, fmt.Errorf("the trust record %s has format %d and this Cordon reads format %d; upgrade Cordon or delete the record", path, r.Version, formatVersion)
	}
	if err != nil || r.Version != formatVersion {
		return nil, nil
	}
	return &r, nil
}

// Record trusts exactly snapshot, in place of the project's earlier record.
func (s Store) Record(snapshot Snapshot) error {
	if s.dir == "" {
		return errors.New("there is no state folder to record trust in; set XDG_STATE_HOME")
	}
	data, err := json.MarshalIndent(Record{formatVersion, snapshot, time.Now().UTC().Truncate(time.Second)}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return textfile.Replace(s.path(snapshot.File), append(data, '\n'), 0o600)
}

// Lock waits until no other process is editing a configuration.
func (s Store) Lock() (unlock func(), err error) {
	if s.dir == "" {
		return func() {}, nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.dir, "lock"))
	return func() { _ = lock.Unlock() }, lock.Lock()
}

// List returns every record, ordered by file.
func (s Store) List() ([]Record, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []Record
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		r, err := read(filepath.Join(s.dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if r != nil {
			records = append(records, *r)
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return strings.Compare(a.File, b.File) })
	return records, nil
}

// Revoke forgets a project, named by its folder or its agent.hcl, which need
// not exist any more. It reports whether there was a record.
func (s Store) Revoke(project string) (bool, error) {
	dir, err := filepath.Abs(project)
	if err != nil || s.dir == "" {
		return false, err
	}
	if filepath.Base(dir) == "agent.hcl" {
		dir = filepath.Dir(dir)
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	err = os.Remove(s.path(filepath.Join(dir, "agent.hcl")))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
