package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/textfile"
)

// Build compiles the skill in dir into the module that its skill.hcl names,
// and returns the module's path. The compiler's messages go to progress.
// A compiler is the user's own, and runs outside the sandbox.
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
	for _, l := range languages {
		if l.isCommand() == (manifest.Command != nil) && l.wrote(dir, manifest) {
			return l.build(ctx, dir, manifest, progress)
		}
	}
	if manifest.Command != nil {
		return "", fmt.Errorf("%s is a command, and there is nothing to build; try it with `cordon skill test %[1]s`", dir)
	}
	return "", fmt.Errorf("%s has no source in %s; compile another language to %s with its own WASI compiler", dir, strings.Join(Languages(), ", "), manifest.Module)
}
