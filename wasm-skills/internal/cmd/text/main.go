// Command text is the module of the skills that read prose and source code, and of file.edit.
package main

import (
	"cordon/wasm-skills/internal/edit"
	"cordon/wasm-skills/internal/outline"
	"cordon/wasm-skills/internal/prose"
	"cordon/wasm-skills/sdk"
)

func init() {
	sdk.Serve(sdk.Skills{
		"file.edit":      sdk.Typed(edit.Edit),
		"code.outline":   sdk.Typed(outline.Run),
		"text.summarize": sdk.Typed(prose.Summarize),
		"text.extract":   sdk.Typed(prose.Extract),
	})
}

func main() {}
