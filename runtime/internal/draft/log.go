package draft

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cordon/internal/base/textfile"
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/vfs"
)

const version = 1

// What a draft's folder holds.
const (
	logFile        = "log.jsonl"
	treeFolder     = "tree"
	baseFolder     = "base"     // changed files as they were on the host
	incomingFolder = "incoming" // content on its way into the tree
)

// maxCommands is how many of the last commands are remembered.
const maxCommands = 5

type kind string

const (
	removed kind = ""
	file    kind = "file"
	folder  kind = "folder"
	link    kind = "link"
)

// entry is what the draft has at one name.
type entry struct {
	Path vfs.StoredName `json:"path"`
	Kind kind           `json:"kind,omitempty"`
	// Before is what the host had when the draft first changed the name.
	Before vfs.Stamp `json:"before,omitzero"`
	// Perm is a folder's, if it was chosen.
	Perm fs.FileMode `json:"perm,omitempty"`
	// Size tells a file that a loss of power has cut short.
	Size int64 `json:"size,omitempty"`
	// OwnTime says that the file is to keep its time when applied.
	OwnTime bool `json:"own_time,omitempty"`
	// Ask says that nobody has agreed to it yet, and NeedsPerson why only a person can.
	Ask         bool   `json:"ask,omitempty"`
	NeedsPerson string `json:"needs_person,omitempty"`
	// Incoming names the content until it is in the tree.
	Incoming string `json:"incoming,omitempty"`
}

func (e *entry) name() string { return string(e.Path) }

func byPath(a, b *entry) int { return journal.TreeOrder(a.name(), b.name()) }

// record is one line of the log.
type record struct {
	Version  int           `json:"version"`
	KeptFor  string        `json:"kept_for,omitempty"`
	Who      string        `json:"who,omitempty"`
	What     []string      `json:"what,omitempty"`
	Entries  []*entry      `json:"entries,omitempty"`
	Commands []call.Result `json:"commands,omitempty"`
}

// contents is what the log adds up to.
type contents struct {
	folders  map[string]map[string]*entry // by the folder's name, then the base name
	keptFor  string
	who      string
	what     []string
	commands []call.Result
	lastJoin []*entry
	// revision counts the changes to the entries.
	revision int
}

func (c *contents) get(name string) *entry {
	dir, base := vfs.Split(name)
	return c.folders[dir][base]
}

func (c *contents) put(e *entry) {
	dir, base := vfs.Split(e.name())
	if c.folders == nil {
		c.folders = map[string]map[string]*entry{}
	}
	if c.folders[dir] == nil {
		c.folders[dir] = map[string]*entry{}
	}
	c.folders[dir][base] = e
}

func (c *contents) drop(name string) {
	dir, base := vfs.Split(name)
	delete(c.folders[dir], base)
	if len(c.folders[dir]) == 0 {
		delete(c.folders, dir)
	}
}

// all returns the entries, each folder before its own.
func (c *contents) all() (entries []*entry) {
	for _, folder := range c.folders {
		for _, e := range folder {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, byPath)
	return entries
}

// add is the one place where a record takes effect, as it happens and when read back.
func (c *contents) add(r record) {
	c.keptFor, c.who = cmp.Or(r.KeptFor, c.keptFor), cmp.Or(c.who, r.Who)
	for _, what := range r.What {
		if what != "" && !slices.Contains(c.what, what) {
			c.what = append(c.what, what)
		}
	}
	for _, e := range r.Entries {
		if e.Kind == removed && !e.Before.Exists {
			c.drop(e.name())
		} else {
			c.put(e)
		}
	}
	if len(r.Entries) > 0 {
		c.lastJoin = r.Entries
		c.revision++
	}
	if slices.ContainsFunc(r.Entries, func(e *entry) bool { return journal.GitFolder(e.name()) == "" }) {
		for i := range c.commands {
			c.commands[i].Outdated = true
		}
	}
	c.commands = append(c.commands, r.Commands...)
	c.commands = c.commands[max(0, len(c.commands)-maxCommands):]
}

func readLog(dir string) (c contents, err error) {
	path := filepath.Join(dir, logFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	// A line without its end is one that a kill cut short.
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var r record
		err := json.Unmarshal(line, &r)
		if r.Version > version {
			return c, fmt.Errorf("%s has version %d, and this Cordon reads up to %d; upgrade Cordon", path, r.Version, version)
		}
		if err != nil || r.Version < 1 || slices.Contains(r.Entries, nil) {
			return c, fmt.Errorf("%s is damaged; take what you need from the folder %q beside it, then remove %s", path, treeFolder, dir)
		}
		c.add(r)
	}
	return c, nil
}

func (r record) line() ([]byte, error) {
	r.Version = version
	data, err := json.Marshal(r)
	return append(data, '\n'), err
}

// appendLog leaves the log as it was if it fails.
func (d *Draft) appendLog(r record) error {
	line, err := r.line()
	if err != nil {
		return err
	}
	path := filepath.Join(d.dir, logFile)
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	info, err := log.Stat()
	if err != nil {
		return err
	}
	if _, err = log.Write(line); err != nil {
		_ = os.Truncate(path, info.Size())
	}
	return err
}

// rewriteLog stores the contents as one record, or as no log if there are none.
func (d *Draft) rewriteLog() error {
	path := filepath.Join(d.dir, logFile)
	if len(d.folders) == 0 {
		d.contents = contents{revision: d.revision}
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	line, err := record{KeptFor: d.keptFor, Who: d.who, What: d.what, Entries: d.all(), Commands: d.commands}.line()
	if err != nil {
		return err
	}
	return textfile.Replace(path, line, 0o600)
}
