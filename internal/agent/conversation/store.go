package conversation

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/internal/base/textfile"
)

const (
	extension     = ".jsonl"
	maxTitleRunes = 60
	// The first message is near the start of a file, so listing reads no more than this.
	titleSearchBytes = 1 << 20
)

// ErrNotFound means that the workspace has no such saved conversation.
var ErrNotFound = errors.New("no saved conversation")

// A Summary describes a saved conversation.
type Summary struct {
	ID      string
	Title   string // the start of the first message; not yet made safe for a terminal
	Updated time.Time
}

// New returns an empty conversation that is saved from its first message on.
func New(stateDir, workspace string) *Conversation {
	c := Unsaved()
	first, _ := json.Marshal(header{Version: formatVersion, Workspace: workspace}) // cannot fail
	c.log = &log{path: filePath(stateDir, workspace, c.id), pending: append(first, '\n')}
	return c
}

// Latest opens the workspace's most recently changed conversation.
func Latest(stateDir, workspace string) (*Conversation, error) {
	saved, err := scan(stateDir, workspace)
	if err != nil {
		return nil, err
	}
	if len(saved) == 0 {
		return nil, fmt.Errorf("%w in this workspace", ErrNotFound)
	}
	return open(stateDir, workspace, saved[0].ID)
}

// Open opens the one conversation of the workspace whose ID starts with prefix.
func Open(stateDir, workspace, prefix string) (*Conversation, error) {
	saved, err := scan(stateDir, workspace)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, s := range saved {
		if prefix != "" && strings.HasPrefix(s.ID, strings.ToLower(prefix)) {
			ids = append(ids, s.ID)
		}
	}
	switch len(ids) {
	case 0:
		return nil, fmt.Errorf("%w %q in this workspace", ErrNotFound, prefix)
	case 1:
		return open(stateDir, workspace, ids[0])
	}
	return nil, fmt.Errorf("%q could be any of %s; give more of the id", prefix, strings.Join(ids, ", "))
}

// List returns the workspace's conversations, the most recently changed first.
func List(stateDir, workspace string) ([]Summary, error) {
	saved, err := scan(stateDir, workspace)
	for i, s := range saved {
		saved[i].Title = title(filePath(stateDir, workspace, s.ID))
	}
	return saved, err
}

func folder(stateDir, workspace string) string {
	sum := sha256.Sum256([]byte(filepath.Clean(workspace)))
	return filepath.Join(stateDir, "conversations", hex.EncodeToString(sum[:8]))
}

func filePath(stateDir, workspace, id string) string {
	return filepath.Join(folder(stateDir, workspace), id+extension)
}

func scan(stateDir, workspace string) ([]Summary, error) {
	entries, err := os.ReadDir(folder(stateDir, workspace))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list conversations: %w", err)
	}
	var saved []Summary
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), extension)
		if !ok || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Size() > 0 {
			saved = append(saved, Summary{ID: id, Updated: info.ModTime()})
		}
	}
	slices.SortFunc(saved, func(a, b Summary) int {
		return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID))
	})
	return saved, nil
}

func title(path string) string {
	const none = "(no title)"
	file, err := os.Open(path)
	if err != nil {
		return none
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, titleSearchBytes)) // what cannot be read has no title
	decoder := json.NewDecoder(strings.NewReader(textfile.Decode(start)))
	var r record
	for r.Message == nil {
		if decoder.Decode(&r) != nil {
			return none
		}
	}
	line, _, _ := strings.Cut(strings.TrimSpace(r.Message.Text), "\n")
	if runes := []rune(line); len(runes) > maxTitleRunes {
		return string(runes[:maxTitleRunes-1]) + "…"
	}
	return line
}

func open(stateDir, workspace, id string) (*Conversation, error) {
	c := &Conversation{id: id, log: &log{path: filePath(stateDir, workspace, id)}}
	if err := c.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open conversation %s: %w", id, err), c.log.close())
	}
	return c, nil
}

// load reads the file back and repairs what a kill leaves: half a line, or calls without results.
func (c *Conversation) load() error {
	if err := c.log.acquire(); err != nil {
		return err
	}
	info, err := os.Stat(c.log.path)
	if err != nil {
		return err
	}
	if info.Size() > maxFileBytes {
		return fmt.Errorf("%s is over the limit of %d MiB; start a new conversation", c.log.path, maxFileBytes>>20)
	}
	raw, err := os.ReadFile(c.log.path)
	if err != nil {
		return err
	}
	text := withoutTornLine(textfile.Decode(raw))
	if err := c.replay(text); err != nil {
		return err
	}
	if text != string(raw) {
		if err := textfile.Replace(c.log.path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	c.log.size = int64(len(text))
	return c.closeCalls()
}

func withoutTornLine(text string) string {
	end := strings.LastIndexByte(text, '\n') + 1
	if json.Valid([]byte(text[end:])) {
		return text + "\n"
	}
	return text[:end]
}

// replay refuses a damaged line rather than skip it: that line may have been a flow mark.
func (c *Conversation) replay(text string) error {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	var h header
	if json.Unmarshal([]byte(first), &h) != nil || h.Version < 1 {
		return fmt.Errorf("%s does not start with a format version; start a new conversation", c.log.path)
	}
	if h.Version > formatVersion {
		return fmt.Errorf("%s has format %d and this Cordon reads up to %d; upgrade Cordon", c.log.path, h.Version, formatVersion)
	}
	number, pastHeader := 0, false
	for line := range strings.Lines(text) {
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		if !pastHeader {
			pastHeader = true
			continue
		}
		var r record
		err := json.Unmarshal([]byte(line), &r)
		if err == nil {
			err = c.apply(r)
		}
		if err != nil {
			return fmt.Errorf("%s:%d is damaged (%w); mend that line or start a new conversation", c.log.path, number, err)
		}
	}
	return nil
}
