package rights

import (
	"slices"
	"strings"
)

// Published packages hold names that the default rules keep for a person's own
// files: test keys, bundles of certificates, an AGENTS.md. So a command may write
// those where packages are installed, and read the certificates.

// inPackages reports whether names lie in a folder of installed packages.
func inPackages(names []string) bool {
	return slices.ContainsFunc(names[:max(len(names)-1, 0)], func(name string) bool { return name == "node_modules" || name == "site-packages" })
}

// commandProtected are the files that a command may not write, but in packages. Its
// writes may land without anyone seeing them, and these need a person.
var commandProtected = []PathRule{{Pattern: "**/" + agentsFile, Liftable: true}, {Pattern: "**/" + claudeFile, Liftable: true}}

// isPackaged reports whether p is a part of a package that these rights may install.
func (r *Rights) isPackaged(kind Kind, p place) bool {
	return r.exec != "" && p.inside && inPackages(p.relative) && (kind == Write || strings.HasSuffix(p.relative[len(p.relative)-1], ".pem"))
}

// ReadableIfKeyless reports whether name may be read only as a package's bundle
// of certificates. The caller must then see that it holds no key.
func (r *Rights) ReadableIfKeyless(name string) bool {
	rules := r.paths()
	p := locate(rules.workspace, name)
	return r.isPackaged(Read, p) && rules.read.literal.find(p, glob.matches) == nil && !r.Undenied(name).Allowed
}
