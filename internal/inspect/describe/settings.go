package describe

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"cordon/config"
	"cordon/internal/base/printable"
	"cordon/runtime/rights"
)

// Setting is one value in effect. Several may have one key, such as the rights of a skill.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Origin is "file:line", or empty for a value that no file set.
	Origin string `json:"origin"`
}

type settings []Setting

func (s *settings) add(key, value, origin string) {
	*s = append(*s, Setting{printable.Line(key), printable.Line(value), printable.Line(origin)})
}

func byName[T any](values map[string]T) []T {
	var sorted []T
	for _, name := range slices.Sorted(maps.Keys(values)) {
		sorted = append(sorted, values[name])
	}
	return sorted
}

// Settings lists all that is in effect but the tests. It shows no secret's value.
func Settings(c *config.Config) []Setting {
	var s settings
	s.add("workspace", c.Workspace, "")
	s.add("keep_conversations", strconv.Itoa(c.KeepConversations), c.Origin("keep_conversations"))
	s.add("save_conversations", strconv.FormatBool(c.SaveConversations), c.Origin("save_conversations"))
	for _, dir := range c.SkillDirs {
		s.add("skill_dirs", dir, c.Origin(dir))
	}
	for _, dir := range c.CommandDirs {
		s.add("command_dirs", dir, c.Origin(dir))
	}
	s.models(c)
	for _, secret := range byName(c.Secrets) {
		s.add("secret "+secret.Name, "from $"+secret.Env, secret.Origin)
	}
	for _, skill := range byName(c.Skills) {
		s.skill(c, skill)
	}
	for _, a := range c.Approvals {
		s.approval(a)
	}
	for _, rule := range c.Deny {
		s.add("deny", word(rule.Pattern), rule.Origin)
	}
	for _, flow := range c.Flows {
		verb := "deny the network"
		if flow.Network == "ask" {
			verb = "ask before using the network"
		}
		s.add("flow "+word(flow.Name), verb+" after reading "+files(flow.AfterReading...), flow.Origin)
	}
	s.routes(c)
	for _, ceiling := range c.Ceilings {
		s.ceiling(ceiling)
	}
	return s
}

// clauses joins the parts of a value, leaving out those that are not set.
type clauses []string

func (c *clauses) add(set bool, text string) {
	if set {
		*c = append(*c, text)
	}
}

func (c clauses) String() string { return strings.Join(c, "; ") }

func endpoint(id, baseURL, keyEnv string) clauses {
	parts := clauses{word(id) + " at " + word(baseURL)}
	parts.add(keyEnv != "", "sends the key in $"+keyEnv)
	return parts
}

func (s *settings) models(c *config.Config) {
	for _, m := range byName(c.Models) {
		parts := append(endpoint(m.ID, m.BaseURL, m.APIKeyEnv), m.Provider+" API")
		parts.add(m.MaxTokens > 0, fmt.Sprint("max_tokens ", m.MaxTokens))
		parts.add(m.ContextTokens > 0, fmt.Sprint("context_tokens ", m.ContextTokens))
		parts.add(m.API != "", "api "+m.API)
		parts.add(m.NoPictures, "no pictures")
		s.add("model "+m.Name, parts.String(), m.Origin)
	}
	if m, ok := c.DefaultModel(); ok {
		s.add("default model", m.Name, m.Origin)
	}
	if e := c.Embedding; e != nil && e.BaseURL != "" {
		s.add("embedding", endpoint(e.ID, e.BaseURL, e.APIKeyEnv).String(), e.Origin)
	} else if e != nil {
		s.add("embedding", clauses{e.ID + " from " + cmp.Or(e.Hub, e.Folder), "runs inside Cordon", cmp.Or(e.Digest, "not pinned")}.String(), e.Origin)
	}
	for _, a := range byName(c.Agents) {
		parts := clauses{"model " + cmp.Or(a.Model, "by default")}
		parts.add(a.Skills == nil, "every skill")
		parts.add(a.Skills != nil, "skills "+cmp.Or(words(a.Skills), "none"))
		parts.add(a.MaxSteps > 0, fmt.Sprint("max_steps ", a.MaxSteps))
		parts.add(a.MaxTokens > 0, fmt.Sprint("max_tokens ", a.MaxTokens))
		parts.add(a.Instructions != "", "instructions "+strconv.Quote(a.Instructions))
		s.add("agent "+a.Name, parts.String(), a.Origin)
	}
}

func (s *settings) skill(c *config.Config, skill config.Skill) {
	key := "skill " + skill.Name
	if skill.Server != nil {
		key = "mcp " + skill.Name
		s.server(key, skill)
	}
	if skill.Source != "" {
		s.add(key+" source", word(withoutPassword(skill.Source)), skill.Origin)
	}
	if !skill.Enabled {
		s.add(key, "disabled", skill.Origin)
		return
	}
	g := skill.Grant
	for _, line := range Grant(g, skill.TypedPaths) {
		s.add(key, "may "+line, g.Origin)
	}
	var asked, unasked []string
	note := func(kind rights.Kind, granted bool) {
		if granted && slices.Contains(skill.Ask, kind) {
			asked = append(asked, string(kind))
		} else if granted {
			unasked = append(unasked, string(kind))
		}
	}
	commandsWrite := slices.ContainsFunc(g.Exec, func(rule rights.ExecRule) bool { return len(rule.Write) > 0 || rule.Git })
	commandsAsked := slices.Contains(skill.Ask, rights.Exec) && !c.AlwaysAsks(rights.Write) // which covers their writes
	commandsSend := slices.ContainsFunc(g.Exec, func(rule rights.ExecRule) bool { return len(rule.HTTP) > 0 })
	note(rights.Write, len(g.Write) > 0 || skill.TypedPaths == "write" || commandsWrite && !commandsAsked)
	note(rights.Exec, len(g.Exec) > 0)
	note(rights.HTTP, len(g.HTTP) > 0 || commandsSend)
	var parts clauses
	parts.add(asked != nil, "asks before "+words(asked))
	parts.add(unasked != nil, "does not ask before "+words(unasked))
	if parts != nil {
		s.add(key+" ask", parts.String(), g.Origin)
	}
	if skill.LimitsOrigin != "" {
		l := c.Limits(skill.Name)
		if len(g.Exec) == 0 {
			l.CommandMemory, l.CommandDisk, l.Processes = 0, 0, 0
		}
		s.add(key+" limits", limits(l).String(), skill.LimitsOrigin)
	}
}

