package grants

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/pkgname"
	"cordon/runtime/rights"
)

// OwnScript returns the file that a server's command runs, for it to read, unless a
// deny or a policy's ceiling keeps it from that.
func (s *Set) OwnScript(server config.Skill) []string {
	script := server.Server.Script
	if script == "" {
		return nil
	}
	name := filepath.ToSlash(hostpath.Resolved(script))
	r := s.Base(server.Name, nil)
	r.Grant, r.TypedRead = rights.Grant{}, []string{name}
	if !r.Read(name).Allowed {
		return nil
	}
	return []string{script}
}

// WithoutNPM hides the host's npm and npx from a server whose packages are all Python's.
// Some fetch unpinned Node packages in the middle of a call if they find npm, and fail
// when that is denied. Where there is none, they do without.
func WithoutNPM(server config.Skill, r *rights.Rights) *rights.Rights {
	isNode := func(name string) bool { return strings.HasPrefix(name, pkgname.NPM+":") }
	if len(server.Packages) == 0 || slices.ContainsFunc(server.Packages, isNode) {
		return r
	}
	var folders []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// The link on PATH then leads nowhere. A masked file would be a program that fails.
		if folder, ok := strings.CutSuffix(hostpath.Resolved(filepath.Join(dir, "npm")), "/bin/npm-cli.js"); ok {
			folders = append(folders, folder)
		}
	}
	return r.Denying(liftableRules("npm, for a Python server", folders...))
}
