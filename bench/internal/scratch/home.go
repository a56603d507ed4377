// Package scratch sets up Cordon for a benchmark, away from the user's own files.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"cordon/config"
	"cordon/internal/base/dirs"
)

// A Home is a home folder with a workspace in it. On Linux its policy requires
// the second wall, so no figure can be taken without it.
type Home struct {
	dirs.Dirs
	Workspace, Policy string
}

// NewHome fills dir. settings is the text of the user's agent.hcl.
func NewHome(dir, settings string) (*Home, error) {
	in := func(name string) string { return filepath.Join(dir, name, "cordon") }
	h := &Home{
		Dirs:      dirs.Dirs{Home: dir, Config: in("config"), Data: in("data"), State: in("state"), Cache: in("cache")},
		Workspace: filepath.Join(dir, "workspace"), Policy: filepath.Join(dir, "policy.hcl"),
	}
	policy := ""
	if runtime.GOOS == "linux" {
		policy = "ceiling {\n  require_wall = true\n}\n"
	}
	return h, errors.Join(os.MkdirAll(h.Workspace, 0o700), Write(h.Policy, policy), Write(filepath.Join(h.Config, "agent.hcl"), settings))
}

// Env is the whole environment of a process that lives in h.
func (h *Home) Env() []string {
	return []string{
		"HOME=" + h.Home, "USERPROFILE=" + h.Home, "PATH=" + os.Getenv("PATH"), "LC_ALL=C",
		"XDG_CONFIG_HOME=" + filepath.Dir(h.Config), "XDG_DATA_HOME=" + filepath.Dir(h.Data),
		"XDG_STATE_HOME=" + filepath.Dir(h.State), "XDG_CACHE_HOME=" + filepath.Dir(h.Cache),
	}
}

func (h *Home) loadConfig() (*config.Config, error) {
	return config.Load(config.Options{Dir: h.Workspace, Policies: []string{h.Policy}, UserDir: h.Config, StateDir: h.State, Home: h.Home})
}

// Write makes a file, and the folders above it.
func Write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