// server names its variables, and not their values.
func (s *settings) server(key string, skill config.Skill) {
	server := skill.Server
	address, _, _ := strings.Cut(server.URL, "?")
	var parts clauses
	parts.add(address != "", "is at "+word(address))
	parts.add(address == "", "runs "+strconv.Quote(rights.CommandLine(server.Command)))
	parts.add(skill.Packages != nil, "packages "+words(skill.Packages))
	for _, variable := range server.Variables {
		name, _, _ := strings.Cut(variable, "=")
		parts.add(true, "sets $"+name)
	}
	parts.add(server.Tools != nil, "tools "+cmp.Or(words(server.Tools), "none"))
	s.add(key+" server", parts.String(), skill.Origin)
	for _, line := range Process(server.Process) {
		s.add(key, "may "+line, skill.Grant.Origin)
	}
}

// Process is Grant for what only a server's process can be granted.
func Process(rule rights.ExecRule) []string {
	var lines clauses
	lines.add(rule.Git, "change the repository's data")
	lines.add(rule.Network, "reach any host, with no rule or record")
	lines.add(rule.Listen != nil, fmt.Sprint("listen on the ports ", rule.Listen))
	return lines
}

func withoutPassword(source string) string {
	if u, err := url.Parse(source); err == nil && u.User != nil {
		return u.Redacted()
	}
	return source
}

func limits(l config.Limits) (parts clauses) {
	size := func(name string, bytes int64) { parts.add(bytes > 0, name+" "+humanize.IBytes(uint64(bytes))) }
	size("memory", l.Memory)
	parts.add(l.Time > 0, "time "+l.Time.String())
	size("output", l.Output)
	size("disk", l.Disk)
	size("command_memory", l.CommandMemory)
	size("command_disk", l.CommandDisk)
	parts.add(l.Processes > 0, fmt.Sprint("processes ", l.Processes))
	return parts
}

func (s *settings) approval(a config.Approval) {
	add := func(thing string) { s.add("approval "+a.Skill, "no question before "+thing, a.Origin) }
	for _, name := range a.Write {
		add("writing " + word(name))
	}
	for _, request := range a.HTTP {
		add("sending " + request)
	}
	for _, argv := range a.Exec {
		add("running " + strconv.Quote(rights.CommandLine(argv)))
	}
}

func (s *settings) routes(c *config.Config) {
	for _, r := range byName(c.Routes) {
		parts := clauses{r.Skill}
		parts.add(len(r.Keywords) > 0, "keywords "+words(r.Keywords))
		parts.add(len(r.Examples) > 0, "examples "+words(r.Examples))
		parts.add(r.Priority != 0, fmt.Sprint("priority ", r.Priority))
		parts.add(r.Locked, "locked")
		s.add("route ~"+r.Name, parts.String(), r.Origin)
	}
	for _, a := range byName(c.Aliases) {
		parts := clauses{a.Target}
		parts.add(a.Locked, "locked")
		s.add("alias ~"+a.Name, parts.String(), a.Origin)
	}
}

func (s *settings) ceiling(c config.Ceiling) {
	add := func(set bool, value string) {
		if set {
			s.add("ceiling", value, c.Origin)
		}
	}
	only := func(kind rights.Kind, allowed []string) {
		add(slices.Contains(c.Restricts, kind), string(kind)+" only: "+cmp.Or(strings.Join(allowed, "; "), "nothing"))
	}
	g := c.Grant
	only(rights.Read, []string{files(g.Read...)})
	only(rights.Write, []string{files(g.Write...)})
	only(rights.Env, g.Env)
	only(rights.HTTP, Grant(rights.Grant{HTTP: g.HTTP}, ""))
	only(rights.Exec, Grant(rights.Grant{Exec: g.Exec}, ""))
	add(len(g.Deny) > 0, "denies "+files(g.Deny...))
	for _, kind := range c.Forbid {
		add(true, "forbids "+string(kind))
	}
	for _, kind := range c.Ask {
		add(true, "always asks before "+string(kind))
	}
	add(c.TypedPaths != "", "typed_paths at most "+c.TypedPaths)
	add(c.Models != nil, "models only: "+cmp.Or(words(c.Models), "nothing"))
	add(c.Sources != nil, "sources only: "+cmp.Or(words(c.Sources), "nothing"))
	add(c.Servers != nil, "MCP servers only: "+cmp.Or(words(c.Servers), "nothing"))
	add(c.Limits != config.Limits{}, "limits at most: "+limits(c.Limits).String())
	add(c.ConfinedOnly, "forbids unconfined commands")
	add(c.RequireWall, "requires the second wall")
}
