// Package toolname gives skills the names that models and MCP clients know them by.
package toolname

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const maxNameLength = 64

// Find is the tool with which a model looks for more tools.
const Find = "find_tools"

// Script is the tool with which an MCP client runs a bounded skill's script.
const Script = "skill_script"

// Task and Todo are Cordon's own tools, unless a skill has the name. An agent's list of skills may name them.
const (
	Task = "task"
	Todo = "todo"
)

// Of returns the name under which models and MCP clients know a skill. It matches
// [a-zA-Z0-9_-]{1,64}: file.read is file_read. A name that is too long, or is not ASCII, ends in
// a hash of the original, so that it stays apart from its neighbours.
func Of(skill string) string {
	ascii := true
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		ascii = ascii && r < 0x80
		return '_'
	}, skill)
	if ascii && name != "" && len(name) <= maxNameLength {
		return name
	}
	sum := sha256.Sum256([]byte(skill))
	suffix := "_" + hex.EncodeToString(sum[:4])
	return name[:min(len(name), maxNameLength-len(suffix))] + suffix
}

// Check reports each skill whose tool name another skill, or the loop itself, already has.
func Check(skills []string) error {
	var problems []error
	owners := make(map[string]string, len(skills))
	for _, skill := range skills {
		name := Of(skill)
		if name == Find {
			problems = append(problems, fmt.Errorf("skill %q would be the tool %q, which is Cordon's own; rename it", skill, name))
		} else if owner, taken := owners[name]; taken {
			problems = append(problems, fmt.Errorf("skills %q and %q would both be the tool %q; rename or disable one", owner, skill, name))
		}
		owners[name] = skill
	}
	return errors.Join(problems...)
}
