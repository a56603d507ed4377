package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"cordon/wasm-skills/internal/excerpt"
	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

const maxContext = 100 // lines on each side of a match

// SearchParams are the params of file.search. Its page counts matches.
type SearchParams struct {
	Pattern    string   `json:"pattern"`
	Path       string   `json:"path"`
	Literal    bool     `json:"literal"`
	IgnoreCase bool     `json:"ignore_case"`
	Glob       []string `json:"glob"`
	Context    int      `json:"context"`
	All        bool     `json:"all"`
	skillio.Page
}

// Search is file.search. With no path it searches stdin if that holds
// anything, else the workspace.
func Search(c *sdk.Call, p SearchParams) error {
	if err := p.Check(); err != nil {
		return err
	}
	if p.Context < 0 || p.Context > maxContext {
		return sdk.Usagef("--context must be between 0 and %d", maxContext)
	}
	pattern, err := compile(p)
	if err != nil {
		return err
	}
	var lines []sdk.Line
	var more bool
	stdin := bufio.NewReader(c.Stdin)
	if p.Path == "-" || p.Path == "" && hasData(stdin) {
		lines, more, err = searchStream(stdin, pattern, p)
	} else {
		lines, more, err = searchFiles(c, p)
	}
	if err != nil {
		return err
	}
	matches := printLines(c.Stdout, lines, p.Context > 0)
	if matches == 0 && !skillio.IsStdin(p.Path) && isBinaryFile(p.Path) {
		return skillio.ErrBinary(p.Path)
	} else if matches == 0 {
		c.Notef("no match for %q", p.Pattern)
	}
	if more {
		noteMore(c, p.Page, matches)
	}
	return nil
}

func isBinaryFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := bufio.NewReaderSize(skillio.Decode(file), 16<<10).Peek(16 << 10)
	return skillio.IsBinary(head)
}

func hasData(r *bufio.Reader) bool {
	_, err := r.Peek(1)
	return err == nil
}

func compile(p SearchParams) (*regexp.Regexp, error) {
	source := p.Pattern
	if source == "" {
		return nil, sdk.Usagef("the pattern is empty; say what to look for")
	}
	if p.Literal {
		source = regexp.QuoteMeta(source)
	}
	if p.IgnoreCase {
		source = "(?i)" + source
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, sdk.Usagef("%v; to search for the text as it is, add --literal", err)
	}
	return pattern, nil
}

func searchFiles(c *sdk.Call, p SearchParams) ([]sdk.Line, bool, error) {
	path, globs, err := splitGlob(p.Path, p.Glob)
	if err != nil {
		return nil, false, err
	}
	return c.Search(sdk.SearchRequest{
		Path: path, Pattern: p.Pattern, Literal: p.Literal, IgnoreCase: p.IgnoreCase, Globs: globs,
		All: p.All, Context: p.Context, Offset: int(p.Offset), Limit: p.Limit,
	})
}

// searchStream does for stdin, which the host cannot search, what it does for a file.
func searchStream(input io.Reader, pattern *regexp.Regexp, p SearchParams) (lines []sdk.Line, more bool, err error) {
	text, err := textReader("-", input)
	if err != nil {
		return nil, false, err
	}
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, skillio.MaxInput)
	var before []sdk.Line
	after, matches := 0, 0
	for number := 1; scanner.Scan(); number++ {
		at := pattern.FindIndex(scanner.Bytes())
		if at != nil {
			matches++
		}
		line := func(at int) sdk.Line {
			return sdk.Line{Path: "stdin", Number: number, Text: excerpt.Around(scanner.Bytes(), at)}
		}
		switch shown := matches - int(p.Offset); {
		case at != nil && p.Limit > 0 && shown > p.Limit:
			return lines, true, nil
		case at != nil && shown > 0:
			lines = append(append(lines, before...), line(at[0]))
			lines[len(lines)-1].Match = true
			before, after = nil, p.Context
		case after > 0:
			lines = append(lines, line(0))
			after--
		case p.Context > 0:
			before = append(before[max(0, len(before)+1-p.Context):], line(0))
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, false, fmt.Errorf("stdin has a line longer than the limit of %d MiB", skillio.MaxInput>>20)
	}
	return lines, false, scanner.Err()
}

// printLines writes lines as grep -n does, and counts the matches.
func printLines(w io.Writer, lines []sdk.Line, separateGroups bool) (matches int) {
	for i, line := range lines {
		if separateGroups && i > 0 && (line.Path != lines[i-1].Path || line.Number != lines[i-1].Number+1) {
			fmt.Fprintln(w, "--")
		}
		mark := '-'
		if line.Match {
			mark = ':'
			matches++
		}
		fmt.Fprintf(w, "%s%c%d%c%s\n", oneLine(line.Path), mark, line.Number, mark, line.Text)
	}
	return matches
}
