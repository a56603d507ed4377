//go:build !wasip1

// Command typescript writes internal/base/javascript/built from the runtime's
// sources in src/ and the engine that package-lock.json pins by version and digest.
// It needs npm. Building and testing Cordon do not, as what it writes is committed.
//
// The package lacks the licences of what it was compiled from. When it is upgraded, compare
// quickjs.LICENSE and wasi-libc.LICENSE with those of quickjs-ng/quickjs and WebAssembly/wasi-libc.
package main

//go:generate go run .

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

const built = "../../internal/base/javascript/built"

func main() {
	log.SetFlags(0)
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	if err := npm("ci", "--no-audit", "--no-fund"); err != nil {
		return err
	}
	engine, engineErr := os.ReadFile("node_modules/quickjs-wasi/quickjs.wasm")
	licence, licenceErr := os.ReadFile("node_modules/quickjs-wasi/LICENSE")
	runtime, runtimeErr := bundleRuntime()
	modules, modulesErr := listModules()
	declarations, declarationsErr := declare()
	if err := errors.Join(engineErr, licenceErr, runtimeErr, modulesErr, declarationsErr); err != nil {
		return err
	}
	for name, content := range map[string]string{
		"quickjs.wasm":         string(engine),
		"quickjs.wasm.digest":  fmt.Sprintf("sha256:%x\n", sha256.Sum256(engine)),
		"quickjs-wasi.LICENSE": string(licence),
		"runtime.js":           runtime,
		"modules.txt":          modules,
		"cordon.d.ts":          declarations,
	} {
		if err := os.WriteFile(filepath.Join(built, name), []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func npm(args ...string) error {
	cmd := exec.Command("npm", args...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}
