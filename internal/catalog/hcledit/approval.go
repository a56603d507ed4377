package hcledit

import (
	"cmp"
	"path/filepath"
	"strings"

	"cordon/config"
)

// SaveApproval saves the answer "always" and returns the file that holds it:
// the project's agent.hcl, which stays trusted, or with no project the user's,
// where it holds for this workspace only. Load cfg again to see it.
func SaveApproval(cfg *config.Config, a config.Approval) (file string, err error) {
	file = cmp.Or(cfg.ProjectFile, cfg.UserFile)
	if cfg.ProjectFile == "" {
		a.Workspace = cfg.Workspace
	}
	return file, cfg.Edit(file, func() error { return addApproval(file, a) })
}

// addApproval appends an approval block to file, which need not exist. By
// itself it ends a project's trust: see [SaveApproval].
func addApproval(file string, a config.Approval) error {
	return Rewrite(file, func(text []byte) ([]byte, error) {
		parsed, err := parse(text)
		if err != nil {
			return nil, err
		}
		var w writer
		block, err := w.parsed(w.approval(a))
		if err != nil {
			return nil, err
		}
		appendBlock(parsed, block)
		return finish(parsed, &w)
	})
}

func (w *writer) approval(a config.Approval) (block lines) {
	var body lines
	if a.Workspace != "" {
		body.set("workspace", w.quote(filepath.ToSlash(a.Workspace)))
	}
	var paths, commands []string
	for _, name := range a.Write {
		paths = append(paths, plainStart(name))
	}
	w.setList(&body, "write", paths)
	w.setList(&body, "http", a.HTTP)
	for _, argv := range a.Exec {
		commands = append(commands, w.list(argv))
	}
	if commands != nil {
		body.set("exec", "["+strings.Join(commands, ", ")+"]")
	}
	block.block("approval "+w.quote(a.Skill), body)
	return block
}

// plainStart keeps a name in the workspace from being read as the home folder or a negation.
func plainStart(name string) string {
	if strings.HasPrefix(name, "~") || strings.HasPrefix(name, "!") {
		return "./" + name
	}
	return name
}
