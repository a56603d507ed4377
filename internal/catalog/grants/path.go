package grants

import (
	"os"
	"path/filepath"

	"cordon/internal/base/hostpath"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// DecidePath asks about the name and about where it leads, as the file system does.
func DecidePath(r *rights.Rights, kind rights.Kind, name string) rights.Decision {
	asked := hostpath.Absolute(r.Workspace, name)
	target, decide := destination(asked), r.Read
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

// destination is [hostpath.Resolved], but also follows a link to what does not exist yet,
// as a write does.
func destination(name string) string {
	const mostLinks = 40
	for range mostLinks {
		name = hostpath.Resolved(name)
		link, rest := name, ""
		target, err := os.Readlink(link)
		for err != nil && filepath.Dir(link) != link {
			link, rest = filepath.Dir(link), filepath.Join(filepath.Base(link), rest)
			target, err = os.Readlink(link)
		}
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(link), target)
		}
		name = filepath.Join(target, rest)
	}
	return name
}
