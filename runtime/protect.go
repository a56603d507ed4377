package runtime

import (
	"os"
	"path"
	"path/filepath"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// Denies returns the rules that keep skills from the Runtime's own files, which
// are native code and old copies of the workspace's. Run adds them to the Rights
// of a call that lacks them.
func (o Options) Denies() (rules []rights.PathRule) {
	add := func(dir, below, origin string) {
		if absolute, err := filepath.Abs(dir); dir != "" && err == nil {
			for _, spelling := range hostpath.Spellings(absolute) {
				rules = append(rules, rights.PathRule{Pattern: path.Join(rights.Literal(filepath.ToSlash(spelling)), below), Origin: origin})
			}
		}
	}
	add(o.StateDir, "", "Cordon's own records")
	add(o.CacheDir, "", "Cordon's own records")
	add(os.TempDir(), "cordon-compiled-*", "Cordon's temporary cache")
	return rules
}
