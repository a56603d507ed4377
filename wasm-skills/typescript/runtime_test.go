//go:build !wasip1

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"cordon/internal/base/javascript"
)

// .ci/kits also compares the engine and the declarations, which takes npm.
func TestWhatIsBuiltIsNotStale(t *testing.T) {
	for name, generate := range map[string]func() (string, error){"runtime.js": bundleRuntime, "modules.txt": listModules} {
		want, err := generate()
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(filepath.Join(built, name)); string(got) != want {
			t.Errorf("%s is older than its sources; run: go generate ./wasm-skills/typescript", name)
		}
	}
	if hash := fmt.Sprintf("%x", sha256.Sum256([]byte(javascript.Engine))); hash != javascript.EngineHash() {
		t.Errorf("the engine's hash is %s, not the recorded %s", hash, javascript.EngineHash())
	}
}
