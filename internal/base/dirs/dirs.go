// Package dirs finds Cordon's own folders.
package dirs

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dirs are the user's home and Cordon's folders, which need not exist yet.
type Dirs struct {
	Home, Config, Data, State, Cache string
}

// Find follows the XDG variables, on every system.
func Find() (Dirs, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("cannot find the home folder: %w; set it and try again", err)
	}
	folder := func(variable, fallback string) string {
		base := os.Getenv(variable)
		// A relative path would let the current folder supply settings and trust.
		if !filepath.IsAbs(base) {
			base = filepath.Join(home, fallback)
		}
		return filepath.Join(base, "cordon")
	}
	return Dirs{
		Home:   home,
		Config: folder("XDG_CONFIG_HOME", ".config"),
		Data:   folder("XDG_DATA_HOME", ".local/share"),
		State:  folder("XDG_STATE_HOME", ".local/state"),
		Cache:  folder("XDG_CACHE_HOME", ".cache"),
	}, nil
}
