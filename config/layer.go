package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"cordon/internal/base/hclfile"
	"cordon/runtime/rights"
)

// layer reads an agent.hcl and lays it over what is loaded so far.
func (l *loader) layer(b *block) {
	c := l.cfg
	skillDirs := b.folders("skill_dirs")
	l.local = append(l.local, skillDirs...)
	c.SkillDirs = withoutRepeats(append(skillDirs, c.SkillDirs...))
	c.CommandDirs = withoutRepeats(append(b.folders("command_dirs"), c.CommandDirs...))
	c.SaveConversations = b.boolean("save_conversations", c.SaveConversations)
	if b.has("save_conversations") {
		c.origins["save_conversations"] = origin(b.where("save_conversations"))
	}
	if keep := b.integer("keep_conversations", 0); b.has("keep_conversations") {
		c.KeepConversations, c.origins["keep_conversations"] = keep, origin(b.where("keep_conversations"))
	}
	b.each("model", l.model)
	b.one("embedding", l.embedding)
	b.each("agent", l.agent)
	b.each("secret", l.secret)
	b.each("skill", l.skill)
	b.each("mcp", l.server)
	b.nested("approval", 1, nil, l.approval) // after the skills, whose sources drop earlier approvals
	b.nested("allow", 1, nil, l.allow)
	l.rules(b)
}

// rules reads what a policy and an agent.hcl have in common.
func (l *loader) rules(b *block) {
	for _, rule := range b.restrictions("deny") {
		rule.Liftable = l.file == hclfile.BuiltIn
		l.cfg.Deny = append(l.cfg.Deny, rule)
	}
	b.nested("route", 1, typedName, l.route)
	l.entries(b.value("aliases"), func(name string) (string, error) { return checkName(typedName(name)) }, l.alias)
	b.each("flow", l.flow)
	b.each("test", l.test)
}

