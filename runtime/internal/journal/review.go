package journal

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"cordon/internal/base/textdiff"
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/rights"
)

const (
	maxComparedBytes = 2 << 20   // one side of one diff
	maxDiffBytes     = 256 << 10 // one diff
	// maxReviewBytes bounds all that is compared for one question.
	maxReviewBytes = 16 << 20
)

// review describes r for a person.
func (s *store) review(ctx context.Context, r *record, repositories []repository) (call.Question, error) {
	q := call.Question{Kind: rights.Write}
	if r.TooLarge {
		q.Warning = "this change cannot be undone: the files that it replaces come to more than " + humanize.IBytes(maxUndoBytes)
	}
	w := s.walker()
	defer w.Close()
	items := r.summarize(repositories)
	r.Summary = headlines(items)
	budget := int64(maxReviewBytes)
	for _, it := range items {
		if err := ctx.Err(); err != nil {
			return q, err
		}
		if !it.folded {
			diff, err := it.steps[0].diff(w, &budget)
			if err != nil {
				return q, r.blame(it.steps[0].Path, err)
			}
			it.Diff = notes(it.steps[0]) + diff
		}
		for _, st := range it.steps {
			it.Paths = append(it.Paths, string(st.Path))
			c := call.Change{Path: string(st.Path), Action: st.action(), Folder: st.isFolder(), Diff: it.Diff}
			if it.folded {
				c.Diff = "no diff: it is summed up with its folder\n"
			}
			q.Changes = append(q.Changes, c)
		}
		q.Summary = append(q.Summary, it.Item)
	}
	slices.SortFunc(q.Changes, func(a, b call.Change) int { return TreeOrder(a.Path, b.Path) })
	return q, nil
}

// shown returns the steps of r that leave a difference.
func (r *record) shown() (steps []*step) {
	for i := range r.Steps {
		steps = append(steps, &r.Steps[i])
	}
	for i, st := range r.Modes {
		if st.Before.Perm != st.After.Perm {
			steps = append(steps, &r.Modes[i])
		}
	}
	slices.SortFunc(steps, func(a, b *step) int { return TreeOrder(string(a.Path), string(b.Path)) })
	return steps
}

// octal gives a mode as chmod takes it.
func octal(mode fs.FileMode) fs.FileMode {
	bits := mode.Perm()
	if mode&fs.ModeSetgid != 0 {
		bits |= 0o2000
	}
	if mode&fs.ModeSticky != 0 {
		bits |= 0o1000
	}
	return bits
}

// notes says what a diff of the content would not show.
func notes(st *step) (text string) {
	was, is := st.Before, st.After
	switch {
	case was.Kind == is.Kind && was.Perm != is.Perm:
		text = fmt.Sprintf("the mode changes from %04o to %04o\n", octal(was.Perm), octal(is.Perm))
	case (was.Kind != is.Kind || is.Kind == link) && was.Kind != absent && is.Kind != absent:
		text = fmt.Sprintf("%s replaces %s\n", is, was)
	case was.Kind == link && is.Kind == absent:
		text = was.String() + "\n"
	case was.Kind == absent && is.Kind == link:
		text = is.String() + "\n"
	}
	if was.Kind != file && is.Kind == file && !is.Umask && is.Perm&0o111 != 0 {
		text += "the file is executable\n"
	}
	return text
}

func (s state) String() string {
	if s.Kind == link {
		return fmt.Sprintf("a link to %q", s.Target)
	}
	return "a " + string(s.Kind)
}

func (st *step) diff(w *nofollow.Walker, budget *int64) (string, error) {
	was, is := st.Before, st.After
	if was.Kind != file && is.Kind != file {
		return "", nil
	}
	sizes := humanize.IBytes(uint64(was.Size + is.Size))
	if was.Kind == is.Kind {
		sizes = humanize.IBytes(uint64(was.Size)) + " to " + humanize.IBytes(uint64(is.Size))
	}
	if max(was.Size, is.Size) > maxComparedBytes {
		return "no diff: the file is too large to show (" + sizes + ")\n", nil
	}
	// Padding a change with other files must not hide the model's instructions.
	if was.Size+is.Size > *budget && (!rights.NeedsPerson(string(st.Path)) || *budget < -maxReviewBytes) {
		return "no diff: the change as a whole is too large to show (" + sizes + ")\n", nil
	}
	*budget -= was.Size + is.Size

	var from, to strings.Builder
	fromLabel, toLabel := "/dev/null", "/dev/null"
	if was.Kind == file {
		fromLabel = label("a", st.Path)
		if _, err := st.copyOld(w, &from); err != nil {
			return "", err
		}
	}
	if is.Kind == file {
		toLabel = label("b", st.Path)
		if _, err := st.copyNew(&to); err != nil {
			return "", err
		}
	}
	switch {
	case from.String() == to.String() && was.Kind != is.Kind:
		return "an empty file\n", nil
	case from.String() == to.String() && was.Perm == is.Perm:
		return "only the time of the file changes\n", nil
	case from.String() == to.String():
		return "", nil
	case strings.Contains(from.String(), "\x00") || strings.Contains(to.String(), "\x00"):
		return "no diff: a binary file (" + sizes + ")\n", nil
	}
	return cut(textdiff.Unified(fromLabel, toLabel, from.String(), to.String())), nil
}

// label quotes a path that could otherwise pass for lines of the diff.
func label(side string, p name) string {
	text := side + "/" + strings.TrimPrefix(string(p), "/")
	if strings.ContainsAny(text, "\r\n") || !utf8.ValidString(text) {
		return fmt.Sprintf("%q", text)
	}
	return text
}

func cut(diff string) string {
	if len(diff) <= maxDiffBytes {
		return diff
	}
	end := strings.LastIndexByte(diff[:maxDiffBytes], '\n') + 1
	return fmt.Sprintf("%sthe diff is cut here: %s more is not shown\n", diff[:end], humanize.IBytes(uint64(len(diff)-end)))
}
