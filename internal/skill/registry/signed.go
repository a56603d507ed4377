package registry

import (
	"maps"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/signature"
)

// checkSigners holds a skill to the signers of its block and of the ceilings.
// It returns the digests that later reads must match.
func checkSigners(cfg *config.Config, name string, at lockfile.Located) (map[string]string, error) {
	rules := cfg.Signers(cfg.Skill(name))
	if len(rules) == 0 {
		return at.Digests, nil
	}
	b, err := bundle.ReadDisk(at.Path)
	if err == nil {
		err = signature.Check(rules, b.Files)
	}
	if err != nil {
		return nil, fault.With(fault.Denied, err)
	}
	signed := b.Files.Digests()
	if at.Digests != nil && !maps.Equal(signed, at.Digests) {
		return nil, fault.Errorf(fault.Denied, "%s changed while it was checked; run `cordon skill sync`", at.Path)
	}
	return signed, nil
}
