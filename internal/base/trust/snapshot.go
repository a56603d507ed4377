// Package trust remembers which projects a person has agreed to, and exactly
// what those projects held at the time.
package trust

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on the local skills of one project, which are hashed on every start.
const (
	maxEntries = 20_000
	maxBytes   = 512 << 20
)

// maxText keeps a record within maxRecordSize, however JSON escapes the text.
const maxText = 256 << 10

const absent = "absent"

// A Snapshot identifies the content of a project at one moment.
type Snapshot struct {
	// File is the absolute path of the project's agent.hcl.
	File string `json:"file"`
	// Digest is that of the file's bytes.
	Digest string `json:"digest"`
	// Text is those bytes, unless they are many, for telling a person what an edit changes.
	Text string `json:"text,omitempty"`
	// Local maps the path of each local skill, skill folder and lock file to its digest.
	Local map[string]string `json:"local"`

	// files maps the real path of each file to its digest, and tops holds where
	// each path of Local leads. Neither is recorded: Local stands for them.
	files map[string]string
	tops  map[string]bool
}

// Differs reports whether the file at a real path belongs to the project's
// skills, and content is not what Take found there.
func (s Snapshot) Differs(path string, content []byte) bool {
	for dir, below := path, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if s.tops[dir] {
			return s.files[path] != Digest(content)
		}
	}
	return false
}

// Digest names content.
func Digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// Take hashes a project. It is handed the file's content rather than reading
// it, so that what is hashed is what the caller parsed. leftOut are folders,
// each directly inside one of local, that hold nothing that Cordon runs.
func Take(file string, content []byte, local []string, leftOut ...string) (Snapshot, error) {
	s := Snapshot{File: file, Digest: Digest(content), Local: map[string]string{}}
	if len(content) <= maxText {
		s.Text = string(content)
	}
	h := newHasher()
	h.leftOut = leftOut
	s.files, s.tops = h.files, h.tops
	for _, path := range local {
		if _, done := s.Local[path]; done {
			continue
		}
		digest, err := h.tree(path)
		if err != nil {
			return Snapshot{}, fmt.Errorf("cannot record the content of %s: %w", path, err)
		}
		s.Local[path] = digest
	}
	return s, nil
}

// ChangedSince lists the paths whose content is not what old recorded.
func (s Snapshot) ChangedSince(old Snapshot) []string {
	var changed []string
	if s.Digest != old.Digest {
		changed = append(changed, s.File)
	}
	for _, path := range slices.Sorted(maps.Keys(s.Local)) {
		if s.Local[path] != old.Local[path] {
			changed = append(changed, path)
		}
	}
	return changed
}

// hasher notes what it has read, and counts it against the limits.
type hasher struct {
	files          map[string]string
	tops           map[string]bool
	leftOut        []string
	entries, bytes int64
}

func newHasher() *hasher { return &hasher{files: map[string]string{}, tops: map[string]bool{}} }

// tree hashes a file or a folder. Where path really leads is part of the
// digest, so pointing a link elsewhere is a change.
func (h *hasher) tree(path string) (string, error) {
	top, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return absent, nil
	} else if err != nil {
		return "", err
	}
	h.tops[top] = true
	leftOut := func(name string) bool {
		rel, _ := filepath.Rel(top, name) // name is inside top
		first, _, _ := strings.Cut(rel, string(filepath.Separator))
		return slices.Contains(h.leftOut, filepath.Join(path, first))
	}
	sum, empty := sha256.New(), true
	err = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		h.entries++
		if h.entries > maxEntries {
			return fmt.Errorf("a project's skills may hold %d files at most; name smaller folders", maxEntries)
		}
		var content string
		switch {
		case entry.IsDir() && entry.Name() == ".git" && name != top:
			return fs.SkipDir // git rewrites it on every status
		case entry.IsDir() && leftOut(name):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case entry.Type()&fs.ModeSymlink != 0:
			content, err = linkWithin(top, name, leftOut)
		case entry.Type().IsRegular():
			content, err = h.file(name)
		default:
			err = fmt.Errorf("%s is not a regular file; remove it", name)
		}
		fmt.Fprintf(sum, "%s\x00%s\x00", name, content)
		empty = false
		return err
	})
	if empty { // as is a missing name while a native command runs
		return absent, err
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), err
}

func (h *hasher) file(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	n, err := io.Copy(sum, io.LimitReader(f, maxBytes-h.bytes+1))
	h.bytes += n
	if h.bytes > maxBytes {
		return "", fmt.Errorf("a project's skills may hold %d MiB at most; name smaller folders", maxBytes>>20)
	}
	h.files[name] = fmt.Sprintf("sha256:%x", sum.Sum(nil))
	return fmt.Sprintf("file %x", sum.Sum(nil)), err
}

// linkWithin accepts only a link to something that the walk hashes anyway.
func linkWithin(top, name string, leftOut func(string) bool) (string, error) {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", fmt.Errorf("%s is a broken link; remove it", name)
	}
	rel, err := filepath.Rel(top, target)
	if err != nil || !filepath.IsLocal(rel) || leftOut(target) || slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rel)), "/"), ".git") {
		return "", fmt.Errorf("%s is a link out of the folder; replace it with a copy", name)
	}
	return "link " + rel, nil
}
