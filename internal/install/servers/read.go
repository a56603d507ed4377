package servers

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"cordon/internal/base/textfile"
	"cordon/internal/base/words"
)

const (
	maxFileBytes = 16 << 20
	maxServers   = 100
)

// described is a server in .mcp.json, claude_desktop_config.json or their kin.
type described struct {
	Type, Command, URL string
	Args               []scalar
	Env, Headers       map[string]scalar
	Disabled           bool
}

// scalar is text, or a number or a boolean that stands for it.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"n[{`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// Read returns the servers of another program's file, in order of name, and says which
// it passes over. No error quotes a value of the file's.
func Read(file string) (entries []Entry, skipped []string, err error) {
	text, err := textfile.Read(file, maxFileBytes)
	if err != nil {
		return nil, nil, err
	}
	return parse(text)
}

func parse(text string) (entries []Entry, skipped []string, err error) {
	var content struct{ MCPServers, Servers map[string]json.RawMessage }
	err = json.Unmarshal(jsonc.ToJSON([]byte(text)), &content) // editors allow comments and spare commas
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
		return nil, nil, fmt.Errorf("line %d is not valid JSON; look for a missing comma, quote or bracket", line)
	}
	all := content.MCPServers
	if len(all) == 0 {
		all = content.Servers
	}
	if len(all) == 0 {
		return nil, nil, errors.New(`it has no servers under "mcpServers"`)
	}
	if len(all) > maxServers {
		return nil, nil, fmt.Errorf("it has more than %d servers; import them in parts", maxServers)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		entry, why := readEntry(name, all[name])
		if why != "" {
			skipped = append(skipped, fmt.Sprintf("%.64s is left out: %s", name, why))
		} else {
			entries = append(entries, entry)
		}
	}
	return entries, skipped, nil
}

func readEntry(name string, text json.RawMessage) (_ Entry, why string) {
	var d described
	switch {
	case json.Unmarshal(text, &d) != nil:
		return Entry{}, "it needs a command or a url as text, args as a list, and env and headers as objects of text"
	case d.Disabled:
		return Entry{}, "it is disabled there"
	case strings.EqualFold(d.Type, "sse") || strings.EqualFold(d.Type, "ws"):
		return Entry{}, "Cordon speaks stdio and streamable HTTP, and not " + strings.ToLower(d.Type)
	}
	e := Entry{Name: plain(name), URL: d.URL, Command: commandWords(d.Command), Variables: map[string]string{}, Headers: map[string]string{}}
	for _, word := range d.Args {
		e.Command = append(e.Command, string(word))
	}
	if len(e.Command) > 1 && path.Base(e.Command[0]) == "cordon" && slices.Contains(e.Command, "mcp") {
		return Entry{}, "it is Cordon itself"
	}
	for key, value := range d.Env {
		e.Variables[key] = string(value)
	}
	for key, value := range d.Headers {
		e.Headers[key] = string(value)
	}
	e.unread = unreadKeys(text)
	return e, ""
}

// unreadKeys names the settings that [described] has no place for, such as cwd or disabledTools.
func unreadKeys(text json.RawMessage) []string {
	var all map[string]json.RawMessage
	_ = json.Unmarshal(text, &all) // it was just read as an object
	read := []string{"type", "command", "url", "args", "env", "headers", "disabled"}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool {
		return slices.Contains(read, strings.ToLower(key)) || !isPlainName(key)
	})
}

// commandWords splits a whole command line, which some programs take. A program's path may have spaces.
func commandWords(command string) (argv []string) {
	first, _, _ := strings.Cut(command, " ")
	if strings.ContainsAny(first, `/\`) && !strings.Contains(command, " -") && isHarmless(command) {
		return []string{command}
	}
	for _, word := range words.Split(command) {
		argv = append(argv, word.Text)
	}
	return argv
}

// plain makes a server's name of any other.
func plain(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '_'
	}), "-")
}
