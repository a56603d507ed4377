package command

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/command/overlay"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

const (
	tooDeep      rights.Cause = "its path is too long to be checked"
	instructs    rights.Cause = "it instructs the model, so no command may change it; file.edit can, if a person agrees"
	reservedName rights.Cause = "Cordon keeps that name for applying changes"
)

// judge drops the changes that files refuses, and those that cannot be made
// without them. It takes folders before their entries, and names only the
// outermost refusal. The allowed changes have the paths that package rights takes.
func judge(files *rights.Rights, changes []overlay.Change) (allowed []vfs.Change, refusals []rights.Decision) {
	links := protectedLinks(files)
	refused, kept := map[string]bool{}, map[string]bool{}
	var passed []overlay.Change
	for _, c := range changes {
		if refused[filepath.Dir(c.Path)] {
			refused[c.Path] = true
			continue
		}
		d := links.decide(files, c)
		if d.Allowed {
			passed = append(passed, c)
			continue
		}
		if d.Cause == rights.Protected && rights.NeedsPerson(d.Rule) {
			d.Cause, d.Rule = instructs, ""
		}
		if !c.Rewritten {
			refusals = append(refusals, d)
		}
		// A folder whose mode is refused is still there for its entries.
		refused[c.Path] = !c.Folder || !c.Replaces.IsDir()
		for dir := filepath.Dir(c.Path); c.Existed && dir != "/" && !kept[dir]; dir = filepath.Dir(dir) {
			kept[dir] = true
		}
	}
	// Writing a file again as it was matters only beside a change, to a build tool that compares times.
	if !slices.ContainsFunc(passed, func(c overlay.Change) bool { return !c.Rewritten }) {
		return nil, refusals
	}
	filled := map[string]bool{}
	for _, c := range slices.Backward(passed) {
		// A folder on the way to what is granted may be made only for that.
		isIdle := c.Folder && !filled[c.Path] && !files.Write(c.Path).Allowed
		if isIdle || !c.Folder && kept[c.Path] {
			continue
		}
		filled[filepath.Dir(c.Path)] = true
		c.Path = hostpath.Name(files.Workspace, c.Path)
		allowed = append(allowed, c.Change)
	}
	slices.Reverse(allowed)
	return allowed, refusals
}

// guardedLinks holds the paths through which a link could stand in for a
// protected place, and those that a protected link leads to. Each maps to that place.
type guardedLinks struct{ above, targets map[string]string }

func protectedLinks(files *rights.Rights) guardedLinks {
	g := guardedLinks{above: map[string]string{}, targets: map[string]string{}}
	for _, place := range files.ProtectedPlaces() {
		for dir := filepath.Dir(place); dir != "/"; dir = filepath.Dir(dir) {
			g.above[dir] = place
		}
		if target := hostpath.Resolved(place); target != place {
			g.targets[target] = place
		}
	}
	return g
}

func (g guardedLinks) decide(files *rights.Rights, c overlay.Change) rights.Decision {
	name := hostpath.Name(files.Workspace, c.Path)
	refusal := rights.Decision{Skill: files.Skill, Kind: rights.Write, Target: name}
	switch {
	case c.TooDeep:
		refusal.Target, refusal.Cause = name[:min(len(name), 200)]+"…", tooDeep
		return refusal
	case strings.HasPrefix(filepath.Base(name), vfs.ReservedPrefix):
		refusal.Cause = reservedName
		return refusal
	}
	if place := g.placeAt(c); place != "" {
		if d := files.Write(place); !d.Allowed {
			d.Target = name
			return d
		}
	}
	if c.Existed {
		return files.Replace(name)
	}
	if c.InOldFolder { // which the command cannot see, if it is denied
		if d := files.Replace(filepath.Dir(name)); d.Cause == rights.DeniedDefault && files.Write(filepath.Dir(name)).Allowed {
			d.Target = name
			return d
		}
	}
	if c.Folder {
		return files.MakeFolder(name)
	}
	return files.Write(name)
}

// placeAt returns the protected place that c would change by way of a link, or "".
func (g guardedLinks) placeAt(c overlay.Change) string {
	if place := g.above[c.Path]; place != "" && (c.Link != "" || c.Replaces == fs.ModeSymlink) {
		return place
	}
	for path := c.Path; len(g.targets) > 0 && path != "/"; path = filepath.Dir(path) {
		if place := g.targets[path]; place != "" {
			return place
		}
	}
	return ""
}
