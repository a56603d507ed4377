package command

import (
	"path/filepath"
	"slices"
	"strings"

	"cordon/runtime/internal/command/overlay"
	"cordon/runtime/internal/command/sandbox"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// withGit adds to spec what git needs. Only a staged command may write a repository's data.
func (l *launch) withGit(spec sandbox.Spec) sandbox.Spec {
	spec.Git = l.git
	spec.Env = slices.Concat(l.git.Env(), spec.Env)
	spec.ExtraReads = slices.Concat(spec.ExtraReads, l.git.Outside)
	if l.question.Staged {
		spec.Files = l.git.Files
	}
	return spec
}

// judgeWithGit is judge, after git's safety has had its say. It returns the rights that it judged by.
func (l *launch) judgeWithGit(found []overlay.Change) (*rights.Rights, []vfs.Change, []rights.Decision) {
	byPath := make(map[string]overlay.Change, len(found))
	var changes []vfs.Change
	var kept []overlay.Change
	for _, c := range found {
		if c.TooDeep {
			kept = append(kept, c)
			continue
		}
		byPath[c.Path] = c
		changes = append(changes, c.Change)
	}
	verdict := l.git.Judge(changes)
	// Git writes every file again that was applied since it last looked, which is no news.
	checksOut := slices.ContainsFunc(changes, func(c vfs.Change) bool {
		return strings.HasSuffix(c.Path, "/index") && strings.Contains(c.Path, ".git/")
	})
	for _, c := range verdict.Kept {
		whole := byPath[c.Path]
		whole.Change = c
		if !checksOut || !whole.Rewritten {
			kept = append(kept, whole)
		}
	}
	allowed, refusals := judge(verdict.Files, kept)
	return verdict.Files, allowed, append(verdict.Refusals, refusals...)
}

// noteUnseen tells whoever runs git of the changes that it could not report.
func (p *process) noteUnseen() {
	unseen := p.git.Unseen()
	if len(unseen) > 0 && filepath.Base(p.argv[0]) == "git" {
		p.note("git takes these files for unchanged, since commands may not read them, but they have changes: " + rights.CommandLine(unseen[:min(len(unseen), 10)]))
	}
}
