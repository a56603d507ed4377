package scan

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// A glob is one reading of a glob in a request.
type glob struct {
	pattern string
	// absolute says that it was written from the host's root, and now is from the guest's.
	absolute bool
}

var asNames = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// addGlob takes brackets and braces both as a pattern and as parts of names, as in app/[lang]/[id].tsx.
func (s *selection) addGlob(text, workspace string) error {
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	absolute := path.IsAbs(text) || filepath.IsAbs(text)
	if absolute {
		text = filepath.ToSlash(text)
		inner, isInside := strings.CutPrefix(text, strings.TrimSuffix(filepath.ToSlash(workspace), "/")+"/")
		switch {
		case isInside && workspace != "":
			text = inner
		case strings.HasPrefix(s.Path, hostpath.Guest("/")):
			text = hostpath.Guest(text)[1:]
		default:
			return errors.New("it lies outside the workspace; write it from the workspace's root, or give it as the path")
		}
	}
	// This also bounds the braces, which a match tries one by one.
	if err := rights.CheckPath(text); err != nil {
		return err
	}
	folder, name := path.Split(text)
	for _, pattern := range slices.Compact([]string{text, asNames.Replace(folder) + name, asNames.Replace(text)}) {
		if doublestar.ValidatePattern(pattern) {
			s.globs = append(s.globs, glob{pattern, absolute})
		}
	}
	return nil
}

// selects reports whether the globs take a path, given whole and relative to s.Path.
func (s *selection) selects(whole, relative string) bool {
	whole = strings.TrimPrefix(whole, "/")
	for _, g := range s.globs {
		matches := func(name string) bool { return doublestar.MatchUnvalidated(strings.TrimPrefix(g.pattern, "./"), name) }
		var taken bool
		switch {
		case g.absolute:
			taken = matches(whole)
		case !strings.Contains(g.pattern, "/"):
			taken = matches(path.Base(relative))
		default:
			taken = matches(relative) || whole != relative && !strings.HasPrefix(g.pattern, "*") && matches(whole)
		}
		if taken {
			return true
		}
	}
	return len(s.globs) == 0
}
