package command

import (
	"cordon/runtime/internal/gitrepo"
)

// findRepository completes the question about a confined command with what git gives it.
func (l *launch) findRepository() {
	options := gitrepo.Options{Command: l.Command, Env: l.Options.Env}
	if l.Draft != nil {
		options.Draft = func() (string, []string) {
			layer := l.Draft()
			return layer.Dir, layer.Removed
		}
	}
	l.git = gitrepo.Open(options)
	l.question.InHistory = l.git.Withheld()
	if l.question.Staged && l.Git {
		l.writes, l.question.Writes, l.question.Reads = true, true, l.git.Files
	}
}
