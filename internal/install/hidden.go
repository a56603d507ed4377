package install

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"cordon/internal/base/placeholder"
	"cordon/internal/base/printable"
	"cordon/internal/base/textfile"
	"cordon/internal/skill/bundle"
)

// Hidden is something that a model or a machine would read, and a person who
// looks at the published skill would not see.
type Hidden struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
}

const (
	maxHiddenInFile = 200
	maxHiddenText   = 300 // characters
)

func (h Hidden) String() string {
	if h.Line == 0 {
		return h.File + ": " + h.Kind
	}
	return fmt.Sprintf("%s:%d: %s: %s", h.File, h.Line, h.Kind, h.Text)
}

// hiddenIn begins with SKILL.md, which the model always reads.
func hiddenIn(files bundle.Files) []Hidden {
	found := []Hidden{}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == files.Doc() })
	for _, name := range append([]string{files.Doc()}, names...) {
		data := files[name]
		switch {
		case isCompiled(name, data):
			found = append(found, Hidden{File: name, Kind: "compiled code"})
		case isMarkdown(name) || utf8.Valid(data) && !bytes.Contains(data, []byte{0}):
			found = append(found, hiddenInText(name, textfile.Decode(data))...)
		}
	}
	return found
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// unrendered matches the start of what a Markdown viewer leaves out: a comment,
// a link definition used as one, or an element that is styled away.
var unrendered = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<!--|^ {0,3}\[[^\]]*\]: *(?:#|<>) |<[a-z][^<>]*(?:\shidden\b|display: *none|visibility: *hidden|font-size: *0[^.])`)
})

func hiddenInText(name, text string) []Hidden {
	var found []Hidden
	var fence placeholder.Fence
	number, rest := 0, text
	add := func(kind, shown string) {
		found = append(found, Hidden{name, number, kind, excerpt(shown)})
	}
	for line := range strings.Lines(text) {
		number++
		if kind, shown := invisibleIn(line); kind != "" {
			add(kind, shown)
		}
		if _, far, pushed := strings.Cut(strings.TrimRight(line, " \n"), strings.Repeat(" ", 200)); pushed {
			add("text far to the right", strings.TrimSpace(far))
		}
		// Only at the margin is it certain that a fence opens code, where everything shows.
		mayBeCode := fence != "" || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
		if inCode := mayBeCode && fence.Advance(line); isMarkdown(name) && !inCode {
			for _, at := range unrendered().FindAllStringIndex(line, maxHiddenInFile) {
				if comment, isComment := strings.CutPrefix(rest[at[0]:], "<!--"); isComment {
					comment, _, _ = strings.Cut(comment, "-->")
					add("HTML comment", comment)
				} else {
					add("markup that is not shown", line[at[0]:])
				}
			}
		}
		if len(found) >= maxHiddenInFile {
			return append(found, Hidden{File: name, Kind: "more than can be listed"})
		}
		rest = rest[len(line):]
	}
	return found
}

// excerpt says when it leaves something out, since a harmless start can be padding.
func excerpt(text string) string {
	start := fmt.Sprintf("%.*s", 10*maxHiddenText, text)
	words := strings.Join(strings.Fields(start), " ")
	shown := fmt.Sprintf("%.*s", maxHiddenText, words)
	if len(shown) < len(words) || len(start) < len(text) {
		shown += "… (it goes on; read the file)"
	}
	return shown
}

// invisibleIn spells out tag characters, which a model reads as ASCII.
func invisibleIn(line string) (kind, shown string) {
	escaped := printable.Text(line)
	if escaped == line {
		return "", ""
	}
	const firstTag = 0xe0000
	spelled := strings.Map(func(c rune) rune {
		if c < firstTag+' ' || c > firstTag+'~' {
			return -1
		}
		return c - firstTag
	}, line)
	if spelled != "" {
		return "invisible characters that spell", spelled
	}
	first := 0
	for first < len(line) && line[first] == escaped[first] {
		first++
	}
	const lead = 40
	return "invisible characters", strings.ToValidUTF8(escaped[max(0, first-lead):], "")
}
