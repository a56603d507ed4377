package worker

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tetratelabs/wazero"

	"cordon/runtime/internal/wasmfile"
)

// answerModule is (module (memory (export "memory") 1) (func (export "_start"))
// (func (export "answer") (result i32) i32.const 42)).
const answerModule = "\x00asm\x01\x00\x00\x00" +
	"\x01\x08\x02\x60\x00\x00\x60\x00\x01\x7f" +
	"\x03\x03\x02\x00\x01" +
	"\x05\x03\x01\x00\x01" +
	"\x07\x1c\x03\x06memory\x02\x00\x06_start\x00\x00\x06answer\x00\x01" +
	"\x0a\x09\x02\x02\x00\x0b\x04\x00\x41\x2a\x0b"

// writtenEntry returns the folder of answerModule's entry, and the one file of machine code in it.
func writtenEntry(t *testing.T) (dir, code string) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("wazero only interprets here")
	}
	module, err := wasmfile.Prepare([]byte(answerModule), func(_, _ string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	e := mustOpenEntry(t, dir)
	if err := e.write(t.Context(), module); err != nil {
		t.Fatal(err)
	}
	stored, err := os.ReadFile(e.module)
	if err != nil || string(stored[4:]) != string(module.Outline) || string(module.Outline) == string(module.Code) {
		t.Fatalf("the entry does not hold the outline (%v): wazero no longer writes a file for each module", err)
	}
	files, err := list(e.codeDir)
	if err != nil || len(files) != 1 {
		t.Fatalf("wazero's folder holds %q (%v), want one file", files, err)
	}
	return dir, files[0]
}

func mustOpenEntry(t *testing.T, dir string) *entry {
	e, err := openEntry(dir)
	if err != nil {
		t.Fatalf("wazero no longer makes one folder in its cache: %v", err)
	}
	t.Cleanup(func() { _ = e.cache.Close(t.Context()) })
	return e
}

// If this fails after an upgrade of wazero, see "Why is machine code filed under another
// module's key?" in docs/architecture.md.
func TestOutlineRunsTheRealModulesCode(t *testing.T) {
	dir, _ := writtenEntry(t)
	engine, outline, err := mustOpenEntry(t, dir).read(t.Context())
	if err != nil {
		t.Fatalf("wazero does not take the real module's code for the outline's: %v", err)
	}
	instance, err := engine.InstantiateModule(t.Context(), outline, wazero.NewModuleConfig().WithStartFunctions())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := instance.ExportedFunction("answer").Call(t.Context()); err != nil || got[0] != 42 {
		t.Errorf("the outline answered %v (%v), want the real module's 42", got, err)
	}
}

// A key that wazero no longer looks up must never leave the outline's empty bodies to run.
func TestCodeUnderAnotherKeyIsRefused(t *testing.T) {
	dir, code := writtenEntry(t)
	if err := os.Rename(code, filepath.Join(filepath.Dir(code), "another-key")); err != nil {
		t.Fatal(err)
	}
	if _, _, err := mustOpenEntry(t, dir).read(t.Context()); !errors.Is(err, errDamaged) {
		t.Errorf("got %v, want %v", err, errDamaged)
	}
}
