package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

// WriteParams are the params of file.write.
type WriteParams struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
}

// Write is file.write.
func Write(c *sdk.Call, p WriteParams) error {
	if skillio.IsStdin(p.Path) || strings.HasSuffix(p.Path, "/") {
		return sdk.Usagef("name the file to write")
	}
	content, err := contentToWrite(c, p)
	if err != nil {
		return err
	}
	if err := withFolders(p.Path, func() error { return os.WriteFile(p.Path, content, 0o666) }); err != nil {
		return skillio.Explain(p.Path, err)
	}
	// Not "wrote": the change may yet be refused.
	fmt.Fprintf(c.Stdout, "%s: %s\n", p.Path, skillio.Count(len(content), "byte"))
	return nil
}

// withFolders makes the folders above path only if create misses them: a grant for one file need
// not cover the folder that holds it.
func withFolders(path string, create func() error) error {
	if err := create(); !os.IsNotExist(err) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return create()
}

func contentToWrite(c *sdk.Call, p WriteParams) ([]byte, error) {
	if p.Content != nil && *p.Content != "-" {
		return []byte(*p.Content), nil
	}
	content, err := skillio.ReadBytes(c, "-")
	if err == nil && len(content) == 0 {
		if p.Content != nil { // with nothing piped in, a dash is the content
			return []byte(*p.Content), nil
		}
		// A forgotten argument must not empty a file.
		return nil, sdk.Usagef(`no content; give it after the path or pipe it in (for an empty file, give "")`)
	}
	return content, err
}
