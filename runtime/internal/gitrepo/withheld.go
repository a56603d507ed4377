package gitrepo

import (
	"path/filepath"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// Withheld returns the denial of each tracked file that a person's deny or
// ceiling keeps from the command, but that git's history would give it. It
// covers the workspace's repository and its submodules. An index that cannot be
// read could name any file, and is given itself.
func (v *View) Withheld() []rights.Decision {
	if v.own.top == "" {
		return nil
	}
	return v.withheldIn(v.own)
}

func (v *View) withheldIn(r repository) (denials []rights.Decision) {
	if !v.Files.MayWithhold(r.top) || !v.Files.List(r.common+"/objects").Allowed {
		return nil
	}
	x, err := v.start.index(r.gitDir, v.start.hash(r.common))
	if err != nil {
		return []rights.Decision{v.refusal(r.gitDir+"/index", rights.Cause("what the repository tracks is not known, as "+err.Error()))}
	}
	for i, e := range x.entries {
		name := resolve(r.top, e.path)
		if i > 0 && e.path == x.entries[i-1].path || name == r.top || !isWithin(r.top, name) {
			continue
		}
		if d, withheld := v.Files.Withheld(hostpath.Name(v.workspace, filepath.FromSlash(name))); withheld {
			denials = append(denials, d)
		} else if e.mode == modeSubmodule {
			if inner, found := v.start.repositoryAt(name); found {
				denials = append(denials, v.withheldIn(inner)...)
			}
		}
	}
	return denials
}
