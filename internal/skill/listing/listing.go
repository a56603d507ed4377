// Package listing holds what an MCP server says of its tools and prompts, as it is
// cached and pinned. All of it is a stranger's text.
package listing

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/textdiff"
	"cordon/internal/base/textfile"
)

// MaxBytes bounds a Listing's JSON.
const MaxBytes = 8 << 20

const cacheVersion = 1

// Listing has its tools and prompts in order of name.
type Listing struct {
	Tools   []Entry `json:"tools"`
	Prompts []Entry `json:"prompts,omitempty"`
}

// Entry is all that a model or a person is shown of a tool or a prompt.
type Entry struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema describes the arguments, as one JSON object.
	Schema json.RawMessage `json:"schema"`
}

// Find returns the entry with that name, or the zero Entry.
func Find(entries []Entry, name string) Entry {
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return entries[i]
	}
	return Entry{}
}

// text is the same for two entries that differ only in layout.
func (e Entry) text() string {
	if e.Name == "" {
		return ""
	}
	var schema any
	_ = json.Unmarshal(e.Schema, &schema) // it was read as JSON
	var laidOut bytes.Buffer
	encoder := json.NewEncoder(&laidOut)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(schema)
	return "description: " + strings.ReplaceAll(e.Description, "\n", "\n  ") + "\nschema: " + laidOut.String()
}

// Diff returns a unified diff from the pinned entry to the one that is offered now, or "".
func Diff(pinned, now Entry) string {
	from, to := pinned.text(), now.text()
	if from == to {
		return ""
	}
	name := max(pinned.Name, now.Name)
	return textdiff.Unified(name+" (pinned)", name+" (now)", from, to)
}

// Changes returns the diffs of all that differs between two listings.
func Changes(pinned, now Listing) string {
	return changes(pinned.Tools, now.Tools) + changes(pinned.Prompts, now.Prompts)
}

func changes(pinned, now []Entry) string {
	var names []string
	for _, e := range slices.Concat(pinned, now) {
		names = append(names, e.Name)
	}
	var diffs strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		diffs.WriteString(Diff(Find(pinned, name), Find(now, name)))
	}
	return diffs.String()
}

// Digest names the content, however it was laid out.
func (l Listing) Digest() string {
	data, _ := json.Marshal(l) // its schemas were read as JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

type cached struct {
	Version int `json:"version"`
	Listing
}

// ReadCache takes a file that cannot be used for none: the server is then asked again.
func ReadCache(file string) (_ Listing, found bool) {
	var c cached
	text, err := textfile.Read(file, 2*MaxBytes)
	if err != nil || json.Unmarshal([]byte(text), &c) != nil || c.Version != cacheVersion {
		return Listing{}, false
	}
	return c.Listing, true
}

// WriteCache replaces file, whole or not at all.
func (l Listing) WriteCache(file string) error {
	data, err := json.Marshal(cached{cacheVersion, l})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return textfile.Replace(file, data, 0o600)
}
