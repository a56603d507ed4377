// Package describe puts rights and settings into plain words. Each text that it
// returns is one line, and safe for a terminal.
package describe

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cordon/internal/base/printable"
	"cordon/runtime/rights"
)

// Grant returns one line for each right, completing "The skill may …".
func Grant(g rights.Grant, typedPaths string) []string {
	var lines []string
	add := func(line string) { lines = append(lines, printable.Line(line)) }
	for _, rule := range g.Read {
		add("read " + files(rule))
	}
	for _, rule := range g.Write {
		add("read and write " + writable(rule))
	}
	switch typedPaths {
	case "read":
		add("read the paths that you type as its arguments")
	case "write":
		add("read and write the paths that you type as its arguments")
	}
	for _, name := range g.Env {
		if strings.Contains(name, "*") {
			add("see the environment variables that match " + name)
		} else {
			add("see the environment variable " + name)
		}
	}
	for _, rule := range g.HTTP {
		if rule.Methods == nil || len(rule.Methods) > 0 {
			add(requests(rule))
		}
	}
	for _, rule := range g.Exec {
		add(commands(rule))
		for _, http := range rule.HTTP {
			if http.Methods == nil || len(http.Methods) > 0 {
				add("let " + command(rule) + " " + requests(http))
			}
		}
	}
	if len(lines) > 0 {
		for _, rule := range g.Deny {
			add("never touch " + files(rule))
		}
	}
	return lines
}

// word quotes text that could be taken for more than one word of the sentence.
func word(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || r == '"' || !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func words(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = word(text)
	}
	return strings.Join(quoted, ", ")
}

func files(rules ...rights.PathRule) string {
	var texts []string
	for _, rule := range rules {
		switch pattern := rule.Pattern; {
		case pattern == "**":
			texts = append(texts, "every file in the workspace (**)")
		case strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "../") || filepath.IsAbs(pattern):
			texts = append(texts, word(pattern)+" (not limited to the workspace)")
		default:
			texts = append(texts, word(pattern))
		}
	}
	return strings.Join(texts, ", ")
}

// requests names a rule's headers and secrets, but not a header's own text, which may be a key.
func requests(rule rights.HTTPRule) string {
	text := "send GET requests to "
	if slices.Contains(rule.Methods, "*") {
		text = "send any request to "
	} else if rule.Methods != nil {
		text = "send " + strings.Join(rule.Methods, ", ") + " requests to "
	}
	text += word(rule.Pattern)
	if AnyHost(rule) {
		text += " (any public host)"
	}
	if rule.Trusted {
		text += ", trusted with what was read"
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Headers)) {
		var secrets []string
		for _, part := range rule.Headers[name] {
			if part.Secret != "" {
				secrets = append(secrets, part.Secret)
			}
		}
		if secrets == nil {
			text += ", with the header " + name
		} else {
			text += fmt.Sprintf(", with the secret %s in the header %s", words(secrets), name)
		}
	}
	return text
}

// AnyHost reports whether a rule's host is *.
func AnyHost(rule rights.HTTPRule) bool {
	_, rest, _ := strings.Cut(rule.Pattern, "://")
	return strings.HasPrefix(rest, "*") && !strings.HasPrefix(rest, "*.")
}

// Unwritable reports whether all that a rule names is protected in every workspace.
func Unwritable(rule rights.PathRule) bool {
	g := rights.Grant{Write: []rights.PathRule{rule}}
	return (&rights.Rights{Workspace: "/workspace", Grant: g}).Refused(g).Write != nil
}

func writable(rules ...rights.PathRule) string {
	texts := make([]string, len(rules))
	for i, rule := range rules {
		texts[i] = files(rule)
		if Unwritable(rule) {
			texts[i] += " (protected: it cannot be written)"
		}
	}
	return strings.Join(texts, ", ")
}

func command(rule rights.ExecRule) string {
	if strings.TrimSpace(rule.Pattern) == "**" {
		return "any command"
	}
	return strconv.Quote(rule.Pattern)
}

func commands(rule rights.ExecRule) string {
	text := "run " + command(rule)
	if len(rule.Read) > 0 {
		text += ", reading " + files(rule.Read...)
	}
	if len(rule.Write) > 0 {
		text += ", writing " + writable(rule.Write...)
	}
	if rule.Git {
		text += ", changing git's data"
	}
	for _, port := range rule.Listen {
		text += ", listening on port " + strconv.Itoa(port)
	}
	if rule.Network {
		text += ", with the network"
	}
	return text
}
