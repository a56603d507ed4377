package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/dev/wasmbuild"
)

// listedPackage is what "go list" says of a package.
type listedPackage struct {
	ImportPath, Dir     string
	GoFiles, EmbedFiles []string
	Module              *struct {
		Version string
		Main    bool
	}
}

// sourceDigest covers the files of this repository that the main package in
// dir is built from, and the versions of the libraries it imports. It leaves
// out the standard library, so that a new Go release makes nothing stale.
func sourceDigest(dir string) (string, error) {
	cmd := wasmbuild.Go(context.Background(), dir, "list", "-deps", "-json=ImportPath,Dir,GoFiles,EmbedFiles,Module", ".")
	cmd.Stderr = os.Stderr
	listing, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	var inputs []string
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			return "", err
		}
		if pkg.Module == nil {
			continue
		}
		if !pkg.Module.Main {
			inputs = append(inputs, pkg.ImportPath+"@"+pkg.Module.Version)
			continue
		}
		for _, file := range slices.Concat(pkg.GoFiles, pkg.EmbedFiles) {
			source, err := os.ReadFile(filepath.Join(pkg.Dir, file))
			if err != nil {
				return "", err
			}
			source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")) // as git may check it out
			inputs = append(inputs, fmt.Sprintf("%s/%s %x", pkg.ImportPath, file, sha256.Sum256(source)))
		}
	}
	slices.Sort(inputs)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(inputs, "\n")))), nil
}
