// Package edit is file.edit. It is apart from the other file skills because its tables of
// encodings would slow the start of each of them.
package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

const (
	byteOrderMark = "\ufeff"
	maxEdits      = 1000 // each is a pass over the file
)

// Params are the params of file.edit.
type Params struct {
	Path string `json:"path"`
	replacement
	Edits    string `json:"edits"`
	Diff     string `json:"diff"`
	Encoding string `json:"encoding"`
}

type replacement struct {
	Old string  `json:"old"`
	New *string `json:"new"` // nil is a mistake; "" deletes
	All bool    `json:"all"`
}

// Edit is file.edit. It makes every change or none.
func Edit(c *sdk.Call, p Params) error {
	change, err := chooseChange(c, p)
	if err != nil {
		return err
	}
	data, err := skillio.ReadBytes(c, p.Path)
	if err != nil {
		return err
	}
	after, summary, err := editIn(p.Encoding, data, change)
	if err != nil {
		return fmt.Errorf("%s is unchanged: %w", p.Path, err)
	}
	if bytes.Equal(after, data) {
		c.Notef("%s stays as it was: the new text equals the old, line ends aside", p.Path)
	}
	if err := os.WriteFile(p.Path, after, 0o666); err != nil {
		return skillio.Explain(p.Path, err)
	}
	fmt.Fprintf(c.Stdout, "%s: %s\n", p.Path, summary)
	return nil
}

// A change turns a file's text into the new text and says what it did.
type change func(before string) (after, summary string, err error)

func chooseChange(c *sdk.Call, p Params) (change, error) {
	ways := slices.DeleteFunc([]string{p.Old, p.Edits, p.Diff}, func(way string) bool { return way == "" })
	if skillio.IsStdin(p.Path) {
		return nil, sdk.Usagef("name the file to edit")
	}
	if len(ways) != 1 || p.Old == "" && p.New != nil && *p.New != "" {
		return nil, sdk.Usagef("give exactly one of: OLD (not empty) and NEW, --edits, --diff")
	}
	if p.Old != "" {
		return replaceEach([]replacement{p.replacement})
	}
	source := ways[0]
	if source == "-" {
		var err error
		if source, err = skillio.ReadText(c, "-"); err != nil {
			return nil, err
		}
	}
	if p.Diff != "" {
		return patch(source)
	}
	if strings.HasPrefix(source, "{") { // one edit, without the list around it
		source = "[" + source + "]"
	}
	var edits []replacement
	if err := json.Unmarshal([]byte(source), &edits); err != nil || len(edits) == 0 {
		return nil, sdk.Usagef(`--edits must be a JSON list such as [{"old":"a","new":"b"}]`)
	}
	for i := range edits {
		edits[i].All = edits[i].All || p.All
	}
	return replaceEach(edits)
}

// replaceEach makes the edits in order, each on the result of the one before.
func replaceEach(edits []replacement) (change, error) {
	if len(edits) > maxEdits {
		return nil, sdk.Usagef("more than the limit of %d edits; make them in several calls", maxEdits)
	}
	for _, edit := range edits {
		if edit.Old == "" || edit.New == nil {
			return nil, sdk.Usagef(`an edit needs both old and new; to delete the old text, give "" as new`)
		}
	}
	return func(text string) (string, string, error) {
		total := 0
		for i, edit := range edits {
			after, count, err := replace(text, edit)
			if err != nil && len(edits) > 1 {
				err = fmt.Errorf("edit %d of %d: %w", i+1, len(edits), err)
			}
			if err != nil {
				return "", "", err
			}
			text, total = after, total+count
		}
		return text, skillio.Count(total, "replacement"), nil
	}, nil
}

// replace matches with CRLF and LF alike, leaves every other byte as it was,
// and gives new lines the ends of those that they replace.
func replace(text string, edit replacement) (string, int, error) {
	plain := toLF(text)
	old := toLF(strings.TrimPrefix(edit.Old, byteOrderMark))
	withLF := toLF(strings.TrimPrefix(*edit.New, byteOrderMark))
	withCRLF := strings.ReplaceAll(withLF, "\n", "\r\n")
	if err := checkMatch(plain, old, edit.All); err != nil {
		return "", 0, err
	}
	var out strings.Builder
	count, crlf, lineEnd := 0, endsInCRLF(text), -1
	for rest := text; ; count++ {
		at := strings.Index(plain, old)
		if at < 0 {
			return out.String() + rest, count, nil
		}
		start := lengthWithCR(rest, at)
		out.WriteString(rest[:start])
		rest = rest[start:]
		// Look for each line's end once, however many matches the line has.
		if position := len(text) - len(rest); position > lineEnd {
			lineEnd = len(text)
			if i := strings.IndexByte(rest, '\n'); i >= 0 {
				lineEnd, crlf = position+i, endsInCRLF(rest)
			}
		}
		plain = plain[at+len(old):]
		size := lengthWithCR(rest, len(old))
		switch spansLines := strings.Contains(old, "\n"); {
		case spansLines && old[0] != '\n' && strings.HasPrefix(plain, "\n"): // the last line's end is its own too
			size = lengthWithCR(rest, len(old)+1)
			plain = plain[1:]
			out.WriteString(withEndsOf(rest[:size], withLF+"\n"))
		case spansLines:
			out.WriteString(withEndsOf(rest[:size], withLF))
		case crlf:
			out.WriteString(withCRLF)
		default:
			out.WriteString(withLF)
		}
		rest = rest[size:]
	}
}

func checkMatch(text, old string, all bool) error {
	first := strings.Index(text, old)
	if first < 0 || old == "" {
		return errors.New("the old text was not found" + nearest(text, old))
	}
	// Overlapping matches are ambiguous too: "aa" in "aaa".
	last := strings.LastIndex(text, old)
	if last != first && !all {
		return fmt.Errorf("the old text occurs %d times, first on line %d and last on line %d; "+
			"add the text around it to make it unique, or use --all",
			max(2, strings.Count(text, old)), 1+strings.Count(text[:first], "\n"), 1+strings.Count(text[:last], "\n"))
	}
	return nil
}
