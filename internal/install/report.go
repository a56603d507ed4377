package install

import (
	"fmt"
	"slices"
	"strings"

	"cordon/internal/base/printable"
	"cordon/internal/skill/signature"
	"cordon/internal/skill/skilldoc"
)

// A first look at a skill shows less of its text than an update does, where each line is news.
const (
	maxLinesOfNew    = 20
	maxLinesOfUpdate = 200
)

// report keeps each of a stranger's texts on one marked line.
type report struct{ strings.Builder }

func (r *report) line(format string, args ...any) {
	r.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (r *report) more(rest int) {
	if rest > 0 {
		r.line("  … %d more lines; --dry-run --json shows them all", rest)
	}
}

// Report shows the plan to a person. The rights come last, where no text can
// scroll them away.
func (p *Plan) Report() string {
	var r report
	most := maxLinesOfNew
	if p.compared {
		most = maxLinesOfUpdate
	}
	for _, change := range p.Changes {
		r.line("%s:", change.Part)
		for _, text := range change.Lines[:min(most, len(change.Lines))] {
			r.line("  %.1s %s", text, strings.ReplaceAll(text[min(1, len(text)):], "\t", "    "))
		}
		r.more(len(change.Lines) - most)
	}
	if len(p.Changes) > 0 {
		r.line("")
	}
	r.line("Skill     %s", p.Name)
	r.line("Source    %s", p.Source)
	if p.Resolved != "" {
		r.line("Revision  %s", p.Resolved)
	}
	r.line("Digest    %s", p.Digest)
	r.line("Saved in  %s", p.File)
	p.reportContent(&r, "")
	return r.String() + p.rightsReport()
}

func (p *Plan) reportContent(r *report, indent string) {
	if p.Signer != "" {
		r.line("%sSigned by %s", indent, signature.Fingerprint(p.Signer))
	}
	if len(p.Scripts) > 0 {
		r.line("%sScripts   %s", indent, strings.Join(p.Scripts[:min(len(p.Scripts), maxLinesOfUpdate)], ", "))
		r.more(len(p.Scripts) - maxLinesOfUpdate)
	}
	if len(p.Packages) > 0 {
		r.line("%sPackages  %s", indent, strings.Join(p.Packages, ", "))
	}
	for _, hidden := range p.Hidden[:min(len(p.Hidden), maxLinesOfNew)] {
		r.line("%sHidden    %s", indent, hidden)
	}
	r.more(len(p.Hidden) - maxLinesOfNew)
}

func (p *Plan) rightsReport() string {
	var r report
	list := func(title, mark string, items []string) {
		if len(items) > 0 {
			r.line("%s", title)
		}
		for _, item := range items {
			r.line("  %s %s", mark, item)
		}
	}
	switch {
	case p.compared && len(p.More)+len(p.Less) == 0:
		r.line("It asks for the same rights as before.")
	case p.compared:
		list("It no longer asks to:", "-", p.Less)
		list("It now also asks to:", "+", p.More)
	case !p.version.runsCode():
		list("It has scripts, so it is granted to:", "+", p.More)
	case len(p.More) == 0:
		r.line("It asks for no rights.")
	default:
		list("It asks to:", "+", p.More)
	}
	if p.firstGrant {
		r.line("It has no network, and you are asked about its changes.")
	}
	switch {
	case p.version.runsCode():
	case p.version.command:
		r.line("It is a command, which only you can call. Its words then steer a model that has your tools.")
	case p.Bounded:
		r.line("Neither its scripts nor its instructions can exceed its grant. Your model reads only its description and its answers.")
	case len(p.Scripts) > 0:
		r.line("It has no grant, so its words steer a model that has your other tools, and its scripts run with the rights of proc.run.")
		r.line("To bound it, write a grant in its block.")
	default:
		r.line("It is only instructions and has no grant, so its words steer a model that has your other tools.")
		r.line("To bound it, write a grant in its block.")
	}
	for _, note := range p.Notes {
		r.line("%s", note)
	}
	return r.String()
}

// Report shows the plans for several members as one. Those with the same rights
// are named together.
func (c *Collection) Report(plans []*Plan) string {
	var r report
	var kinds []string
	names := map[string][]string{}
	for _, p := range plans {
		// All that a model is shown of a description, since no grant bounds that.
		r.line("%s: %.*s", p.Name, skilldoc.MaxDescriptionRunes, strings.Join(strings.Fields(p.version.doc.Description), " "))
		p.reportContent(&r, "  ")
		rights := p.rightsReport()
		if !slices.Contains(kinds, rights) {
			kinds = append(kinds, rights)
		}
		names[rights] = append(names[rights], p.Name)
	}
	r.line("")
	r.line("Source    %s", c.Source)
	if plans[0].Resolved != "" {
		r.line("Revision  %s", plans[0].Resolved)
	}
	r.line("Saved in  %s", plans[0].File)
	for _, note := range c.Notes {
		r.line("Note      %s", note)
	}
	r.line("To read what one of them says, use --skill NAME --dry-run.")
	for _, rights := range kinds {
		r.line("")
		r.line("For %s:", strings.Join(names[rights], ", "))
		r.WriteString(rights)
	}
	return r.String()
}
