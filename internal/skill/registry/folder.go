package registry

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/javascript"
	"cordon/runtime"
)

const maxModuleBytes = 128 << 20

// folder reads a skill's own files.
type folder struct {
	dir string
	// pinned holds their digests, if a lock does.
	pinned map[string]string
	cfg    *config.Config
	// origin is where dir led when the project's trust was checked, or "" without a project.
	origin string
	// shared marks the folder of a bare module, whose other files are not the skill's.
	shared bool
}

func newFolder(cfg *config.Config, dir string, pinned map[string]string) folder {
	f := folder{dir: dir, pinned: pinned, cfg: cfg}
	if cfg.ProjectFile != "" {
		f.origin = hostpath.Resolved(dir)
	}
	return f
}

// changedSinceTrust follows links inside the folder, but not one that has replaced it.
func (f folder) changedSinceTrust(name string, content []byte) bool {
	if f.origin == "" {
		return false
	}
	if target, ok := hostpath.Within(hostpath.Resolved(f.dir), hostpath.Resolved(filepath.Join(f.dir, name))); ok && !f.shared {
		name = target
	}
	return f.cfg.ChangedSinceTrust(filepath.Join(f.origin, name), content)
}

func digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// read checks the very bytes that it returns, since the file may have changed
// after the whole folder was verified.
func (f folder) read(name string, limit int64) ([]byte, error) {
	content, err := readWithin(f.dir, name, limit)
	switch path := filepath.Join(f.dir, name); {
	case err != nil:
		return nil, fault.Errorf(fault.Invalid, "cannot read %s: %w", path, err)
	case f.pinned != nil && f.pinned[name] != digest(content):
		return nil, fault.Errorf(fault.Denied, "%s is not what agent.lock pins; run `cordon skill sync`", path)
	case f.changedSinceTrust(name, content), name == manifestFile && f.cfg.ChangedTerms(f.dir, content):
		return nil, fault.Errorf(fault.Denied, "%s has changed since the project was trusted; review it, then run `cordon trust` and ~reload", path)
	}
	return content, nil
}

func readWithin(dir, name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, hostpath.Cause(err)
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, fmt.Errorf("it must be a regular file of at most %d MiB", limit>>20)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, hostpath.Cause(err)
	}
	defer file.Close()
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, err
}

func (f folder) module(skill, name string) (runtime.Module, error) {
	module := runtime.Module{Name: skill, Digest: f.pinned[name], Load: func() ([]byte, error) { return f.read(name, maxModuleBytes) }}
	if javascript.IsScript(name) {
		module.Script = name
	}
	if module.Digest != "" {
		return module, nil
	}
	content, err := module.Load()
	module.Digest = digest(content)
	return module, err
}
