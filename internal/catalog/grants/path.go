package grants

import (
	"os"

	"cordon/internal/base/hostpath"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// DecidePath asks about the name and about where it leads, as the file system does.
func DecidePath(r *rights.Rights, kind rights.Kind, name string) rights.Decision {
	asked := hostpath.Absolute(r.Workspace, name)
	target, decide := hostpath.Resolved(asked), r.Read
	if kind == rights.Write {
		decide = r.Write
	} else if info, err := os.Stat(target); err == nil && info.IsDir() {
		decide = r.List
	}
	decision := decide(name)
	if decision.Allowed && target != asked {
		return decide(registry.Place{Workspace: r.Workspace}.Name(target))
	}
	return decision
}
