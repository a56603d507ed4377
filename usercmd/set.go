// Package usercmd loads markdown commands and expands them to plain text.
//
// A command is only text: expanding one never runs a program or reads a file,
// and nothing in it grants a right.
package usercmd

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/frontmatter"
)

// Source is a folder of commands.
type Source struct {
	// FS is rooted at the folder, which need not exist. It alone decides where
	// a symbolic link may lead. It should implement fs.StatFS, or else a link
	// to a named pipe has to be opened to be recognised.
	FS fs.FS
	// Path is how messages name the folder.
	Path string
	// Scope is a label, such as "project" or "user", that commands carry.
	Scope string
	// MayCountFromZero is for commands written for Claude Code. In one that uses
	// $0 or $ARGUMENTS[N], $0 is the first word and $1 the second.
	MayCountFromZero bool
	// If File is set, it is the folder's only command, and is called Name.
	File, Name string
}

// Set is the commands of several folders. It is safe for concurrent use.
type Set struct {
	// files holds, for each name, the winner and then the files it hides.
	files map[string][]file
}

type file struct {
	source *Source
	name   string // inside source.FS
	// given is a command that has no file.
	given *Command
}

func (f file) path() string { return filepath.Join(f.source.Path, filepath.FromSlash(f.name)) }

func (f file) warning(err error) error { return frontmatter.InFile(f.path(), err) }

// Load lists the commands of sources without opening any of them. Of two with
// one name, the one from the earlier source wins. Each warning names a file or
// folder that was passed over; the rest of the set works.
func Load(sources []Source) (set *Set, warnings []error) {
	set = &Set{files: map[string][]file{}}
	for _, source := range sources {
		if source.File != "" {
			set.files[source.Name] = append(set.files[source.Name], file{source: &source, name: source.File})
			continue
		}
		l := lister{source: &source, set: set}
		l.listRoot()
		warnings = append(warnings, l.warnings...)
	}
	return set, warnings
}

// Add lists a command whose text the caller gets from elsewhere, unless its name is taken.
// Call it before the set is shared.
func (s *Set) Add(command Command) {
	if name := strings.ToLower(command.Name); s.files[name] == nil {
		command.Name = name
		s.files[name] = []file{{source: &Source{Path: command.Path, Scope: command.Scope}, given: &command}}
	}
}

// Names returns the commands' names in order, without the "/".
func (s *Set) Names() []string { return slices.Sorted(maps.Keys(s.files)) }

// Get reads a command as it is now. A broken file gives an error that names it,
// and a name that is not in the set an error that wraps fs.ErrNotExist.
func (s *Set) Get(name string) (*Command, error) {
	name = strings.ToLower(name)
	if _, ok := s.files[name]; !ok {
		return nil, fmt.Errorf("command /%s: %w", name, fs.ErrNotExist)
	}
	command, err := read(name, s.files[name])
	if err != nil {
		return nil, s.files[name][0].warning(err)
	}
	return command, nil
}

// All reads every command, in order of name, with one warning for each broken file.
func (s *Set) All() (commands []*Command, warnings []error) {
	for _, name := range s.Names() {
		if command, err := read(name, s.files[name]); err != nil {
			warnings = append(warnings, s.files[name][0].warning(err))
		} else {
			commands = append(commands, command)
		}
	}
	return commands, warnings
}
