package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

// A hunk is one @@ section of a unified diff.
type hunk struct {
	numbered bool // its header gives line numbers
	start    int  // index of its first old line, by the header
	oldCount int  // by the header
	lines    []hunkLine
}

type hunkLine struct {
	op    byte // ' ', '-' or '+'
	text  string
	noEnd bool // "\ No newline at end of file" follows
}

// looksCut reports whether the hunk breaks off in mid-change, short of its header's count.
func (h hunk) looksCut() bool {
	return h.numbered && len(h.oldLines()) < h.oldCount && len(h.lines) > 0 && h.lines[len(h.lines)-1].op != ' '
}

func (h hunk) oldLines() (lines []string) {
	for _, line := range h.lines {
		if line.op != '+' {
			lines = append(lines, line.text)
		}
	}
	return lines
}

// patch applies a unified diff of one file. People and models miscount, so a
// hunk's text must match exactly but its numbers only choose between matches.
func patch(diff string) (change, error) {
	hunks, err := parseDiff(diff)
	if err != nil {
		return nil, sdk.Usagef("--diff: %w", err)
	}
	return func(text string) (string, string, error) {
		after, err := applyHunks(text, hunks)
		return after, skillio.Count(len(hunks), "hunk"), err
	}, nil
}

func parseDiff(diff string) ([]hunk, error) {
	var hunks []hunk
	lines := strings.Split(strings.TrimRight(toLF(diff), "\n"), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "@@") {
			hunks = append(hunks, parseHunkHeader(line))
			continue
		}
		if len(hunks) == 0 {
			continue // file names and whatever else precedes the first hunk
		}
		h := &hunks[len(hunks)-1]
		switch {
		case startsAnotherFile(lines[i:], h):
			return nil, fmt.Errorf("line %d starts a second file; give each file its own call", i+1)
		case line == "": // an empty context line whose space was trimmed
			h.lines = append(h.lines, hunkLine{op: ' '})
		case line[0] == ' ' || line[0] == '-' || line[0] == '+':
			h.lines = append(h.lines, hunkLine{op: line[0], text: strings.TrimPrefix(line[1:], byteOrderMark)})
		case line[0] == '\\' && len(h.lines) > 0:
			h.lines[len(h.lines)-1].noEnd = true
		default:
			return nil, fmt.Errorf("line %d must start with a space, - or +", i+1)
		}
	}
	if len(hunks) == 0 {
		return nil, errors.New(`no hunk; give the text of a unified diff, with its "@@" lines, or - to read it from stdin`)
	}
	if len(hunks) > maxEdits {
		return nil, fmt.Errorf("more than the limit of %d hunks; apply them in several calls", maxEdits)
	}
	return hunks, nil
}

func parseHunkHeader(line string) hunk {
	h := hunk{oldCount: 1}
	n, _ := fmt.Sscanf(line, "@@ -%d,%d", &h.start, &h.oldCount)
	h.numbered = n > 0
	if h.oldCount > 0 { // an empty range names the line before it
		h.start--
	}
	return h
}

// startsAnotherFile tells a file header from the change of a line "-- a" to "++ b".
func startsAnotherFile(lines []string, h *hunk) bool {
	return strings.HasPrefix(lines[0], "diff ") ||
		len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") &&
			strings.HasPrefix(lines[2], "@@") && len(h.oldLines())+1 != h.oldCount
}

func applyHunks(text string, hunks []hunk) (string, error) {
	lines := slices.Collect(strings.Lines(text))
	file := indexLines(lines)
	var out []string
	next, drift := 0, 0
	for i, h := range hunks {
		at, err := file.locate(h, next, h.start+drift)
		if err != nil {
			return "", fmt.Errorf("hunk %d of %d: %w", i+1, len(hunks), err)
		}
		out, next, drift = append(out, lines[next:at]...), at, at-h.start
		end, endsFile := "\n", at+len(h.oldLines()) == len(lines)
		if i == len(hunks)-1 && !endsFile && h.looksCut() {
			return "", fmt.Errorf("the diff seems cut short: its last hunk has %d of the %d old lines that it announces; "+
				"give all of it, or end it with a line of context", len(h.oldLines()), h.oldCount)
		}
		if at < len(lines) && endsInCRLF(lines[at]) || at > 0 && endsInCRLF(lines[at-1]) {
			end = "\r\n"
		}
		for _, line := range h.lines {
			switch line.op {
			case ' ':
				out = append(out, lines[next])
				next++
			case '-':
				next++
			default:
				if last := len(out) - 1; last >= 0 && !strings.HasSuffix(out[last], "\n") {
					out[last] += end
				}
				out = append(out, line.text)
				if !line.noEnd || !endsFile {
					out[len(out)-1] += end
				}
			}
		}
	}
	return strings.Join(append(out, lines[next:]...), ""), nil
}

// A lineIndex is a file's text with LF after every line, and where each starts.
type lineIndex struct {
	text   string // begins with an LF, so that every line has one on both sides
	starts []int  // of the LF before each line, and of the last LF
}

func indexLines(lines []string) lineIndex {
	var text strings.Builder
	starts := make([]int, 0, len(lines)+1)
	for _, line := range lines {
		starts = append(starts, text.Len())
		text.WriteString("\n" + strings.TrimSuffix(toLF(line), "\n"))
	}
	return lineIndex{text.String() + "\n", append(starts, text.Len())}
}

// locate finds the hunk's old lines at or after line from, nearest to expected.
func (f lineIndex) locate(h hunk, from, expected int) (int, error) {
	old := h.oldLines()
	lineCount := len(f.starts) - 1
	if len(old) == 0 {
		if !h.numbered && lineCount > 0 || expected < from || expected > lineCount {
			return 0, errors.New("it has no context and no line number inside the file; add a line of context")
		}
		return expected, nil
	}
	needle := "\n" + strings.Join(old, "\n") + "\n"
	if !h.numbered {
		expected = from
	}
	middle := f.starts[min(max(expected, from), lineCount)]
	var found []int
	add := func(base, i int) {
		if i >= 0 {
			line, _ := slices.BinarySearch(f.starts, base+i)
			found = append(found, line)
		}
	}
	add(middle, strings.Index(f.text[middle:], needle))
	if len(found) == 1 && found[0] == expected && h.numbered {
		return expected, nil
	}
	end := len(f.text)
	if h.numbered {
		end = min(end, middle+len(needle)-1)
	}
	add(f.starts[from], strings.LastIndex(f.text[f.starts[from]:end], needle))
	switch {
	case len(found) == 0 && strings.Contains(f.text, needle):
		return 0, errors.New("it comes before the end of the previous hunk; put the hunks in the file's order")
	case len(found) == 0:
		return 0, errors.New("its lines were not found" + nearest(f.text[1:], strings.Join(old, "\n")))
	case len(found) == 1 || found[0] == found[1]:
		return found[0], nil
	case !h.numbered || found[0]-expected == expected-found[1]:
		return 0, fmt.Errorf("it fits at lines %d and %d; add context or its line number", min(found[0], found[1])+1, max(found[0], found[1])+1)
	case found[0]-expected < expected-found[1]:
		return found[0], nil
	}
	return found[1], nil
}
