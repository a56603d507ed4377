package config

import (
	"os"
	"path/filepath"

	"cordon/internal/base/hclfile"
	"cordon/internal/base/javascript"
	"cordon/internal/base/textfile"
)

// buildInputs lists the npm packages of the sources that are scripts. What runs is
// the bundle, which trust covers; hashing thousands of packages' files would slow every start.
func buildInputs(sources []string) (folders []string) {
	for _, source := range sources {
		folder, file := filepath.Join(source, javascript.PackagesFolder), filepath.Join(source, "skill.hcl")
		if _, err := os.Lstat(folder); err != nil {
			continue
		}
		text, err := textfile.Read(file, hclfile.MaxSize)
		if err != nil {
			continue
		}
		if manifest, err := ParseManifest(file, []byte(text)); err == nil && javascript.IsScript(manifest.Module) {
			folders = append(folders, folder)
		}
	}
	return folders
}
