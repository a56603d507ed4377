package usercmd

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"cordon/internal/base/frontmatter"
	"cordon/internal/base/placeholder"
	"cordon/internal/base/textfile"
)

// The limits of one file. The second bounds how much an argument can grow.
const (
	maxFileBytes    = 1 << 20
	maxPlaceholders = 1000
)

// Command is a macro that has been read.
type Command struct {
	Name string
	// Description is the frontmatter's, or else the first line of the text.
	Description  string
	ArgumentHint string
	// Model and Agent are what the file asks for, or "". They may name
	// something that is not configured.
	Model, Agent string
	Path, Scope  string
	// Hides lists the paths of the files with this name that lost.
	Hides []string

	hiddenScopes []string
	template     placeholder.Template
}

// HidesScope reports whether the command hides one from a source with that scope.
func (c *Command) HidesScope(scope string) bool { return slices.Contains(c.hiddenScopes, scope) }

// Expand returns the command's text with rawArgs put in: $ARGUMENTS is all of
// it as typed, $1 to $9 are its words, and $$ is a dollar sign. Arguments are
// never scanned for placeholders. If nothing took them, they follow a blank line.
func (c *Command) Expand(rawArgs string) string { return c.template.Expand(rawArgs) }

func read(name string, files []file) (*Command, error) {
	winner := files[0]
	if winner.given != nil {
		return new(*winner.given), nil
	}
	text, err := readText(winner)
	if err != nil {
		return nil, err
	}
	command, err := parse(text, winner.source.MayCountFromZero)
	if err != nil {
		return nil, err
	}
	command.Name, command.Path, command.Scope = name, winner.path(), winner.source.Scope
	for _, hidden := range files[1:] {
		// In the home folder, the project's folders are also the user's.
		if path := hidden.path(); path != command.Path && !slices.Contains(command.Hides, path) {
			command.Hides = append(command.Hides, path)
			command.hiddenScopes = append(command.hiddenScopes, hidden.source.Scope)
		}
	}
	return command, nil
}

func readText(f file) (string, error) {
	// The file may have become a named pipe since it was listed.
	info, err := fs.Stat(f.source.FS, f.name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errNotRegular
	}
	opened, err := f.source.FS.Open(f.name)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	return textfile.ReadFrom(opened, maxFileBytes)
}

func parse(text string, mayCountFromZero bool) (*Command, error) {
	doc, err := frontmatter.Parse(text)
	if err != nil {
		return nil, err
	}
	command := &Command{
		Description:  doc.Description(),
		ArgumentHint: doc.Text("argument-hint"),
		Model:        doc.Text("model"),
		Agent:        cmp.Or(doc.Text("agent"), doc.Text("mode")),
	}
	if strings.EqualFold(command.Model, "inherit") {
		command.Model = ""
	}
	everywhere := strings.EqualFold(doc.Text("placeholders"), "everywhere")
	if !everywhere && doc.Text("placeholders") != "" {
		return nil, &frontmatter.Error{Line: doc.Line("placeholders"), Message: `placeholders can only be "everywhere"; correct or remove the line`}
	}
	options := placeholder.Options{NumbersInCode: everywhere, MayCountFromZero: mayCountFromZero}
	command.template = placeholder.Compile(doc.Body, options)
	if !everywhere && command.ArgumentHint != "" && !command.template.TakesAll() {
		options.NumbersInCode = true
		command.template = placeholder.Compile(doc.Body, options)
	}
	if command.template.Count() > maxPlaceholders {
		return nil, fmt.Errorf("holds over %d placeholders; write $$ for a dollar sign that is not one", maxPlaceholders)
	}
	return command, nil
}
