package bundle

import (
	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/javascript"
)

// isBuildInput says whether name, in the skill's folder, is only what its script
// was bundled from. That is not pinned, signed or published.
func (folder *Node) isBuildInput(name string) bool {
	if name != javascript.PackagesFolder {
		return false
	}
	file, err := folder.Find(ManifestFile)
	if err != nil || !file.Mode.IsRegular() {
		return false
	}
	text, err := file.Read(hclfile.MaxSize)
	if err != nil {
		return false
	}
	manifest, err := config.ParseManifest(ManifestFile, text)
	return err == nil && javascript.IsScript(manifest.Module)
}

// IgnoredIn is [Ignored] for the skill in dir, whose build inputs it also leaves out.
func IgnoredIn(dir string) func(name string) bool {
	folder := OnDisk(dir)
	return func(name string) bool { return Ignored(name) || folder.isBuildInput(name) }
}
