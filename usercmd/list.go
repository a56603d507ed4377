package usercmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
)

// The limits of one source.
const (
	maxDepth   = 8
	maxEntries = 50_000
)

var errNotRegular = errors.New("not a regular file; replace it with a markdown file")

// lister adds the files of one source to a set.
type lister struct {
	source   *Source
	set      *Set
	entries  int
	warnings []error
}

func (l *lister) warn(name string, err error) {
	l.warnings = append(l.warnings, file{source: l.source, name: name}.warning(err))
}

func (l *lister) listRoot() {
	switch info, err := fs.Stat(l.source.FS, "."); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		l.warn(".", err)
	case !info.IsDir():
		l.warn(".", errors.New("not a folder; commands are the .md files inside a folder"))
	default:
		l.list(".", []fs.FileInfo{info})
	}
}

// list reads the folder dir, the last of trail.
func (l *lister) list(dir string, trail []fs.FileInfo) {
	entries, err := fs.ReadDir(l.source.FS, dir)
	if err != nil {
		l.warn(dir, err)
	}
	for _, entry := range entries {
		l.entries++
		if l.entries > maxEntries {
			if l.entries == maxEntries+1 {
				l.warn(".", fmt.Errorf("holds over %d files and folders; the rest were skipped, so move out what is not a command", maxEntries))
			}
			return
		}
		if base := entry.Name(); !strings.HasPrefix(base, ".") && base != "node_modules" {
			l.visit(path.Join(dir, base), entry.Type(), trail)
		}
	}
}

func (l *lister) visit(name string, kind fs.FileMode, trail []fs.FileInfo) {
	command, isCommand := commandName(name)
	if !kind.IsRegular() {
		info, err := fs.Stat(l.source.FS, name)
		if err != nil {
			l.warn(name, err)
			return
		}
		if info.IsDir() {
			l.descend(name, info, trail)
			return
		}
		kind = info.Mode()
	}
	switch {
	case !isCommand:
	case !kind.IsRegular():
		l.warn(name, errNotRegular)
	default:
		l.set.files[command] = append(l.set.files[command], file{source: l.source, name: name})
	}
}

func (l *lister) descend(dir string, info fs.FileInfo, trail []fs.FileInfo) {
	switch {
	case slices.ContainsFunc(trail, func(above fs.FileInfo) bool { return os.SameFile(above, info) }):
		// A link back to a folder that is being listed adds nothing.
	case len(trail) > maxDepth:
		l.warn(dir, fmt.Errorf("over %d folders deep, so it was skipped; move its commands up", maxDepth))
	default:
		l.list(dir, append(trail, info))
	}
}

// commandName turns "Git/Commit All.md" into "git:commit-all".
func commandName(file string) (string, bool) {
	name, ok := strings.CutSuffix(strings.ToLower(file), ".md")
	if !ok || path.Base(name) == "readme" {
		return "", false
	}
	return strings.Map(func(c rune) rune {
		switch {
		case c == '/':
			return ':'
		case unicode.IsSpace(c):
			return '-'
		}
		return c
	}, name), true
}
