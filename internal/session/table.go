package session

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
)

// maxLabelWidth keeps one long label from pushing every description aside.
const maxLabelWidth = 34

// table is rows of a label and a description, under optional headings.
type table struct{ rows []row }

type row struct {
	label, text string
	heading     bool
}

func (t *table) heading(text string) {
	t.rows = append(t.rows, row{label: printable.Line(text), heading: true})
}

func (t *table) add(label, text string) {
	t.rows = append(t.rows, row{label: printable.Line(label), text: printable.Line(strings.Join(strings.Fields(text), " "))})
}

func (t *table) addSkill(c *catalog.Catalog, skill *registry.Skill) {
	t.add("~"+skill.Usage(c.ShortName(skill.Name)), skill.Description)
}

// String wraps the descriptions to width.
func (t *table) String(width int) string {
	labels := 0
	for _, r := range t.rows {
		if n := ansi.StringWidth(r.label); !r.heading && n <= min(maxLabelWidth, width/2) {
			labels = max(labels, n)
		}
	}
	indent := strings.Repeat(" ", labels+4)
	var out strings.Builder
	for i, r := range t.rows {
		if r.heading && i > 0 {
			out.WriteString("\n")
		}
		if !r.heading {
			out.WriteString("  ")
		}
		out.WriteString(r.label)
		if gap := labels - ansi.StringWidth(r.label); r.text != "" && gap < 0 {
			out.WriteString("\n" + indent)
		} else if r.text != "" {
			out.WriteString(indent[:gap+2])
		}
		out.WriteString(strings.ReplaceAll(ansi.Wrap(r.text, max(width-len(indent), 12), ""), "\n", "\n"+indent) + "\n")
	}
	return out.String()
}
