// Package data is the data.* skills.
package data

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"cordon/wasm-skills/internal/format"
	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

// Input is the params that say what to read.
type Input struct {
	Path     string        `json:"path"`
	From     format.Format `json:"from"`
	Encoding string        `json:"encoding"`
	format.TableOptions
}

// read returns the input's documents and format.
func (in Input) read(c *sdk.Call) ([]format.Value, format.Format, error) {
	if in.Delimiter == `\t` || strings.EqualFold(in.Delimiter, "tab") {
		in.Delimiter = "\t"
	}
	if utf8.RuneCountInString(in.Delimiter) > 1 || strings.ContainsAny(in.Delimiter, "\"\r\n") {
		return nil, "", sdk.Usagef("--delimiter takes one character other than a quote, or the word tab")
	}
	if in.Skip < 0 {
		return nil, "", sdk.Usagef("--skip cannot be negative")
	}
	text, err := in.text(c)
	if err != nil {
		return nil, "", err
	}
	name := skillio.Name(in.Path)
	if in.From == "" {
		in.From = format.Detect(in.Path, text)
	}
	if in.From == "" && (in.Delimiter != "" || in.Skip > 0) {
		in.From = format.CSV
	}
	if in.From == "" {
		return nil, "", sdk.Usagef("cannot tell the format of %s; give --from json, jsonl, yaml, toml, csv or tsv", name)
	}
	documents, err := in.From.Read(text, in.TableOptions, c.Notef)
	if err != nil {
		return nil, "", fmt.Errorf("cannot read %s as %s: %w%s", name, strings.ToUpper(string(in.From)), err, pasteHint(text))
	}
	if len(documents) == 0 && in.From != format.JSONL {
		return nil, "", fmt.Errorf("%s holds no data", name)
	}
	if in.From == format.JSONL && len(documents) == 1 && isList(documents[0]) { // a JSON array, misnamed
		in.From = format.JSON
	}
	return documents, in.From, nil
}

func (in Input) text(c *sdk.Call) (string, error) {
	data, err := skillio.ReadBytes(c, in.Path)
	if err != nil {
		return "", err
	}
	postponeCollection(len(data))
	if in.Encoding != "" {
		encoding, err := htmlindex.Get(in.Encoding)
		if err != nil {
			return "", sdk.Usagef("unknown encoding %q; use a name such as windows-1252, gbk, shift_jis or utf-16le", in.Encoding)
		}
		if data, err = encoding.NewDecoder().Bytes(data); err != nil {
			return "", skillio.Explain(in.Path, err)
		}
	}
	text, err := skillio.Text(in.Path, data)
	if err != nil {
		return "", err
	}
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s is not UTF-8 at line %d; name its encoding, such as --encoding windows-1252 or --encoding gbk", skillio.Name(in.Path), skillio.InvalidLine(text))
	}
	return text, nil
}

// pasteHint names what copying from a page or a chat leaves in data.
func pasteHint(text string) string {
	switch {
	case strings.HasPrefix(text, "```"):
		return "; it starts with a Markdown fence, which text.extract code removes"
	case strings.Contains(text, "\u00a0"):
		return "; it has no-break spaces, which do not count as white space"
	}
	return ""
}

func isList(v format.Value) bool {
	_, ok := v.(format.List)
	return ok
}
