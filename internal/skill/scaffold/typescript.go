package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"cordon/config"
	"cordon/internal/base/javascript"
	"cordon/internal/skill/jsbundle"
)

const declarationsFile = "cordon.d.ts"

var typescript = language{
	name: "ts", aliases: []string{"typescript", "js", "javascript"}, entry: `module = "{{name}}.bundle.js"`,
	files: map[string]string{declarationsFile: javascript.Declarations},
	wrote: func(_ string, manifest *config.Manifest) bool { return javascript.IsScript(manifest.Module) },
	build: buildScript,
}

var scriptEntries = []string{"main.ts", "main.js", "src/main.ts", "src/main.js", "index.ts", "index.js", "src/index.ts", "src/index.js"}

func buildScript(_ context.Context, dir string, manifest *config.Manifest, progress io.Writer) (string, error) {
	root, err := os.OpenRoot(dir) // a link in a stranger's folder must not lead a write out of it
	if err != nil {
		return "", err
	}
	defer root.Close()
	entry, err := findScriptEntry(root, manifest.Module)
	if err != nil {
		return "", err
	}
	script, err := jsbundle.Build(dir, entry, progress)
	if err != nil {
		return "", err
	}
	if _, err := root.Stat(declarationsFile); err == nil {
		if err := root.WriteFile(declarationsFile, []byte(javascript.Declarations), 0o666); err != nil {
			return "", err
		}
	}
	if err := root.MkdirAll(path.Dir(manifest.Module), 0o777); err != nil {
		return "", err
	}
	return filepath.Join(dir, manifest.Module), root.WriteFile(manifest.Module, script, 0o666)
}

// findScriptEntry refuses to go on if the bundle would replace a file that somebody wrote.
func findScriptEntry(root *os.Root, module string) (string, error) {
	present, err := root.ReadFile(module)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if len(present) > 0 && !jsbundle.IsBundle(present) {
		return "", fmt.Errorf(`%s was not written by "cordon skill build", which would replace it; it runs as it is, or to bundle it, call it main.js and put module = "bundle.js" in skill.hcl`,
			filepath.Join(root.Name(), module))
	}
	for _, entry := range scriptEntries {
		if _, err := root.Stat(entry); err == nil && !strings.EqualFold(entry, module) {
			return entry, nil
		}
	}
	return "", fmt.Errorf("%s has nothing to bundle into %s; write one of %s", root.Name(), module, strings.Join(scriptEntries, ", "))
}
