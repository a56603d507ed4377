package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cordon/internal/base/textfile"
)

const (
	lockName    = "agent.lock"
	lockVersion = 1
	maxLockSize = 32 << 20
)

// lock is an agent.lock. It pins the skills of the agent.hcl beside it.
type lock struct {
	Version int            `json:"version"`
	Skills  map[string]pin `json:"skills"`
}

// pin is the exact content of one skill, and where to get it again.
type pin struct {
	Source string `json:"source"`
	// Resolved is a git commit, or the digest of a download or an OCI manifest.
	Resolved string            `json:"resolved,omitempty"`
	Digest   string            `json:"digest"`
	Files    map[string]string `json:"files"`
}

func lockBeside(configFile string) string { return filepath.Join(filepath.Dir(configFile), lockName) }

// readLock takes a missing file for an empty lock.
func readLock(file string) (lock, error) {
	text, err := textfile.Read(file, maxLockSize)
	if info, statErr := os.Stat(file); statErr == nil && info.IsDir() {
		err = fs.ErrNotExist // the placeholder of a running command
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return lock{}, err
	}
	l := lock{Version: lockVersion, Skills: map[string]pin{}}
	if err == nil {
		if l, err = parseLock(text); err != nil {
			return lock{}, fmt.Errorf("%s %w", file, err)
		}
	}
	return l, nil
}

func parseLock(text string) (lock, error) {
	const damaged = "is damaged (%w); restore it from version control, or delete it and run `cordon skill update`"
	var l lock
	err := json.Unmarshal([]byte(text), &l)
	switch {
	case l.Version > lockVersion: // its other fields may have other types
		return lock{}, fmt.Errorf("has format %d and this Cordon reads format %d; upgrade Cordon", l.Version, lockVersion)
	case err != nil && strings.Contains(text, "\n<<<<<<< "):
		return lock{}, errors.New("holds a merge conflict; keep one side of each, then run `cordon skill sync`")
	case err == nil && l.Version != lockVersion:
		err = errors.New("it states no version")
	}
	if err != nil {
		return lock{}, fmt.Errorf(damaged, err)
	}
	for name, p := range l.Skills {
		if err := p.check(); err != nil {
			return lock{}, fmt.Errorf(damaged, fmt.Errorf("skill %q: %w", name, err))
		}
	}
	if l.Skills == nil {
		l.Skills = map[string]pin{}
	}
	return l, nil
}

// check matters because a pin's fields end up in paths and in git's arguments.
func (p pin) check() error {
	source, err := parseSource(p.Source)
	if err != nil {
		return err
	}
	valid := isDigest(p.Resolved)
	switch source.kind {
	case fromDisk:
		valid = p.Resolved == ""
	case fromGit:
		valid = isHex(p.Resolved) && (len(p.Resolved) == 40 || len(p.Resolved) == 64)
	}
	if !valid {
		return fmt.Errorf("%q is not a revision of its source", p.Resolved)
	}
	for name, digest := range p.Files {
		if err := checkPath(name); err != nil {
			return err
		}
		if !isDigest(digest) {
			return fmt.Errorf("%q has no SHA-256 digest", name)
		}
	}
	if len(p.Files) == 0 || p.Digest != treeDigest(p.Files) {
		return errors.New("its digest is not that of its files")
	}
	return nil
}

func isDigest(text string) bool {
	sum, ok := strings.CutPrefix(text, "sha256:")
	return ok && len(sum) == 64 && isHex(sum)
}

// bare reports whether the skill is a module alone.
func (p pin) bare() bool { return len(p.Files) == 1 && p.Files[bareFile] != "" }

// encode sorts every key, so that the same skills give the same text.
func (l lock) encode() []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(l) // strings and maps of them cannot fail
	return []byte(text.String())
}
