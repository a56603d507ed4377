package hclfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"cordon/internal/base/printable"
)

const (
	excerptRadius  = 100 // bytes shown on each side of a problem, so that one huge line cannot flood the terminal
	maxMessageSize = 600
)

// Diagnostic is one problem in a file. Its fields hold the file's own text;
// only Error is safe for a terminal.
type Diagnostic struct {
	// Severity is "error", "warning" or "note".
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	File     string `json:"file"`
	// Line counts from 1. It is 0 for a problem with the whole file.
	Line int `json:"line"`

	column               int
	before, found, after string // the source line
}

// Error shows the problem, its source line and what to do.
func (d Diagnostic) Error() string {
	var s strings.Builder
	s.WriteString(printable.Line(d.File))
	if d.Line > 0 {
		fmt.Fprintf(&s, ":%d", d.Line)
	}
	fmt.Fprintf(&s, ": %s: %s", d.Severity, printable.Line(d.Summary))
	if d.before+d.found+d.after != "" {
		show := func(text string) string { return printable.Line(strings.ReplaceAll(text, "\t", "  ")) }
		before, found := show(d.before), show(d.found)
		fmt.Fprintf(&s, "\n%6d | %s%s%s\n       | %s%s", d.Line, before, found, show(d.after),
			strings.Repeat(" ", utf8.RuneCountInString(before)), strings.Repeat("^", max(1, utf8.RuneCountInString(found))))
	}
	if d.Detail != "" {
		s.WriteString("\n  " + printable.Line(d.Detail))
	}
	return s.String()
}

// Diagnostics is an error that holds every problem found, up to 100.
type Diagnostics struct {
	List []Diagnostic
}

func (d *Diagnostics) Error() string {
	texts := make([]string, len(d.List))
	for i, diagnostic := range d.List {
		texts[i] = diagnostic.Error()
	}
	if len(texts) == maxProblems {
		texts = append(texts, fmt.Sprintf("Stopped after %d problems.", maxProblems))
	}
	return strings.Join(texts, "\n\n")
}

// A Reporter collects problems, with the text to quote them from. Its zero value is ready.
type Reporter struct {
	texts    map[string]string
	problems []Diagnostic
}

// Full reports whether further problems would be dropped.
func (r *Reporter) Full() bool { return len(r.problems) >= maxProblems }

// Fail adds an error.
func (r *Reporter) Fail(at hcl.Range, summary, detail string) {
	if !r.Full() {
		r.problems = append(r.problems, r.diagnostic("error", at, summary, detail))
	}
}

// Warning returns a warning, which Err does not count.
func (r *Reporter) Warning(at hcl.Range, summary, detail string) Diagnostic {
	return r.diagnostic("warning", at, summary, detail)
}

func (r *Reporter) diagnostic(severity string, at hcl.Range, summary, detail string) Diagnostic {
	d := Diagnostic{
		Severity: severity, Summary: shortened(summary), Detail: shortened(detail),
		File: at.Filename, Line: at.Start.Line, column: at.Start.Column,
	}
	if text := r.texts[at.Filename]; d.Line > 0 && at.Start.Byte <= len(text) {
		start := at.Start.Byte
		before := text[max(0, start-excerptRadius):start]
		rest, _, _ := strings.Cut(text[start:min(len(text), start+excerptRadius)], "\n")
		size := min(len(rest), max(0, at.End.Byte-start))
		d.before = strings.ToValidUTF8(before[strings.LastIndexByte(before, '\n')+1:], "")
		d.found, d.after = strings.ToValidUTF8(rest[:size], ""), strings.ToValidUTF8(rest[size:], "")
	}
	return d
}

func shortened(text string) string {
	if len(text) <= maxMessageSize {
		return text
	}
	return strings.ToValidUTF8(text[:maxMessageSize], "") + "…"
}

// Err returns the problems in reading order, or nil.
func (r *Reporter) Err() error {
	if len(r.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(r.problems, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.column-b.column)
	})
	return &Diagnostics{r.problems}
}

// Parse is [Parse] that reports the problems, and then returns nil. Later
// problems in the file are quoted from text.
func (r *Reporter) Parse(filename, text string) *hclsyntax.Body {
	if r.texts == nil {
		r.texts = map[string]string{}
	}
	r.texts[filename] = text
	parse := Parse
	if filename == BuiltIn {
		parse = parseUnchecked
	}
	body, diags := parse(filename, []byte(text))
	for _, d := range diags {
		r.Fail(*cmp.Or(d.Subject, &hcl.Range{Filename: filename}), d.Summary, d.Detail)
	}
	return body
}

// CheckSyntax reports whether text is HCL of the plain kind that Cordon reads,
// whatever its blocks mean. Its error is a *[Diagnostics].
func CheckSyntax(filename, text string) error {
	var r Reporter
	r.Parse(filename, text)
	return r.Err()
}
