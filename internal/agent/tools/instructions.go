package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/audit"
	"cordon/internal/base/fault"
	"cordon/internal/catalog"
	"cordon/internal/gate"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/skilldoc"
)

const (
	instructionSchema = `{"type":"object","properties":{` +
		`"name":{"type":"string","description":"The skill's name, words to find one by, or * to list them all"},` +
		`"file":{"type":"string","description":"A file of the skill to read, instead of its instructions"}},"required":["name"]}`
)

// Instructions is what a model is given of an instruction skill.
func Instructions(skill *registry.Skill) (string, error) {
	body, err := skill.Instructions()
	if err != nil {
		return "", fault.With(fault.Invalid, err)
	}
	return fmt.Sprintf("%s\n\n(These are the instructions of the skill %q. Its files are in %s; the %s tool reads them.)",
		strings.TrimSpace(body), skill.Name, filepath.ToSlash(skill.Dir), catalog.InstructionTool), nil
}

func (s Set) instructionTool(skills []*registry.Skill) agent.Tool {
	return agent.Tool{
		Name: catalog.InstructionTool, Description: "Load a skill's instructions before doing what it describes." + s.overview(skills),
		Schema: json.RawMessage(instructionSchema), ReadOnly: true, Trusted: true, Pinned: true, Run: s.pull,
	}
}

func (s Set) instructionSkills() []*registry.Skill {
	return slices.DeleteFunc(slices.Clone(s.Catalog.Skills.All), func(skill *registry.Skill) bool { return skill.IsCode || !s.allows(skill) })
}

func (s Set) instructionsAmong(names []string) []*registry.Skill {
	var skills []*registry.Skill
	for _, name := range names {
		if skill := s.Catalog.Skills.Get(name); skill != nil && !skill.IsCode && s.allows(skill) {
			skills = append(skills, skill)
		}
	}
	return skills
}

func (s Set) pull(_ context.Context, object json.RawMessage) (text string, err error) {
	var args struct{ Name, File string }
	if json.Unmarshal(object, &args) != nil || args.Name == "" {
		return "", errors.New(`"name" must be a string that names a skill`)
	}
	report := gate.Report{}
	_, done := s.begin(catalog.InstructionTool)
	defer func() {
		report.Err = err
		done(Outcome{Report: report})
	}()
	if args.Name == "*" {
		report.Touched = "listed the skills"
		return strings.TrimSpace(describe(s.instructionSkills())), nil
	}
	found := s.instructionsAmong([]string{skilldoc.NormalName(args.Name), args.Name})
	if len(found) == 0 {
		return "", s.noSuchSkill(args.Name)
	}
	skill := found[0]
	record := audit.Record{Kind: audit.Call, Skill: skill.Name, Asker: s.Caller.Asker}
	if args.File == "" {
		text, err = Instructions(skill)
		report.Touched, record.Read = "loaded "+skill.Name, []string{skill.Path}
	} else {
		text, err = s.readBundled(skill, args.File, &record)
		report.Touched = "read " + args.File + " of " + skill.Name
	}
	record.Outcome = err
	s.Gate.Log(s.Caller.Scope, record)
	return text, err
}

func (s Set) readBundled(skill *registry.Skill, file string, record *audit.Record) (string, error) {
	text, err := skilldoc.ReadBundled(skill.Doc, file, func(name string) bool { return s.Catalog.Grants.Undenied(skill, name) })
	if errors.Is(err, skilldoc.ErrDenied) {
		record.Denials = []audit.Denial{{Kind: "read", Target: file}}
		return "", fault.With(fault.Denied, err)
	} else if err == nil {
		record.Read = []string{filepath.Join(skill.Dir, file)}
	}
	return text, err
}

func (s Set) noSuchSkill(words string) error {
	near := s.instructionsAmong(s.Find(words))
	if len(near) == 0 {
		return fmt.Errorf("no skill with instructions is called or matches %q", words)
	}
	return fmt.Errorf("no skill is called %q; call again with one of these:%s", words, describe(near))
}
