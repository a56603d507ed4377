package gitrepo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A setting is one variable of a configuration file.
type setting struct {
	// section has its subsection after a dot. But for that, it and name are in lower case.
	section, name, value string
}

func (s setting) key() string { return s.section + "." + s.name }

// pattern returns the key with * for its subsection.
func (s setting) pattern() string {
	if section, _, has := strings.Cut(s.section, "."); has {
		return section + ".*." + s.name
	}
	return s.key()
}

// A config is a configuration file, with the place of each setting so that an
// edit can leave the rest as a person wrote it.
type config struct {
	text     string
	settings []setting
	places   []place
}

type span struct{ start, end int }

// place holds where a setting stands, up to its line end, and where its header does.
type place struct{ setting, header span }

// config returns an empty one for a file that is missing or not valid.
func (t *tree) config(name string) config {
	c, _ := t.readConfig(name)
	return c
}

func (t *tree) readConfig(name string) (config, error) {
	if t.kind(name) == absent {
		return config{}, nil
	}
	data, err := t.read(name, maxTextBytes)
	if err != nil {
		return config{}, err
	}
	return parseConfig(string(data))
}

func (c config) get(key string) string {
	for _, s := range slices.Backward(c.settings) {
		if s.key() == key {
			return s.value
		}
	}
	return ""
}

const maxSectionBytes = 4096

type configParser struct {
	text string
	at   int
}

// next returns a line end at the end of the text, as git's reader does.
func (p *configParser) next() byte {
	if strings.HasPrefix(p.text[min(p.at, len(p.text)):], "\r\n") {
		p.at++
	}
	p.at++
	if p.at > len(p.text) {
		return '\n'
	}
	return p.text[p.at-1]
}

func isBlank(c byte) bool  { return c == ' ' || c == '\t' || c == '\r' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func inName(c byte) bool   { return isLetter(c) || '0' <= c && c <= '9' || c == '-' }

func parseConfig(text string) (config, error) {
	if strings.Contains(text, "\x00") {
		return config{}, errors.New("it is not text")
	}
	c := config{text: text}
	p := configParser{text: text, at: len(text) - len(strings.TrimPrefix(text, "\ufeff"))}
	var section string
	var header span
	for p.at < len(text) {
		start, valid := p.at, true
		switch first := p.next(); {
		case first == '\n' || isBlank(first):
		case first == '#' || first == ';':
			p.skipLine()
		case first == '[':
			section, valid = p.section()
			header = span{start, p.at}
		case isLetter(first) && section != "":
			p.at = start
			s := setting{section: section}
			s.name, s.value, valid = p.variable()
			c.settings = append(c.settings, s)
			c.places = append(c.places, place{span{start, min(p.at-1, len(text))}, header})
		default:
			valid = false
		}
		if !valid {
			return config{}, fmt.Errorf("line %d is not valid", 1+strings.Count(text[:start], "\n"))
		}
	}
	return c, nil
}

func (p *configParser) skipLine() {
	for c := p.next(); c != '\n'; {
		c = p.next()
	}
}

func (p *configParser) section() (section string, valid bool) {
	var name []byte
	c := p.next()
	for ; inName(c) || c == '.'; c = p.next() {
		name = append(name, c)
	}
	section = strings.ToLower(string(name))
	if !isBlank(c) {
		return section, c == ']' && isSection(section)
	}
	for isBlank(c) {
		c = p.next()
	}
	if c != '"' {
		return "", false
	}
	var subsection []byte
	for c = p.next(); c != '"'; c = p.next() {
		if c == '\\' {
			c = p.next()
		}
		if c == '\n' {
			return "", false
		}
		subsection = append(subsection, c)
	}
	section += "." + string(subsection)
	return section, p.next() == ']' && isSection(section)
}

func isSection(section string) bool {
	return section != "" && section[0] != '.' && len(section) <= maxSectionBytes
}

// variable reads to the end of a line. A name alone means true.
func (p *configParser) variable() (name, value string, valid bool) {
	start := p.at
	for p.at < len(p.text) && inName(p.text[p.at]) {
		p.at++
	}
	name = strings.ToLower(p.text[start:p.at])
	c := p.next()
	for c == ' ' || c == '\t' {
		c = p.next()
	}
	if c != '=' {
		return name, "true", c == '\n'
	}
	value, valid = p.value()
	return name, value, valid
}

func (p *configParser) value() (string, bool) {
	var value, blanks []byte
	for quoted := false; ; {
		switch c := p.next(); {
		case c == '\n':
			return string(value), !quoted
		case !quoted && (c == '#' || c == ';'):
			p.skipLine()
			return string(value), true
		case !quoted && isBlank(c):
			if len(value) > 0 {
				blanks = append(blanks, c)
			}
		default:
			value, blanks = append(value, blanks...), blanks[:0]
			if c == '"' {
				quoted = !quoted
			} else if c != '\\' {
				value = append(value, c)
			} else if c = p.next(); c == '\n' && p.at < len(p.text) {
				continue
			} else if i := strings.IndexByte(`ntb\"`, c); i >= 0 {
				value = append(value, "\n\t\b\\\""[i])
			} else {
				return "", false
			}
		}
	}
}

var (
	escapeSubsection = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	escapeValue      = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\b", `\b`)
)

func (s setting) header() string {
	if section, subsection, has := strings.Cut(s.section, "."); has {
		return "[" + section + ` "` + escapeSubsection.Replace(subsection) + `"]`
	}
	return "[" + s.section + "]"
}

func (s setting) line() string {
	value := escapeValue.Replace(s.value)
	if strings.ContainsAny(value, "#;\r") || strings.Trim(value, " ") != value {
		value = `"` + value + `"`
	}
	return "\t" + s.name + " = " + value
}

func formatConfig(settings []setting) string {
	var text strings.Builder
	for i, s := range settings {
		if i == 0 || s.section != settings[i-1].section {
			text.WriteString(s.header() + "\n")
		}
		text.WriteString(s.line() + "\n")
	}
	return text.String()
}

// edit returns the text without the settings at the indexes in remove, and with
// those of add. It writes each new line itself: no byte of a command's file lands,
// so it does not matter if git would have read that file in another way.
func (c config) edit(remove map[int]bool, add []setting) string {
	last, inUse := map[string]int{}, map[span]bool{}
	for i, s := range c.settings {
		last[s.section] = i
		inUse[c.places[i].header] = inUse[c.places[i].header] || !remove[i]
	}
	after := map[int][]setting{}
	var atEnd []setting
	for _, s := range add {
		if i, has := last[s.section]; has {
			after[i] = append(after[i], s)
			inUse[c.places[i].header] = true
		} else {
			atEnd = append(atEnd, s)
		}
	}
	var text strings.Builder
	at := 0
	cut := func(s span) {
		before := strings.TrimRight(c.text[at:s.start], " \t")
		if strings.HasPrefix(c.text[s.end:], "\n") {
			before = strings.TrimSuffix(before, "\n")
		}
		text.WriteString(before)
		at = s.end
	}
	for i, p := range c.places {
		if !inUse[p.header] && at <= p.header.start {
			cut(p.header)
		}
		if remove[i] {
			cut(p.setting)
		}
		text.WriteString(c.text[at:p.setting.end])
		at = p.setting.end
		for _, s := range after[i] {
			text.WriteString("\n" + s.line())
		}
	}
	edited := text.String() + c.text[at:]
	if edited != "" && !strings.HasSuffix(edited, "\n") {
		edited += "\n"
	}
	return edited + formatConfig(atEnd)
}
