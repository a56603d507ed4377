package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
)

var rust = language{
	name: "rust", aliases: []string{"rs"}, entry: `module = "{{name}}.wasm"`, sdk: "rust",
	wrote: func(dir string, _ *config.Manifest) bool {
		_, err := os.Stat(filepath.Join(dir, "Cargo.toml"))
		return err == nil
	},
	build: buildRust,
}

func buildRust(ctx context.Context, dir string, manifest *config.Manifest, progress io.Writer) (string, error) {
	tools, err := findRust(ctx, dir)
	if err != nil {
		return "", err
	}
	own, err := dirs.Find()
	if err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	// All that is in a skill's folder is hashed, pinned and published, so Cargo works elsewhere.
	work := filepath.Join(own.Cache, "cargo", fmt.Sprintf("%.8x", sha256.Sum256([]byte(hostpath.Resolved(absolute)))))
	cmd := exec.CommandContext(ctx, tools.cargo, "build", "--quiet", "--release", "--target", tools.target, "--message-format=json-render-diagnostics")
	cmd.Dir, cmd.Stderr = dir, progress
	cmd.Env = append(cmd.Environ(), "RUSTC="+tools.rustc, "CARGO_TARGET_DIR="+cmp.Or(os.Getenv("CARGO_TARGET_DIR"), work))
	messages, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("cargo build failed in %s: %w", dir, err)
	}
	built, err := os.ReadFile(lastModule(messages))
	if err != nil {
		return "", fmt.Errorf(`cargo made no module in %s; set crate-type = ["cdylib"] under [lib] in Cargo.toml`, dir)
	}
	module := filepath.Join(dir, manifest.Module)
	if err := os.MkdirAll(filepath.Dir(module), 0o777); err != nil {
		return "", err
	}
	return module, textfile.Replace(module, built, 0o644)
}

// lastModule reads Cargo's messages, in which the package's own files come last.
func lastModule(messages []byte) (module string) {
	for line := range bytes.Lines(messages) {
		var artifact struct{ Filenames []string }
		_ = json.Unmarshal(line, &artifact) // a macro may print too
		for _, name := range artifact.Filenames {
			if filepath.Ext(name) == ".wasm" {
				module = name
			}
		}
	}
	return module
}

type rustTools struct{ rustc, cargo, target string }

// findRust takes the first Rust on PATH that has WASI's standard library, since
// rustup's may lack it where a distribution's has it.
func findRust(ctx context.Context, dir string) (rustTools, error) {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		rustc, noRustc := exec.LookPath(filepath.Join(folder, "rustc"))
		cargo, noCargo := exec.LookPath(filepath.Join(folder, "cargo"))
		if !filepath.IsAbs(folder) || noRustc != nil || noCargo != nil {
			continue
		}
		for _, target := range []string{"wasm32-wasip1", "wasm32-wasi"} { // the second is its name before Rust 1.78
			cmd := exec.CommandContext(ctx, rustc, "--print=target-libdir", "--target", target)
			cmd.Dir = dir
			library, _ := cmd.Output()
			if _, err := os.Stat(strings.TrimSpace(string(library))); err == nil {
				return rustTools{rustc, cargo, target}, nil
			}
		}
	}
	return rustTools{}, cmp.Or(ctx.Err(), errors.New("building a Rust skill needs cargo and rustc, 1.63 or later, with the WASI target; "+
		"run `rustup target add wasm32-wasip1`, or on Debian `apt install cargo libstd-rust-dev-wasm32 lld`"))
}
