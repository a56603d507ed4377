package hcledit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/printable"
	"cordon/runtime/rights"
)

// Server is an mcp block, with the secret blocks that it needs.
type Server struct {
	Name, URL                string
	Command, Packages, Tools []string
	Variables                map[string]string
	Headers                  map[string][]rights.HeaderPart
	Grant                    rights.Grant
	Git                      bool
	// Secrets holds the variable of each, by name.
	Secrets map[string]string
}

// Text writes the blocks.
func (s Server) Text() (string, error) {
	var w writer
	var all, body lines
	for _, name := range slices.Sorted(maps.Keys(s.Secrets)) {
		all.block("secret "+w.quote(name), lines{"env = " + w.quote(s.Secrets[name])})
		all = append(all, "")
	}
	if s.URL != "" {
		body.set("url", w.quote(s.URL))
	} else {
		body.set("command", withFolders(w.list(s.Command)))
	}
	if len(s.Headers) > 0 {
		body.set("headers", w.headers(s.Headers))
	}
	w.setList(&body, "packages", s.Packages)
	var variables lines
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		variables.set(w.quote(name), withFolders(w.quote(s.Variables[name])))
	}
	if variables != nil {
		body.block("variables =", variables)
	}
	w.setList(&body, "tools", s.Tools)
	grant := w.grant(s.Grant, "", nil)
	if s.Git {
		grant = append(lines{"git = true"}, grant...)
	}
	if grant != nil {
		body = append(body, "")
		body.block("grant", grant)
	}
	all.block("mcp "+w.quote(s.Name), body)
	return string(all.text()), w.err
}

// withFolders undoes the quoting of the two things that an mcp block can insert.
func withFolders(quoted string) string {
	return strings.NewReplacer(`$\u007bdata}`, "${data}", `$\u007bworkspace}`, "${workspace}").Replace(quoted)
}

// BlockType is the keyword of the block that holds settings.
func BlockType(settings config.Skill) string {
	if settings.Server != nil {
		return "mcp"
	}
	return "skill"
}

func serverRemedy(mend mending, server config.Skill, d rights.Decision) string {
	var w writer
	g, ok := mend(rights.Grant{}, d)
	rules := w.grant(g, "", nil)
	if d.Cause == rights.NotGranted && d.Kind == rights.Git {
		rules, ok = lines{"git = true"}, true
	} else if d.Cause == rights.NotGranted && d.Kind == rights.Listen {
		rules, ok = lines{"listen = [" + d.Target + "]"}, true
	}
	var body lines
	body.block("grant", rules)
	text := lines{"# Add this to the mcp block at " + printable.Line(server.Origin) + ", and keep what is there."}
	text.block("mcp "+w.quote(server.Name), body)
	if !ok || w.err != nil || server.Server.URL != "" && d.Kind != rights.HTTP {
		return ""
	}
	return strings.TrimSpace(string(text.text()))
}

// Append adds blocks to the end of a file's text.
func Append(text []byte, blocks string) []byte {
	if kept := strings.TrimRight(string(text), "\n"); kept != "" {
		blocks = kept + "\n\n" + blocks
	}
	return []byte(blocks)
}

// RemoveServer is RemoveSkill for an mcp block.
func RemoveServer(text []byte, name string) ([]byte, error) {
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	if file.Body().FirstMatchingBlock("mcp", []string{name}) == nil {
		return nil, fmt.Errorf("the file has no mcp %q block", name)
	}
	removeBlocks(file, name, "mcp", "approval", "allow")
	return withoutSpareLines(file), nil
}
