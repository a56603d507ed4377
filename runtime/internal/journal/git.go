package journal

import (
	"bytes"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"cordon/runtime/internal/gitrepo"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
)

const maxIndexBytes = 256 << 20

// GitFolder returns the outermost folder called .git that is or holds p, or "".
func GitFolder(p string) string {
	if i := strings.Index("/"+p+"/", "/.git/"); i >= 0 {
		return p[:i] + ".git"
	}
	return ""
}

// repositoriesOf says what changes come to in each git folder. Any folder can be
// made to look like a repository, so only those called .git have their files left out.
func repositoriesOf(workspace string, changes []vfs.Change) (repositories []repository) {
	if !slices.ContainsFunc(changes, func(c vfs.Change) bool { return GitFolder(c.Path) != "" }) {
		return nil
	}
	for _, summary := range gitrepo.Summarize(workspace, changes) {
		if GitFolder(summary.Folder) != "" {
			repositories = append(repositories, repository{name(summary.Folder), strings.Split(strings.TrimSuffix(summary.Text, "\n"), "\n")})
		}
	}
	return repositories
}

// IsGitIndex reports whether p is a file that even `git status` may rewrite.
func IsGitIndex(p string) bool { return path.Base(p) == "index" && GitFolder(p) != "" }

// IndexDigest names what a git index tracks, or is "" for other data.
func IndexDigest(data []byte) string {
	digest, err := gitrepo.IndexDigest(data)
	if err != nil {
		return ""
	}
	return digest
}

// indexAt is IndexDigest for what was found at p.
func indexAt(p name, e nofollow.Entry) string {
	if !IsGitIndex(string(p)) {
		return ""
	}
	index, err := e.Open()
	if err != nil {
		return ""
	}
	defer index.Close()
	data, _ := io.ReadAll(io.LimitReader(index, maxIndexBytes))
	return IndexDigest(data)
}

// newIndex is IndexDigest for the file that st is to leave.
func (st *step) newIndex() string {
	if !IsGitIndex(string(st.Path)) || st.After.Size > maxIndexBytes {
		return ""
	}
	var data bytes.Buffer
	_, _ = st.copyNew(&data)
	return IndexDigest(data.Bytes())
}

var objectPath = regexp.MustCompile(`(^|/)\.git/(modules/.+/)?objects/`)

// spareObjects returns the steps of last that undoing has to reverse. It leaves
// new objects in a repository that stays, since a later branch may need them,
// and so takes them along with a repository that goes.
func (s *store) spareObjects(last *record) (steps []step, err error) {
	w := s.walker()
	defer w.Close()
	for _, u := range last.units() {
		if top := u.top(); top.Before.Kind == absent && objectPath.MatchString(string(top.Path)) {
			continue
		}
		known := map[name]bool{}
		for _, st := range u.steps {
			known[st.Path] = true
		}
		start := len(steps)
		steps = append(steps, u.steps...)
		for i := start; i < len(steps); i++ {
			dir := steps[i].Path
			if steps[i].After.Kind != folder || !objectPath.MatchString(string(dir)+"/") {
				continue
			}
			names, _ := w.Names(string(dir))
			for _, base := range names {
				if p := dir + "/" + name(base); !known[p] {
					e, err := w.Find(string(p))
					if err != nil {
						return nil, err
					}
					steps = append(steps, step{Path: p, After: stateOf(e.Info), anyContent: true})
				}
			}
		}
	}
	slices.SortFunc(steps, byPath)
	return steps, nil
}
