package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"

	"cordon/config"
)

var python = language{
	name: "python", aliases: []string{"py"}, entry: `command = ["python3", "main.py"] # a confined program, which needs Linux`,
	wrote: func(_ string, manifest *config.Manifest) bool { return len(pythonScripts(manifest)) > 0 },
	build: checkPython,
}

func pythonScripts(manifest *config.Manifest) []string {
	return slices.DeleteFunc(slices.Clone(manifest.Command), func(word string) bool { return filepath.Ext(word) != ".py" })
}

// checkPython is all the building there is: it parses the script, and runs none of it.
func checkPython(ctx context.Context, dir string, manifest *config.Manifest, progress io.Writer) (string, error) {
	const parse = "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"
	script := filepath.Join(dir, pythonScripts(manifest)[0])
	cmd := exec.CommandContext(ctx, "python3", "-I", "-c", parse, script)
	cmd.Stdout, cmd.Stderr = progress, progress
	err := cmd.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("a Python skill needs python3 on PATH, and Linux")
	} else if err != nil {
		return "", fmt.Errorf("python3 cannot read %s: %w", script, err)
	}
	return script, nil
}
