package rights

import (
	"slices"
	"strings"
)

// Published packages hold names that the default rules keep for a person's own
// files: test keys, bundles of certificates, an AGENTS.md. So where packages are
// installed, any command may create such a name. One that can download packages
// may also replace or remove it, as an upgrade does.

const pythonPackages = "site-packages"

// packagesAt returns the index of the first folder of installed packages above the last of names, or -1.
func packagesAt(names []string) int {
	return slices.IndexFunc(names[:max(len(names)-1, 0)], func(name string) bool { return name == "node_modules" || name == pythonPackages })
}

// commandProtected are the files that a command may not write, but in packages. Its
// writes may land without anyone seeing them, and these need a person.
var commandProtected = []PathRule{{Pattern: "**/" + agentsFile, Liftable: true}, {Pattern: "**/" + claudeFile, Liftable: true}}

// isPackaged reports whether the defaults give way at p, as it is a part of a package.
func (r *Rights) isPackaged(kind Kind, p place) bool {
	if r.exec == "" || !p.inside {
		return false
	}
	at := packagesAt(p.relative)
	if at < 0 || kind == Read && (p.relative[at] != pythonPackages || !strings.HasSuffix(p.relative[len(p.relative)-1], ".pem")) {
		return false
	}
	return r.Undenied(strings.Join(p.relative[:at+1], "/")).Allowed
}

// needsPerson is [NeedsPerson], but for what a command installs.
func (s Step) needsPerson(name string) bool {
	isInstalled := s.ByCommand && !isAbsolute(name) && packagesAt(splitNames(name)) >= 0
	return NeedsPerson(name) && !isInstalled
}

// Replace is [Rights.Write] for a name that exists.
func (r *Rights) Replace(name string) Decision {
	return r.decidePathIn(Write, name, glob.matches, r.installs)
}

// ReadableIfKeyless reports whether name may be read only as a Python package's
// bundle of certificates. The caller must then see that it holds nothing else.
func (r *Rights) ReadableIfKeyless(name string) bool {
	return r.isPackaged(Read, locate(r.paths().workspace, name)) && !r.decidePathIn(Read, name, glob.matches, false).Allowed
}
