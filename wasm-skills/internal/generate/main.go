// Command generate rebuilds the modules of the built-in skills. It runs in
// wasm-skills, and for each folder NAME of internal/cmd writes, in modules:
//
//	NAME.wasm.gz       the module
//	NAME.wasm.digest   the digest of the module, uncompressed
//	NAME.wasm.sources  a digest of what it was built from, and the version of Go
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"

	"cordon/internal/dev/wasmbuild"
)

func main() {
	log.SetFlags(0)
	names, err := moduleNames(".")
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range names {
		if err := generate(name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func moduleNames(root string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, "internal", "cmd"))
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func generate(name string) error {
	dir := filepath.Join("internal", "cmd", name)
	sources, err := sourceDigest(dir)
	if err != nil {
		return err
	}
	module, err := build(dir)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // fails only for an unknown level
	_, err = packer.Write(module)
	if err := errors.Join(err, packer.Close()); err != nil {
		return err
	}

	base := filepath.Join("modules", name+".wasm")
	return errors.Join(
		os.WriteFile(base+".gz", packed.Bytes(), 0o666),
		os.WriteFile(base+".digest", fmt.Appendf(nil, "sha256:%x\n", sha256.Sum256(module)), 0o666),
		os.WriteFile(base+".sources", []byte(sources+" "+runtime.Version()+"\n"), 0o666),
	)
}

func build(dir string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "cordon-generate")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	module := filepath.Join(scratch, "module.wasm")
	if err := wasmbuild.Reactor(context.Background(), dir, module, os.Stderr); err != nil {
		return nil, err
	}
	return os.ReadFile(module)
}
