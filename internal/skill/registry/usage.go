package registry

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"cordon/config"
	"cordon/internal/base/printable"
)

// Usage is how the skill is called under name, on one line, without the optional flags.
func (s *Skill) Usage(name string) string {
	switch {
	case !s.IsCode:
		return name + " " + cmp.Or(s.ArgumentHint, "[REQUEST]")
	case len(s.Params()) == 0 && s.Served == nil:
		return name + " " + cmp.Or(s.ArgumentHint, "[ARG…]")
	}
	afterOptional := false // a word that follows one left out would take its place
	for _, p := range s.Params() {
		switch {
		case p.Positional && p.Required && !afterOptional:
			name += " " + placeholder(p)
		case p.Positional && !p.Required:
			afterOptional = true
			name += " [" + placeholder(p) + "]"
		case p.Required:
			name += " --" + Flag(p.Name) + " " + placeholder(p)
		}
	}
	return name
}

func placeholder(p config.Param) string {
	if p.Type == "list" && p.Positional {
		return strings.ToUpper(p.Name) + "…"
	}
	return strings.ToUpper(p.Name)
}

// Help is the text of --help, safe for a terminal.
func (s *Skill) Help(name string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n\nUsage: ~%s\n", s.Name, printable.Line(s.Description), printable.Line(s.Usage(name)))
	if len(s.Params()) > 0 {
		out.WriteString("\n")
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, p := range s.Params() {
		flag, about := "--"+Flag(p.Name), p.Description
		if p.Type != "bool" {
			flag += " " + strings.ToUpper(p.Type)
		}
		if p.Choices != nil {
			about += " (" + strings.Join(p.Choices, ", ") + ")"
		}
		if p.Default != nil {
			about += " (default " + string(p.Default) + ")"
		}
		fmt.Fprintf(table, "  %s\t%s\n", flag, printable.Line(strings.TrimSpace(about)))
	}
	table.Flush()
	body, err := s.Instructions()
	if err != nil {
		body = err.Error()
	}
	body = strings.TrimSpace(body)
	if body != "" {
		out.WriteString("\n" + printable.Text(body) + "\n")
	}
	return out.String()
}