func withoutRepeats(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// maxFolders is low because every start looks into each folder.
const maxFolders = 100

func (b *block) folders(name string) []string {
	if list, ok := b.value(name).(*hclsyntax.TupleConsExpr); ok && len(list.Exprs) > maxFolders {
		b.Fail(list.OpenRange, fmt.Sprintf("%s names more than %d folders", name, maxFolders), "Name a folder that holds them: subfolders are searched too.")
		return nil
	}
	dirs := parsedList(b, name, func(text string) (string, error) {
		dir, err := b.hostPath(text)
		if err == nil && b.holdsWorkspace(dir) {
			err = errors.New("this folder holds the workspace, which would become read-only; name a folder inside it")
		}
		return dir, err
	})
	for _, dir := range dirs {
		at := origin(b.where(name))
		b.cfg.origins[dir] = at
		b.protect(dir, at)
	}
	return dirs
}

// endpoint reads a server's address and key. The provider's usual key goes
// only to the provider's own address. The address is always filled in, so
// that a ceiling judges the one that is used.
func (b *block) endpoint(provider string) (baseURL, keyEnv string) {
	baseURL = parsed(b, "base_url", func(text string) (string, error) {
		_, err := parseAddress(text)
		return text, err
	})
	keyEnv = parsed(b, "api_key_env", parseVariable)
	usualURL, usualKey := "https://api.openai.com/v1", "OPENAI_API_KEY"
	if provider == "anthropic" {
		usualURL, usualKey = "https://api.anthropic.com", "ANTHROPIC_API_KEY"
	}
	baseURL = cmp.Or(baseURL, usualURL)
	if strings.TrimSuffix(baseURL, "/") == usualURL {
		keyEnv = cmp.Or(keyEnv, usualKey)
	}
	if keyEnv != "" {
		b.cfg.hiddenEnv = append(b.cfg.hiddenEnv, keyEnv)
	}
	b.ranges[key{b.what, b.label}] = b.at
	return baseURL, keyEnv
}

func (l *loader) model(b *block) {
	b.require("id")
	m := Model{
		Name: b.name(), Provider: cmp.Or(parsed(b, "provider", oneOf("openai", "anthropic")), "openai"), ID: parsed(b, "id", someText),
		MaxTokens: b.integer("max_tokens", 1), ContextTokens: b.integer("context_tokens", 1), Origin: b.origin(),
	}
	m.BaseURL, m.APIKeyEnv = b.endpoint(m.Provider)
	m.NoPictures = !b.boolean("pictures", true)
	if m.Provider == "openai" {
		m.API = parsed(b, "api", oneOf("chat", "responses"))
	}
	l.cfg.Models[m.Name] = m
}

func (l *loader) agent(b *block) {
	a := Agent{
		Name: b.name(), Model: parsed(b, "model", checkName), Instructions: parsed(b, "instructions", anyText),
		Skills: parsedList(b, "skills", checkName), MaxSteps: b.integer("max_steps", 1), MaxTokens: b.integer("max_tokens", 1),
		Origin: b.origin(),
	}
	l.cfg.Agents[a.Name], l.ranges[key{"agent", a.Name}] = a, b.where("model")
}

func (l *loader) secret(b *block) {
	b.require("env")
	if !hclsyntax.ValidIdentifier(b.label) {
		b.check(errors.New("a secret's name begins with a letter and has letters, digits, _ and -"))
	}
	s := Secret{Name: b.label, Env: parsed(b, "env", parseVariable), Origin: b.origin()}
	l.cfg.Secrets[s.Name], l.cfg.hiddenEnv = s, append(l.cfg.hiddenEnv, s.Env)
}

func (l *loader) skill(b *block) {
	name := b.name()
	s, known := l.cfg.Skills[name]
	source := parsed(b, "source", l.source)
	if s.Server != nil && source == "" {
		b.check(fmt.Errorf("this is the MCP server at %s; write mcp %q to change it", s.Origin, name))
	}
	if !known || source != "" {
		// What was granted or approved was meant for other code.
		s = newSkill(name)
	}
	if source != "" {
		s.Source, s.Remote, s.SourceFile = source, isRemote(source), l.file
		l.cfg.Approvals = slices.DeleteFunc(l.cfg.Approvals, func(a Approval) bool { return a.Skill == name && a.Source == "" })
		if !s.Remote {
			l.local = append(l.local, source)
			l.protect(source, b.origin())
		}
	}
	s.Enabled, s.Origin = b.boolean("enabled", s.Enabled), b.origin()
	b.provenance(&s)
	b.one("grant", func(g *block) {
		s.Grant, s.TypedPaths = g.grant(), g.grantedTypedPaths()
		s.Ask = g.ask()
		if s.Ask == nil {
			s.Ask = defaultAsk()
		}
	})
	b.one("limits", func(limits *block) { s.Limits, s.LimitsOrigin = limits.limits(), limits.origin() })
	l.cfg.Skills[name] = s
}

func (l *loader) route(b *block) {
	b.require("skill")
	r := Route{
		Name: typedName(b.name()), Skill: parsed(b, "skill", checkName),
		Keywords: parsedList(b, "keywords", someText), Examples: parsedList(b, "examples", someText),
		Priority: b.integer("priority", -math.MaxInt32), Locked: l.inPolicy, Origin: b.origin(),
	}
	earlier := l.cfg.Routes[r.Name]
	copied := earlier.DefaultKeywords && earlier.Skill == r.Skill && slices.Equal(earlier.Keywords, r.Keywords)
	r.DefaultKeywords = l.file == hclfile.BuiltIn || copied
	if l.claim(r.Name, b.at) {
		l.cfg.Routes[r.Name], l.ranges[key{"route", r.Name}] = r, b.at
	}
}

func (l *loader) alias(name string, at hcl.Range, value hclsyntax.Expression) {
	target, ok := parsedText(l, value, func(text string) (string, error) {
		text = strings.TrimSpace(text)
		return someText(strings.TrimPrefix(text, "~"))
	})
	if ok && l.claim(name, at) {
		l.cfg.Aliases[name] = Alias{Name: name, Target: target, Locked: l.inPolicy, Origin: origin(at)}
		l.ranges[key{"alias", name}] = at
	}
}

func (l *loader) flow(b *block) {
	b.require("after_reading", "network")
	l.cfg.Flows = append(l.cfg.Flows, Flow{
		Name: b.label, AfterReading: b.restrictions("after_reading"),
		Network: parsed(b, "network", oneOf("deny", "ask")), Origin: b.origin(), Default: l.file == hclfile.BuiltIn,
	})
}

func (l *loader) test(b *block) {
	t := Test{
		Name: b.label, Input: parsed(b, "input", someText), RoutesTo: parsed(b, "routes_to", someText),
		Skill: parsed(b, "skill", checkName), Expect: parsed(b, "expect", oneOf("allow", "deny")), Origin: b.origin(),
	}
	targets := 0
	for _, kind := range []rights.Kind{rights.Read, rights.Write, rights.HTTP, rights.Exec} {
		parse := someText
		if kind == rights.Read || kind == rights.Write {
			parse = l.targetPath
		}
		if target := parsed(b, string(kind), parse); b.has(string(kind)) {
			t.Kind, t.Target = kind, target
			targets++
		}
	}
	if port := b.value("listen"); port != nil {
		t.Kind, t.Target = rights.Listen, strconv.Itoa(l.wholeNumber(port, 1, math.MaxUint16))
		targets++
	}
	if b.boolean("git", false) {
		t.Kind = rights.Git
		targets++
	}
	ofRoute, ofRight := b.has("input") || b.has("routes_to"), b.has("skill") || b.has("expect") || targets > 0
	switch {
	case ofRoute && !ofRight:
		b.require("input", "routes_to")
	case !ofRoute && targets == 1:
		b.require("skill", "expect")
	default:
		b.Fail(b.at, fmt.Sprintf("Test %q must check one thing", t.Name),
			"Set input and routes_to; or skill, expect and one of read, write, http, exec, listen and git = true.")
	}
	// A policy's test stands beside any other of its name.
	if i, ok := l.testIndex[t.Name]; ok && !l.inPolicy {
		l.cfg.Tests[i] = t
		return
	}
	l.testIndex[t.Name] = len(l.cfg.Tests)
	l.cfg.Tests = append(l.cfg.Tests, t)
}
