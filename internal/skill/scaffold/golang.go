package scaffold

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"cordon/config"
	"cordon/internal/dev/wasmbuild"
)

var golang = language{
	name: "go", aliases: []string{"golang"}, entry: `module = "{{name}}.wasm"`, sdk: "sdk",
	wrote: func(dir string, _ *config.Manifest) bool {
		sources, _ := fs.Glob(os.DirFS(dir), "*.go")
		return len(sources) > 0
	},
	build: func(ctx context.Context, dir string, manifest *config.Manifest, progress io.Writer) (string, error) {
		return filepath.Join(dir, manifest.Module), wasmbuild.Reactor(ctx, dir, filepath.FromSlash(manifest.Module), progress)
	},
}
