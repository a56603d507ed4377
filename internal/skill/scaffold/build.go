package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/textfile"
	"cordon/internal/dev/wasmbuild"
)

// Build compiles the Go skill in dir into the module that its skill.hcl names,
// and returns the module's path. The compiler's messages go to progress.
// The compiler is the user's own, and runs outside the sandbox.
func Build(ctx context.Context, dir string, progress io.Writer) (module string, err error) {
	file := filepath.Join(dir, "skill.hcl")
	text, err := textfile.Read(file, hclfile.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s has no skill.hcl; name a skill's folder, or start one with: cordon skill new NAME", dir)
	}
	if err != nil {
		return "", err
	}
	manifest, err := config.ParseManifest(file, []byte(text))
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == ".go" }) {
		return "", fmt.Errorf("%s has no Go files; compile another language to %s with its own WASI compiler", dir, manifest.Module)
	}
	if err := wasmbuild.Reactor(ctx, dir, filepath.FromSlash(manifest.Module), progress); err != nil {
		return "", err
	}
	return filepath.Join(dir, manifest.Module), nil
}
