package skilldoc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"cordon/internal/base/frontmatter"
	"cordon/internal/base/textfile"
)

const (
	docFile      = "SKILL.md"
	manifestFile = "skill.hcl"
	// policyFile is where skills written for Codex keep implicitKey.
	policyFile  = "agents/openai.yaml"
	implicitKey = "policy.allow-implicit-invocation"
)

// readFlags keep the opening of a named pipe from waiting for a writer.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

var errNotRegular = errors.New("not a regular file")

// Load reads the skill in dir. The error wraps fs.ErrNotExist if there is no
// SKILL.md, and is a frontmatter.FileError otherwise.
func Load(dir string) (Doc, error) {
	doc, err := loadFile(dir, docFile)
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(dir) // err already says that nothing is there
		if name := docAmong(entries); name != "" {
			return loadFile(dir, name)
		}
	}
	return doc, err
}

// docAmong finds SKILL.md in any letter case.
func docAmong(entries []fs.DirEntry) string {
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), docFile) {
			return entry.Name()
		}
	}
	return ""
}

func loadFile(dir, name string) (Doc, error) {
	path := filepath.Join(dir, name)
	text, err := readFile(path)
	if isAbsent(err) {
		return Doc{}, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	if err != nil {
		return Doc{}, frontmatter.InFile(path, err)
	}
	header, err := frontmatter.Parse(text)
	if err != nil {
		return Doc{}, frontmatter.InFile(path, err)
	}
	// Dotfile managers link SKILL.md, but a link must not pass off a key or
	// any other private file as instructions for the model.
	if header.Text("description") == "" && isLink(path) {
		return Doc{}, frontmatter.FileError{Path: path, Message: "links to a file with no description in its frontmatter; link to a real SKILL.md"}
	}
	return describeFolder(dir, path, header)
}

// describeFolder adds to a header what the files beside it say.
func describeFolder(dir, path string, header frontmatter.Document) (Doc, error) {
	doc, err := newDoc(dir, path, header)
	if err != nil {
		return Doc{}, err
	}
	beside, _ := filepath.Split(path)
	if manifest := beside + manifestFile; mayExist(manifest) {
		_, err = os.Lstat(manifest)
		doc.HasManifest = err == nil
	}
	if policy := beside + filepath.FromSlash(policyFile); doc.ModelInvocable && mayExist(policy) {
		if doc.ModelInvocable, err = allowsImplicit(policy); err != nil {
			return Doc{}, frontmatter.InFile(policy, err)
		}
	}
	return doc, nil
}

func allowsImplicit(path string) (bool, error) {
	text, err := readFile(path)
	if isAbsent(err) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	policy, err := frontmatter.ParseYAML(text)
	if err != nil {
		return false, err
	}
	if policy.Line(implicitKey) == 0 && strings.Contains(policy.Text("policy"), "implicit") {
		return false, &frontmatter.Error{Line: policy.Line("policy"), Message: "policy is not valid YAML; indent its keys with spaces"}
	}
	return policy.Bool(implicitKey, true)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || info.Mode()&fs.ModeSymlink != 0
}

func readFile(path string) (string, error) {
	file, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readRegular(file)
}

func readRegular(file *os.File) (string, error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errNotRegular
	}
	return textfile.ReadFrom(file, MaxFileBytes)
}
