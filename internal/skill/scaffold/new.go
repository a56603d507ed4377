// Package scaffold starts a skill and builds it.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	wasmskills "cordon/wasm-skills"
)

//go:embed all:template
var template embed.FS

const maxNameLength = 64 // as in the Agent Skills format

// New writes a skill called name into the folder dir, which must be missing or
// empty. The skill has its own copy of the SDK, so it builds offline anywhere.
func New(dir, name, languageName string) error {
	l, err := languageNamed(languageName)
	if err != nil {
		return err
	}
	if len(name) > maxNameLength || !regexp.MustCompile(`^[a-z][a-z0-9]*([.-][a-z0-9]+)*$`).MatchString(name) {
		return fmt.Errorf("%q cannot name a skill; use up to %d lower-case letters and digits, joined by - or ., such as word-count", name, maxNameLength)
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s already exists and is not empty; choose another name", dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; choose another name", err)
	}
	// Go's module is always "skill": a skill's own name could be that of a standard package.
	fill := strings.NewReplacer("{{name}}", name, "{{entry}}", strings.ReplaceAll(l.entry, "{{name}}", name), "cordon/wasm-skills/sdk", "skill/sdk")
	for _, root := range []string{"template/all", "template/" + l.name} {
		if err := copyTree(dir, template, root, fill); err != nil {
			return err
		}
	}
	for file, text := range l.files {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666); err != nil {
			return err
		}
	}
	if l.sdk == "" {
		return nil
	}
	return copyTree(filepath.Join(dir, "sdk"), wasmskills.Files, l.sdk, fill)
}

// copyTree leaves out the SDK's own tests. A template may end in .txt, so that
// the go command does not take it for part of Cordon.
func copyTree(dir string, files fs.FS, root string, fill *strings.Replacer) error {
	return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || strings.HasSuffix(name, "_test.go") {
			return err
		}
		target := filepath.Join(dir, strings.TrimSuffix(strings.TrimPrefix(name, root), ".txt"))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return os.WriteFile(target, []byte(fill.Replace(string(text))), 0o666)
	})
}
