package hcledit

import (
	"errors"
	"path/filepath"
	"strings"

	"cordon/config"
	"cordon/runtime/rights"
)

// SaveApproval saves the answer "always". It is one person's, so it goes into their
// own file, for this workspace and this skill's source. Load cfg again to see it.
func SaveApproval(cfg *config.Config, a config.Approval) error {
	a.Workspace, a.Source = cfg.Workspace, cfg.Skill(a.Skill).Identity()
	return editOwn(cfg, func() error { return addApproval(cfg.UserFile, a) })
}

// SaveAllowance saves an addition to a skill's grant, as SaveApproval does an answer.
func SaveAllowance(cfg *config.Config, skill string, more rights.Grant) error {
	return editOwn(cfg, func() error {
		return addBlock(cfg.UserFile, func(w *writer) (block lines) {
			block.block("allow "+w.quote(skill), append(w.holder(cfg.Workspace, cfg.Skill(skill).Identity()), w.grant(more, "", nil)...))
			return block
		})
	})
}

// Rules returns the lines in which a grant block would hold g, or nil if it cannot.
func Rules(g rights.Grant) []string {
	var w writer
	text := strings.TrimSpace(string(w.grant(g, "", nil).text()))
	if w.err != nil {
		return nil
	}
	return strings.Split(text, "\n")
}

func editOwn(cfg *config.Config, write func() error) error {
	if cfg.UserFile == "" {
		return errors.New("you have no folder for an agent.hcl of your own")
	}
	return cfg.Edit(cfg.UserFile, write)
}

func addApproval(file string, a config.Approval) error {
	return addBlock(file, func(w *writer) lines { return w.approval(a) })
}

// addBlock appends a block to file, which need not exist.
func addBlock(file string, write func(*writer) lines) error {
	return Rewrite(file, func(text []byte) ([]byte, error) {
		parsed, err := parse(text)
		if err != nil {
			return nil, err
		}
		var w writer
		block, err := w.parsed(write(&w))
		if err != nil {
			return nil, err
		}
		appendBlock(parsed, block)
		return finish(parsed, &w)
	})
}

// holder writes where, and for which code, a block holds.
func (w *writer) holder(workspace, source string) (body lines) {
	if workspace != "" {
		body.set("workspace", w.quote(filepath.ToSlash(workspace)))
	}
	if source != "" {
		body.set("source", w.quote(filepath.ToSlash(source)))
	}
	return body
}

func (w *writer) approval(a config.Approval) (block lines) {
	body := w.holder(a.Workspace, a.Source)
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
