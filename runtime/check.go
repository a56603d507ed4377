package runtime

import "cordon/runtime/internal/wasmfile"

// CheckModule says why a binary could never run, as far as that shows without
// compiling it: a component, say, or a feature beyond WebAssembly 2.0.
func CheckModule(binary []byte) error {
	_, err := wasmfile.Prepare(binary, func(module, _ string) bool {
		return module == "wasi_snapshot_preview1" || module == "cordon_v1"
	})
	return err
}
