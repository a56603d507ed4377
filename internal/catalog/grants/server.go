package grants

import (
	"path/filepath"

	"cordon/config"
	"cordon/internal/base/hostpath"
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
