package sandbox

import (
	"os"
	"path/filepath"

	"cordon/runtime/rights"
)

// protectedLink is a protected name that is a symbolic link, as AGENTS.md often
// is. Nothing can be mounted on a link, so it is checked afterwards instead.
type protectedLink struct {
	path, target string
	refusal      rights.Decision
}

// restore puts the link back if it has changed, and reports whether it had.
func (l protectedLink) restore() bool {
	if now, err := os.Readlink(l.path); err == nil && now == l.target {
		return false
	}
	if file, err := openExactly(filepath.Dir(l.path)); err == nil {
		folder := unlock(file)
		defer folder.close()
		_, _ = folder.setAside(filepath.Base(l.path)) // fails if the link was only removed
	}
	_ = os.Symlink(l.target, l.path)
	return true
}
