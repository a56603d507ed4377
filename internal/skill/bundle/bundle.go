// Package bundle holds a skill's files in memory, and refuses what no skill may hold.
package bundle

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	MaxSize     = 128 << 20 // all of a skill's files together; also a download
	MaxEntries  = 10_000    // files and folders
	maxPathSize = 512
)

var ErrTooLarge = fmt.Errorf("it is larger than %d MiB, the limit for a skill", MaxSize>>20)

// The files that make a folder a skill, and the name under which a bare module is kept.
const (
	DocFile      = "SKILL.md"
	ManifestFile = "skill.hcl"
	BareFile     = "module.wasm"
)

// Files holds a skill's files by slash-separated path. A skill stays in memory
// until it is accepted, so that what is shown, hashed and kept is one and the same.
type Files map[string][]byte

// Bundle is a skill's files, and the sorted names of those that may be run.
type Bundle struct {
	Files      Files
	Executable []string
}

// IsCommand reports whether a source of that name is a markdown command. Its text is kept as DocFile.
func IsCommand(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// DigestOf returns "sha256:" and the hash in hexadecimal.
func DigestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func (t Files) Digests() map[string]string {
	files := make(map[string]string, len(t))
	for name, data := range t {
		files[name] = DigestOf(data)
	}
	return files
}

// TreeDigest is the digest of a whole skill.
func TreeDigest(files map[string]string) string { return DigestOf(Listing(files)) }

// Listing is what sha256sum would print for the files in byte order.
func Listing(files map[string]string) []byte {
	var list bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&list, "%s  %s\n", strings.TrimPrefix(files[name], "sha256:"), name)
	}
	return list.Bytes()
}

// CheckPath accepts a name that means the same file, inside the skill, on every system.
func CheckPath(name string) error {
	if len(name) > maxPathSize {
		return fmt.Errorf("a path is longer than %d bytes", maxPathSize)
	}
	if !fs.ValidPath(name) || name == "." || !filepath.IsLocal(name) || strings.ContainsAny(name, `\:`) || strings.ContainsFunc(name, unicode.IsControl) ||
		strings.Contains(name+"/", "./") || strings.Contains(name+"/", " /") {
		return fmt.Errorf("%q is not a plain path inside the skill", name)
	}
	return nil
}

// Ignored reports whether name is left by git or a file manager, and so is no part of a skill.
func Ignored(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(part, ".git") || part == ".DS_Store" || part == "__MACOSX" || strings.HasPrefix(part, "._") {
			return true
		}
	}
	return false
}

// Builder collects the entries of a folder, archive or commit. Every source
// passes through it, so the same entries are refused whatever carried them.
type Builder struct {
	files   Files
	modes   map[string]fs.FileMode
	taken   map[string]string // folded path → its spelling, with a final slash for a folder
	entries int
	size    int64
}

func NewBuilder() *Builder {
	return &Builder{files: Files{}, modes: map[string]fs.FileMode{}, taken: map[string]string{}}
}

// Bundle returns what was added, which must hold no link.
func (b *Builder) Bundle() Bundle {
	result := Bundle{Files: b.files}
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		if b.modes[name]&0o100 != 0 {
			result.Executable = append(result.Executable, name)
		}
	}
	return result
}

// Add takes one entry; a link's content is its target. The size is what the source declares; r must yield that much.
func (b *Builder) Add(name string, mode fs.FileMode, size int64, r io.Reader) error {
	b.entries++
	if b.entries > MaxEntries {
		return fmt.Errorf("it has more than %d files and folders, the limit for a skill", MaxEntries)
	}
	if size < 0 || size > MaxSize-b.size {
		return ErrTooLarge
	}
	b.size += size
	name = strings.TrimPrefix(name, "./")
	if mode.IsDir() {
		name = strings.TrimSuffix(name, "/")
		if name == "" || name == "." {
			return nil
		}
	}
	if err := CheckPath(name); err != nil || mode.IsDir() || Ignored(name) {
		return err
	}
	if !mode.IsRegular() && (mode&fs.ModeSymlink == 0 || r == nil) {
		return fmt.Errorf("%q is a link or a special file; a folder that is used where it is holds only plain files, and a link needs a git+ source or an archive", name)
	}
	if err := b.claim(name); err != nil {
		return err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return fmt.Errorf("reading %q: %w", name, err)
	}
	b.files[name], b.modes[name] = data, mode
	return nil
}

// claim refuses a name that would be the same as an earlier one on macOS or Windows.
func (b *Builder) claim(name string) error {
	for part, spelling := name, name; part != "."; part, spelling = path.Dir(part), path.Dir(part)+"/" {
		key := cases.Fold().String(norm.NFD.String(part))
		other, taken := b.taken[key]
		if taken && (other != spelling || part == name) {
			return fmt.Errorf("%q and %q are the same name on some systems", other, spelling)
		} else if taken {
			break
		}
		b.taken[key] = spelling
	}
	return nil
}

// ReadDisk reads a skill's folder, a bare module or a command.
func ReadDisk(name string) (Bundle, error) {
	info, err := os.Stat(name)
	if err != nil {
		return Bundle{}, err
	}
	if info.IsDir() {
		return ReadFolder(name, IgnoredIn(name))
	}
	keptAs := BareFile
	if IsCommand(name) {
		keptAs = DocFile
	} else if !strings.EqualFold(path.Ext(name), ".wasm") {
		return Bundle{}, errors.New("it is neither a folder nor a .wasm or .md file; unpack an archive first")
	}
	b := NewBuilder()
	err = b.addFile(keptAs, info, func() (*os.File, error) { return os.Open(name) })
	return b.Bundle(), err
}

// ReadFolder reads the files in dir but those that skip names. It refuses links.
func ReadFolder(dir string, skip func(name string) bool) (Bundle, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Bundle{}, err
	}
	defer root.Close()
	b := NewBuilder()
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if skip(name) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if Ignored(name) {
			return fmt.Errorf("%q does not belong in a skill", name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return b.addFile(name, info, func() (*os.File, error) { return root.Open(name) })
	})
	return b.Bundle(), err
}

// addFile opens only a plain file: opening a FIFO would hang.
func (b *Builder) addFile(name string, info fs.FileInfo, open func() (*os.File, error)) error {
	if !info.Mode().IsRegular() {
		return b.Add(name, info.Mode(), 0, nil)
	}
	f, err := open()
	if err != nil {
		return err
	}
	defer f.Close()
	return b.Add(name, info.Mode(), info.Size(), f)
}

// Doc returns the name of the SKILL.md, which may be in any letter case, or "".
func (t Files) Doc() string {
	for name := range t {
		if strings.EqualFold(name, DocFile) { // a Builder lets in only one
			return name
		}
	}
	return ""
}
