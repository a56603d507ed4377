package files

import (
	"fmt"
	"os"
	"path"
	"strings"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

// MoveParams are the params of file.move.
type MoveParams struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Overwrite bool   `json:"overwrite"`
}

// Move is file.move. As with mv, a folder that exists is moved into.
func Move(c *sdk.Call, p MoveParams) error {
	if skillio.IsStdin(p.From) || skillio.IsStdin(p.To) {
		return sdk.Usagef("name what to move, and its new path")
	}
	from, to := path.Clean(p.From), path.Clean(p.To)
	if _, err := os.Lstat(from); err != nil {
		return skillio.Explain(from, err)
	}
	if info, err := os.Stat(to); err == nil && info.IsDir() && from != to {
		to = path.Join(to, path.Base(from))
	}
	if from == "." || from == to || strings.HasPrefix(to, from+"/") {
		return sdk.Usagef("%s cannot be moved onto or into itself; give another new path", from)
	}
	if _, err := os.Lstat(to); err == nil && !p.Overwrite {
		return fmt.Errorf("%s already exists; give another new path, or add --overwrite", to)
	}
	if err := withFolders(to, func() error { return os.Rename(from, to) }); err != nil {
		return skillio.Explain(from+" to "+to, err)
	}
	// Where the file system takes two names for one, renaming does nothing and succeeds.
	if _, err := os.Lstat(from); err == nil {
		return fmt.Errorf("%s and %s are one file here; move it to a third name first", from, to)
	}
	fmt.Fprintf(c.Stdout, "%s: moved to %s\n", from, to)
	return nil
}
