package files

import (
	"errors"
	"fmt"
	"os"
	"path"
	"syscall"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

// RemoveParams are the params of file.remove.
type RemoveParams struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive"`
}

// Remove is file.remove. It removes a link, never what the link leads to.
func Remove(c *sdk.Call, p RemoveParams) error {
	name := path.Clean(p.Path)
	if skillio.IsStdin(p.Path) || name == "." || name == "/" {
		return sdk.Usagef("name a file or folder inside the workspace")
	}
	if err := remove(name, p.Recursive); err != nil {
		return err
	}
	fmt.Fprintf(c.Stdout, "%s: removed\n", name)
	return nil
}

func remove(name string, recursive bool) error {
	err := os.Remove(name)
	if errors.Is(err, syscall.ENOTEMPTY) {
		if !recursive {
			return sdk.Usagef("%s is a folder that is not empty; to remove all that is in it, add --recursive", name)
		}
		if err := removeEntries(name); err != nil {
			return err
		}
		err = os.Remove(name)
	}
	if errors.Is(err, syscall.ENOTEMPTY) {
		return fmt.Errorf("%s holds something that this skill may not see, so nothing is removed; name the other files one by one", name)
	} else if err != nil {
		return skillio.Explain(name, err)
	}
	return nil
}

func removeEntries(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return skillio.Explain(dir, err)
	}
	for _, entry := range entries {
		if err := remove(path.Join(dir, entry.Name()), true); err != nil {
			return err
		}
	}
	return nil
}
