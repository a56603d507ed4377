package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"cordon/internal/skill/registry"
)

// sought says what a listing or a search was after, and is empty for any other call.
// The files that they read, ignore files first, tell a person nothing.
func sought(skill *registry.Skill, arguments registry.Arguments) string {
	if skill.Source != registry.BuiltIn || skill.Name != "file.list" && skill.Name != "file.search" {
		return ""
	}
	var given struct {
		Pattern, Path string
		Glob          []string
	}
	_ = json.Unmarshal([]byte(arguments.Words[0]), &given) // BindJSON wrote it
	text := "in " + cmp.Or(given.Path, ".")
	if len(given.Glob) > 0 {
		text += " (" + strings.Join(given.Glob, ", ") + ")"
	}
	if given.Pattern != "" {
		text = fmt.Sprintf("for %#q %s", given.Pattern, text)
	}
	return text
}
