package registry

import (
	"path/filepath"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/textfile"
	"cordon/internal/lockfile"
	"cordon/internal/skill/skilldoc"
)

// newCommand reads a markdown command that was installed. Only a person calls it.
func newCommand(cfg *config.Config, name string, at lockfile.Located) (*Skill, error) {
	data, err := newFolder(cfg, filepath.Dir(at.Path), at.Digests).read(filepath.Base(at.Path), skilldoc.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	doc, err := skilldoc.Parse(name, textfile.Decode(data))
	if err != nil {
		return nil, fault.With(fault.Invalid, err)
	}
	doc.Name, doc.Dir, doc.Path, doc.ModelInvocable = name, "", at.Path, false
	return &Skill{Doc: doc, Source: Configured, IsCommand: true}, nil
}
