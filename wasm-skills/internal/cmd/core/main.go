// Command core is the module of the skills that are used most. Its size decides
// how fast Cordon answers, so anything with a heavy import goes elsewhere.
package main

import (
	"cordon/wasm-skills/internal/files"
	"cordon/wasm-skills/internal/process"
	"cordon/wasm-skills/sdk"
)

func init() {
	sdk.Serve(sdk.Skills{
		"file.read":   sdk.Typed(files.Read),
		"file.list":   sdk.Typed(files.List),
		"file.search": sdk.Typed(files.Search),
		"file.write":  sdk.Typed(files.Write),
		"file.remove": sdk.Typed(files.Remove),
		"file.move":   sdk.Typed(files.Move),
		"file.diff":   sdk.Typed(files.Diff),
		"proc.run":    sdk.Typed(process.Run),
		"proc.jobs":   sdk.Typed(process.Jobs),
	})
}

func main() {}
