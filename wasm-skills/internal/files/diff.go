package files

import (
	"bytes"
	"fmt"

	"cordon/internal/base/textdiff"
	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

// DiffParams are the params of file.diff.
type DiffParams struct {
	A       string `json:"a"`
	B       string `json:"b"`
	Context int    `json:"context"`
	skillio.Page
}

// Diff is file.diff. It compares bytes, so that its output applies to A.
func Diff(c *sdk.Call, p DiffParams) error {
	if skillio.IsStdin(p.A) && skillio.IsStdin(p.B) {
		return sdk.Usagef("only one of the two files can be stdin")
	}
	if p.Context < 0 || p.Context > maxContext {
		return sdk.Usagef("--context must be between 0 and %d", maxContext)
	}
	a, err := skillio.ReadBytes(c, p.A)
	if err != nil {
		return err
	}
	b, err := skillio.ReadBytes(c, p.B)
	if err != nil {
		return err
	}
	nameA, nameB := oneLine(skillio.Name(p.A)), oneLine(skillio.Name(p.B))
	if bytes.Equal(a, b) {
		c.Notef("%s and %s are identical", nameA, nameB)
		return nil
	}
	textA, errA := skillio.Text(p.A, a)
	textB, errB := skillio.Text(p.B, b)
	switch {
	case errA != nil || errB != nil:
		fmt.Fprintf(c.Stdout, "Binary files %s and %s differ\n", nameA, nameB)
		return nil
	case textA == textB:
		c.Notef("the files differ only in line ends, byte-order mark or encoding")
	}
	if !skillio.IsBinary(a) && !skillio.IsBinary(b) { // else UTF-16, readable only once decoded
		textA, textB = string(a), string(b)
	}
	return p.Print(c, textdiff.WithContext(nameA, nameB, textA, textB, p.Context))
}
