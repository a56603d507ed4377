package hostpath

import (
	"os"
	"path/filepath"
	"slices"
)

// Resolved returns where name leads: it follows every link, also one to
// something that does not exist yet, as a write would.
func Resolved(name string) string { return new(resolver).resolve(name) }

// Spellings returns name and, if that differs, where it leads.
func Spellings(name string) []string { return slices.Compact([]string{name, Resolved(name)}) }

// Links returns the links that name leads through, each under its real folder.
func Links(name string) []string {
	r := resolver{listsAll: true}
	r.resolve(name)
	return r.links
}

const maxLinks = 255

type resolver struct {
	listsAll bool
	links    []string
}

func (r *resolver) resolve(name string) string {
	if !r.listsAll {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			return target
		}
	}
	// Nothing is cleaned before it is resolved: "link/.." is not ".".
	dir, base := filepath.Split(name)
	if len(dir) > len(filepath.VolumeName(dir))+1 {
		dir = r.resolve(dir[:len(dir)-1])
	}
	name = filepath.Join(dir, base)
	target, err := os.Readlink(name)
	if err != nil || len(r.links) >= maxLinks {
		return name
	}
	r.links = append(r.links, name)
	if !filepath.IsAbs(target) {
		target = filepath.Dir(name) + string(filepath.Separator) + target
	}
	return r.resolve(target)
}
