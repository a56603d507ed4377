package skilldoc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cordon/internal/base/frontmatter"
	"cordon/internal/base/hostpath"
)

// The limits of one root.
const (
	maxDepth   = 8
	maxFolders = 50_000
)

// List finds the skills under roots, which need not exist, and returns them in
// order of name, with what could not be used. Of two with one name, the first
// root wins, then the first path in lexical order. Links to folders are followed.
// A skill's own subfolders, hidden folders and node_modules are not searched.
//
// For a quick start it reads little more than each header and leaves Body
// empty. [Doc.Instructions] reads that, and reports a fault in it.
func List(roots []string) ([]Doc, []frontmatter.FileError) { return search(roots, loadHeader) }

// A loader reads the file called name in a skill's folder.
type loader func(dir, name string) (Doc, error)

func search(roots []string, read loader) ([]Doc, []frontmatter.FileError) {
	var found []*Doc
	var warnings []frontmatter.FileError
	searched := map[string]bool{}
	for _, root := range roots {
		docs, rootWarnings := searchRoot(filepath.Clean(root), read, searched)
		found = append(found, docs...)
		warnings = append(warnings, rootWarnings...)
	}
	slices.SortStableFunc(found, func(a, b *Doc) int { return strings.Compare(a.Name, b.Name) })
	docs := make([]Doc, 0, len(found))
	for _, doc := range found {
		if len(docs) == 0 || docs[len(docs)-1].Name != doc.Name {
			docs = append(docs, *doc)
		} else if winner := &docs[len(docs)-1]; !hostpath.Same(winner.Dir, doc.Dir) { // one skill may be linked into several roots
			winner.Hides = append(winner.Hides, doc.Dir)
		}
	}
	return docs, warnings
}

// folder is a place to look, and then what was there.
type folder struct {
	path     string
	doc      *Doc
	err      error
	resolved string // path without links; set if the folder was listed
	children []string
}

// searchRoot goes level by level, so that each level can be read in parallel
// and the result still does not depend on timing.
func searchRoot(root string, read loader, searched map[string]bool) (docs []*Doc, warnings []frontmatter.FileError) {
	level, count := []folder{{path: root}}, 0
	for depth := 0; len(level) > 0; depth++ {
		inParallel(len(level), func(i int) { level[i].visit(read, depth == 0) })
		var next []folder
		for _, f := range level {
			if f.doc != nil {
				docs = append(docs, f.doc)
			}
			if f.err != nil {
				warnings = append(warnings, frontmatter.InFile(f.path, f.err))
			}
			if len(f.children) == 0 || searched[f.resolved] {
				continue
			}
			searched[f.resolved] = true
			switch {
			case depth == maxDepth:
				warnings = append(warnings, frontmatter.FileError{Path: f.path, Message: fmt.Sprintf("skills over %d folders deep are not found; move them up", maxDepth)})
			case count+len(f.children) > maxFolders:
				warnings = append(warnings, frontmatter.FileError{Path: f.path, Message: fmt.Sprintf("skipped, as the search would pass %d folders; move out what is not a skill", maxFolders)})
			default:
				count += len(f.children)
				next = slices.Grow(next, len(f.children))
				for _, child := range f.children {
					next = append(next, folder{path: filepath.Join(f.path, child)})
				}
			}
		}
		level = next
	}
	slices.SortFunc(docs, func(a, b *Doc) int { return strings.Compare(filepath.ToSlash(a.Dir), filepath.ToSlash(b.Dir)) })
	return docs, warnings
}

// visit tries SKILL.md before it lists the folder: most folders are skills,
// and listing costs more than the attempt. A root is always listed, so that a
// stray SKILL.md in it does not hide the rest.
func (f *folder) visit(read loader, isRoot bool) {
	isSkill := f.load(read, docFile)
	if isSkill && !isRoot {
		return
	}
	entries, err := os.ReadDir(f.path)
	if err == nil {
		f.resolved, err = filepath.EvalSymlinks(f.path)
	}
	if err != nil {
		if !isAbsent(err) {
			f.err = err
		}
		return
	}
	if name := docAmong(entries); !isSkill && name != "" {
		if !f.load(read, name) {
			f.err = frontmatter.FileError{Path: filepath.Join(f.path, name), Message: "links to a file that does not exist; repair or remove the link"}
		}
		if !isRoot {
			return
		}
	}
	for _, entry := range entries {
		name := entry.Name()
		if name == manifestFile && f.doc == nil && f.err == nil {
			f.err = errors.New("has a skill.hcl but no SKILL.md; add one with a name and a description")
		}
		if !entry.Type().IsRegular() && !strings.HasPrefix(name, ".") && name != "node_modules" {
			f.children = append(f.children, name)
		}
	}
}

// load reports whether the file exists, usable or not.
func (f *folder) load(read loader, name string) bool {
	doc, err := read(f.path, name)
	switch {
	case err == nil:
		f.doc = &doc
	case errors.Is(err, fs.ErrNotExist):
		return false
	default:
		f.err = err
	}
	return true
}

func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			do(i - 1)
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
