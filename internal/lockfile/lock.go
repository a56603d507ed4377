// Package lockfile reads and writes agent.lock, and finds and verifies what it
// pins. It fetches nothing.
package lockfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/textfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/listing"
)

const (
	Name        = "agent.lock"
	lockVersion = 2
	maxLockSize = 32 << 20
)

// Lock is an agent.lock. It pins the skills of the agent.hcl beside it.
type Lock struct {
	Version int            `json:"version"`
	Skills  map[string]Pin `json:"skills"`
	// Packages is keyed by owner, such as "skill xlsx".
	Packages map[string]Packages `json:"packages,omitempty"`
	// Servers holds the pinned tools and prompts of MCP servers, by name.
	Servers map[string]listing.Listing `json:"mcp,omitempty"`
}

// Pin is the exact content of one skill, and where to get it again.
type Pin struct {
	Source string `json:"source"`
	// Resolved is a git commit, or the digest of a download or an OCI manifest.
	Resolved string            `json:"resolved,omitempty"`
	Digest   string            `json:"digest"`
	Files    map[string]string `json:"files"`
	// Executable names the files that may be run.
	Executable []string `json:"executable,omitempty"`
}

func Beside(configFile string) string { return filepath.Join(filepath.Dir(configFile), Name) }

// Read takes a missing file for an empty lock.
func Read(file string) (Lock, error) { return read(file, parseLock) }

func read(file string, parse func(text string) (Lock, error)) (Lock, error) {
	text, err := textfile.Read(file, maxLockSize)
	if info, statErr := os.Stat(file); statErr == nil && info.IsDir() {
		err = fs.ErrNotExist // the placeholder of a running command
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Lock{}, err
	}
	l := Lock{Version: 1, Skills: map[string]Pin{}, Packages: map[string]Packages{}, Servers: map[string]listing.Listing{}}
	if err == nil {
		if l, err = parse(text); err != nil {
			return Lock{}, fmt.Errorf("%s %w", file, err)
		}
	}
	return l, nil
}

func parseLock(text string) (Lock, error) {
	const damaged = "is damaged (%w); restore it from version control, or delete it and run `cordon skill update`"
	var l Lock
	err := json.Unmarshal([]byte(text), &l)
	switch {
	case l.Version > lockVersion: // its other fields may have other types
		return Lock{}, fmt.Errorf("has format %d and this Cordon reads format %d; upgrade Cordon", l.Version, lockVersion)
	case err != nil && strings.Contains(text, "\n<<<<<<< "):
		return Lock{}, errors.New("holds a merge conflict; keep one side of each, then run `cordon skill sync`")
	case err == nil && l.Version < 1:
		err = errors.New("it states no version")
	}
	if err != nil {
		return Lock{}, fmt.Errorf(damaged, err)
	}
	for name, p := range l.Skills {
		if err := p.check(); err != nil {
			return Lock{}, fmt.Errorf(damaged, fmt.Errorf("skill %q: %w", name, err))
		}
	}
	for owner, p := range l.Packages {
		if err := p.Check(); err != nil {
			return Lock{}, fmt.Errorf(damaged, fmt.Errorf("the packages of %s: %w", owner, err))
		}
	}
	if len(l.Packages) == 0 {
		l.Packages = map[string]Packages{}
	}
	if l.Servers == nil {
		l.Servers = map[string]listing.Listing{}
	}
	if l.Skills == nil {
		l.Skills = map[string]Pin{}
	}
	return l, nil
}

// check matters because a pin's fields end up in paths and in git's arguments.
func (p Pin) check() error {
	source, err := ParseSource(p.Source)
	if err != nil {
		return err
	}
	valid := isDigest(p.Resolved)
	switch source.Kind {
	case FromDisk:
		valid = p.Resolved == ""
	case FromGit:
		valid = isHex(p.Resolved) && (len(p.Resolved) == 40 || len(p.Resolved) == 64)
	}
	if !valid {
		return fmt.Errorf("%q is not a revision of its source", p.Resolved)
	}
	for name, digest := range p.Files {
		if err := bundle.CheckPath(name); err != nil {
			return err
		}
		if !isDigest(digest) {
			return fmt.Errorf("%q has no SHA-256 digest", name)
		}
	}
	for _, name := range p.Executable {
		if p.Files[name] == "" {
			return fmt.Errorf("%q is executable, and not among its files", name)
		}
	}
	if len(p.Files) == 0 || p.Digest != bundle.TreeDigest(p.Files) {
		return errors.New("its digest is not that of its files")
	}
	return nil
}

func isDigest(text string) bool {
	sum, ok := strings.CutPrefix(text, "sha256:")
	return ok && len(sum) == 64 && isHex(sum)
}

// Bare reports whether the skill is a module alone.
func (p Pin) Bare() bool { return len(p.Files) == 1 && p.Files[bundle.BareFile] != "" }

// oldestVersion is the first format that can hold l, so that a team's older
// Cordon goes on reading a lock for as long as it would lose nothing.
func (l Lock) oldestVersion() int {
	if len(l.Packages)+len(l.Servers) > 0 {
		return 2
	}
	for _, p := range l.Skills {
		source, _ := ParseSource(p.Source)
		if len(p.Executable) > 0 || source.IsCommand() || source.Kind != FromGit && source.Subfolder != "" {
			return 2
		}
	}
	return 1
}

// folder names the pin's folder in the store.
func (p Pin) folder() string {
	if len(p.Executable) == 0 {
		return hexOf(p.Digest)
	}
	return hexOf(p.Digest) + "-" + hexOf(bundle.DigestOf([]byte(strings.Join(p.Executable, "\n"))))[:8]
}

func hexOf(digest string) string { return strings.TrimPrefix(digest, "sha256:") }

// encode sorts every key, so that the same skills give the same text.
func (l Lock) encode() []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(l) // strings and maps of them cannot fail
	return []byte(text.String())
}

// Edit changes the lock beside configFile.
func Edit(configFile string, change func(Lock)) error {
	file := Beside(configFile)
	l, err := Read(file)
	if err != nil {
		return err
	}
	before := l.encode()
	change(l)
	l.Version = l.oldestVersion()
	after := l.encode()
	if string(after) == string(before) {
		return nil
	}
	if len(after) > maxLockSize {
		return fmt.Errorf("%s would be larger than %d MiB; remove a skill that has many files", file, maxLockSize>>20)
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return textfile.Replace(file, after, 0o644)
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

// Same reports whether two pins are of the same files from the same place.
func (p Pin) Same(other Pin) bool {
	return p.Source == other.Source && p.Resolved == other.Resolved && p.Digest == other.Digest && slices.Equal(p.Executable, other.Executable)
}
