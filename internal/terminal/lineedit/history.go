package lineedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cordon/internal/base/textfile"
)

const (
	historyVersion = 1
	maxEntries     = 1000
	maxEntryBytes  = 16 << 10  // a longer input is recalled in this session only
	maxFileBytes   = 512 << 10 // past this the file is cut to its newest half
	maxReadBytes   = 8 * maxFileBytes
)

// History is the inputs typed so far. Its file holds one record a line and is
// appended to, so that several sessions can share it.
type History struct {
	path    string
	entries []string
}

type record struct {
	Version int    `json:"version"`
	Input   string `json:"input"`
}

// OpenHistory reads the history at path, which need not exist. With an empty
// path, or along with an error, it returns a history that saves nothing.
func OpenHistory(path string) (*History, error) {
	if path == "" {
		return &History{}, nil
	}
	entries, err := readHistory(path)
	if err != nil {
		return &History{}, err
	}
	return &History{path, entries}, nil
}

// Entries returns the inputs, oldest first.
func (h *History) Entries() []string { return h.entries[max(0, len(h.entries)-maxEntries):] }

// Add records an input, unless it is blank, repeats the last one or starts with
// a space. After an error the history saves nothing more.
func (h *History) Add(input string) error {
	repeated := len(h.entries) > 0 && h.entries[len(h.entries)-1] == input
	if repeated || strings.TrimSpace(input) == "" || input[0] == ' ' {
		return nil
	}
	h.entries = append(h.Entries(), input)
	if h.path == "" || len(input) > maxEntryBytes {
		return nil
	}
	err := appendHistory(h.path, input)
	if err != nil {
		h.path = ""
	}
	return err
}

func readHistory(path string) ([]string, error) {
	text, err := textfile.Read(path, maxReadBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []string
	for line := range strings.Lines(text) {
		var r record
		err := json.Unmarshal([]byte(line), &r)
		if r.Version > historyVersion {
			return nil, fmt.Errorf("%s is in format %d, from a newer Cordon; upgrade, or move the file away", path, r.Version)
		}
		if err == nil && r.Input != "" { // a kill can leave half a line
			entries = append(entries, r.Input)
		}
	}
	return entries, nil
}

func encode(input string) []byte {
	line, _ := json.Marshal(record{historyVersion, input}) // a string always encodes
	return append(line, '\n')
}

func appendHistory(path, input string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err != nil {
		return errors.Join(err, f.Close())
	}
	line, last := encode(input), []byte{0}
	if n, _ := f.ReadAt(last, info.Size()-1); n == 1 && last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, err = f.Write(line)
	if err = errors.Join(err, f.Close()); err != nil || info.Size()+int64(len(line)) <= maxFileBytes {
		return err
	}
	return trimHistory(path)
}

func trimHistory(path string) error {
	entries, err := readHistory(path)
	if err != nil {
		return err
	}
	first := len(entries)
	for size := 0; first > 0 && size < maxFileBytes/2; size += len(encode(entries[first])) {
		first--
	}
	var kept []byte
	for _, input := range entries[first:] {
		kept = append(kept, encode(input)...)
	}
	return textfile.Replace(path, kept, 0o600)
}
