package lockfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/pkgname"
	"cordon/internal/skill/bundle"
)

// Packages pins all that is installed for one owner, dependencies included. It
// names no index, so that each machine can use its own.
type Packages struct {
	// Requested is sorted, and in the form of package pkgname.
	Requested []string        `json:"requested"`
	PyPI      []PythonPackage `json:"pypi,omitempty"`
	// NPM is keyed by place, such as "node_modules/docx".
	NPM map[string]NodePackage `json:"npm,omitempty"`
}

// PythonPackage is one version, with the hash of each file that may stand for it.
type PythonPackage struct {
	Requirement string   `json:"requirement"`
	Hashes      []string `json:"hashes"`
}

// NodePackage is what `npm ci` needs of an entry of package-lock.json.
type NodePackage struct {
	Name                 string                     `json:"name,omitempty"`
	Version              string                     `json:"version,omitempty"`
	Integrity            string                     `json:"integrity,omitempty"`
	Optional             bool                       `json:"optional,omitempty"`
	InBundle             bool                       `json:"inBundle,omitempty"`
	Dependencies         map[string]string          `json:"dependencies,omitempty"`
	OptionalDependencies map[string]string          `json:"optionalDependencies,omitempty"`
	PeerDependencies     map[string]string          `json:"peerDependencies,omitempty"`
	PeerDependenciesMeta map[string]map[string]bool `json:"peerDependenciesMeta,omitempty"`
	BundleDependencies   []string                   `json:"bundleDependencies,omitempty"`
	Bin                  map[string]string          `json:"bin,omitempty"`
	OS                   []string                   `json:"os,omitempty"`
	CPU                  []string                   `json:"cpu,omitempty"`
	Libc                 []string                   `json:"libc,omitempty"`
}

// SkillOwner is the key of a skill's packages in a lock.
func SkillOwner(name string) string { return "skill " + name }

// PackagesConfig returns the agent.hcl whose lock pins a skill's packages, or "" if no
// file speaks of the skill. A discovered skill has no source, and perhaps only a grant.
func PackagesConfig(skill config.Skill) string {
	granted := skill.Grant.Origin[:max(0, strings.LastIndexByte(skill.Grant.Origin, ':'))]
	if !filepath.IsAbs(granted) { // the default configuration has no lock
		granted = ""
	}
	return cmp.Or(skill.PackagesFile, skill.SourceFile, granted)
}

// Check refuses a package that is not pinned by hash, or is more than a name.
func (p Packages) Check() error {
	for _, python := range p.PyPI {
		_, err := pkgname.Parse(pkgname.PyPI + ":" + python.Requirement)
		if err != nil || len(python.Hashes) == 0 || slices.ContainsFunc(python.Hashes, func(hash string) bool { return !isDigest(hash) }) {
			return fmt.Errorf("%q is not a package of the index with SHA-256 hashes", python.Requirement)
		}
	}
	for place, node := range p.NPM {
		if !fs.ValidPath(place) || !strings.HasPrefix(place, "node_modules/") || !strings.HasPrefix(node.Integrity, "sha") && !node.InBundle {
			return fmt.Errorf("%q is not a package of the registry with a hash", place)
		}
	}
	return nil
}

func (p Packages) folder() string {
	data, _ := json.Marshal(p) // strings cannot fail
	return hexOf(bundle.DigestOf(data))
}

// Same reports whether two pins install the same.
func (p Packages) Same(other Packages) bool { return p.folder() == other.folder() }

// The parts of an environment's folder.
const (
	PythonFolder = "python"
	NodeFolder   = "node_modules"
	// NodeHook lets `import` find the packages, as NODE_PATH does for `require`.
	NodeHook = "packages.mjs"
)

// HasEnvironments is false where there is never a sandbox to install packages in.
// Scripts there use those that the person has installed.
const HasEnvironments = runtime.GOOS == "linux"

// Environment is what a command needs to use an owner's packages. The zero value has none.
type Environment struct {
	// Dir is to be read whole, and never written.
	Dir string
	// Variables holds NAME=value. Its PATH goes before the host's.
	Variables []string
}

// With returns the variables for the scripts of the skill in dir. Published scripts import
// their skill's own modules as if they ran in its folder, which they may not write.
func (e Environment) With(dir string) []string {
	const name = "PYTHONPATH="
	variables := append(slices.Clone(e.Variables), "PYTHONDONTWRITEBYTECODE=1")
	i := slices.IndexFunc(variables, func(variable string) bool { return strings.HasPrefix(variable, name) })
	if i < 0 {
		return append(variables, name+dir)
	}
	variables[i] += string(filepath.ListSeparator) + dir
	return variables
}

// PackagesDir is where the packages of p are, once they are installed.
func (s *Store) PackagesDir(p Packages) string { return filepath.Join(s.dir, p.folder()) }

// Environment finds the packages that the lock beside configFile pins for owner,
// which must include those that its block names. It installs nothing.
func (s *Store) Environment(configFile, owner string, named []string) (Environment, error) {
	if !HasEnvironments {
		return Environment{}, nil
	}
	l, err := s.readLock(Beside(configFile))
	if err != nil {
		return Environment{}, err
	}
	p, pinned := l.Packages[owner]
	for _, name := range named {
		if !slices.Contains(p.Requested, name) {
			return Environment{}, fmt.Errorf("%s is not installed for %s yet; run `cordon skill sync`", name, owner)
		}
	}
	if !pinned {
		return Environment{}, nil
	}
	e := Environment{Dir: s.PackagesDir(p)}
	if _, err := os.Stat(e.Dir); errors.Is(err, fs.ErrNotExist) {
		return Environment{}, fmt.Errorf("the packages of %s are not on this machine yet; run `cordon skill sync`", owner)
	}
	var programs []string
	if python := filepath.Join(e.Dir, PythonFolder); len(p.PyPI) > 0 {
		e.Variables = append(e.Variables, "PYTHONPATH="+python)
		programs = append(programs, filepath.Join(python, "bin"))
	}
	if node := filepath.Join(e.Dir, NodeFolder); len(p.NPM) > 0 {
		hook := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(e.Dir, NodeHook))}
		e.Variables = append(e.Variables, "NODE_PATH="+node, "NODE_OPTIONS=--import="+hook.String())
		programs = append(programs, filepath.Join(node, ".bin"))
	}
	e.Variables = append(e.Variables, "PATH="+strings.Join(programs, string(filepath.ListSeparator)))
	return e, nil
}
