package config

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"cordon/runtime/rights"
)

// Approval holds saved answers. It silences questions and grants nothing.
type Approval struct {
	Skill string
	// Workspace is the one folder in which the answers hold, or empty for all.
	Workspace string
	// Source, if set, is the one source of the skill for which they hold. Without
	// it they end where a later layer gives the skill a source.
	Source string
	// Write holds exact paths, in the form that package rights takes.
	Write []string
	// HTTP holds entries of the form "GET https://host". The method * covers
	// all requests of the skill's commands.
	HTTP []string
	// Exec holds exact command lines, word by word.
	Exec   [][]string
	Origin string
}

// ApprovedWrite reports whether a change to the file at name needs no question.
func (c *Config) ApprovedWrite(skill, name string) bool {
	return !rights.NeedsPerson(name) &&
		c.approved(skill, rights.Write, func(a Approval) bool { return slices.Contains(a.Write, name) })
}

// ApprovedHTTP reports whether a request needs no question. Only its method,
// scheme, host and port count. It says nothing of flow rules.
func (c *Config) ApprovedHTTP(skill, method, rawURL string) bool {
	u, err := url.Parse(rawURL)
	return err == nil &&
		c.approved(skill, rights.HTTP, func(a Approval) bool { return slices.Contains(a.HTTP, methodAndOrigin(method, u)) })
}

// ApprovedExec reports whether exactly this command needs no question.
func (c *Config) ApprovedExec(skill string, argv []string) bool {
	return c.approved(skill, rights.Exec, func(a Approval) bool {
		return slices.ContainsFunc(a.Exec, func(saved []string) bool { return slices.Equal(saved, argv) })
	})
}

// AlwaysAsks reports whether a policy has kind asked about, so that saving an
// approval would have no effect.
func (c *Config) AlwaysAsks(kind rights.Kind) bool {
	return slices.ContainsFunc(c.Ceilings, func(ceiling Ceiling) bool { return slices.Contains(ceiling.Ask, kind) })
}

func (c *Config) approved(skill string, kind rights.Kind, covers func(Approval) bool) bool {
	return !c.AlwaysAsks(kind) &&
		slices.ContainsFunc(c.Approvals, func(a Approval) bool { return a.Skill == skill && covers(a) })
}

func methodAndOrigin(method string, u *url.URL) string {
	defaultPort := ":443"
	if u.Scheme == "http" {
		defaultPort = ":80"
	}
	return strings.ToUpper(method) + " " + u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

func parseApprovedHTTP(text string) (string, error) {
	if words := strings.Fields(text); len(words) == 2 {
		if u, err := parseAddress(words[1]); err == nil && strings.Trim(u.Path, "/") == "" {
			return methodAndOrigin(words[0], u), nil
		}
	}
	return "", errors.New(`write a method and an address with no path, such as "GET https://example.com"`)
}

func (l *loader) approval(b *block) {
	a := Approval{Skill: b.name(), Workspace: parsed(b, "workspace", l.hostPath), Source: parsed(b, "source", l.identity), Origin: b.origin()}
	a.Write = parsedList(b, "write", func(name string) (string, error) {
		name, err := l.targetPath(name)
		return path.Clean(name), err
	})
	a.HTTP = parsedList(b, "http", parseApprovedHTTP)
	for _, command := range l.items(b.value("exec")) {
		if argv := parsedItems(l, command, anyText); len(argv) > 0 {
			a.Exec = append(a.Exec, argv)
		}
	}
	if l.holdsIn(a.Workspace) {
		l.cfg.Approvals = append(l.cfg.Approvals, a)
	}
}
