package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"cordon/internal/base/pkgname"
	"cordon/runtime/rights"
)

// Server is an MCP server. Its grant, limits and packages are those of the [Skill] that holds it.
type Server struct {
	// Command is nil for a server at a URL. In it and in Variables, ${data} and
	// ${workspace} stand for the server's private folder and the workspace.
	Command []string
	URL     string
	// Variables holds NAME=value.
	Variables []string
	// Tools is nil for all.
	Tools []string
	// Script is the absolute path of the file that Command runs, if it names one.
	Script string
	// Process holds the Git, Network and Listen of its grant.
	Process rights.ExecRule

	// endpoint allows the requests to URL.
	endpoint rights.HTTPRule
}

const serverIdentity = "mcp:"

// Identity names the code that a skill's name stands for, so that a saved answer holds for no other.
func (s Skill) Identity() string {
	if s.Server == nil {
		return s.Source
	}
	address, _, _ := strings.Cut(s.Server.URL, "?")
	return serverIdentity + filepath.ToSlash(address+rights.CommandLine(slices.Concat(s.Packages, s.Server.Command)))
}

// identity reads the source of an approval or allow block.
func (l *loader) identity(text string) (string, error) {
	if strings.HasPrefix(text, serverIdentity) {
		return text, nil
	}
	return l.source(text)
}

// Servers returns the MCP servers, also those that are off, in order of name.
func (c *Config) Servers() (servers []Skill) {
	for _, s := range c.Skills {
		if s.Server != nil {
			servers = append(servers, s)
		}
	}
	slices.SortFunc(servers, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return servers
}

func (l *loader) server(b *block) {
	name := b.name()
	if strings.ContainsAny(name, ".:?") {
		b.check(errors.New("a server's name has only letters, digits, _ and -"))
	}
	s, known := l.cfg.Skills[name]
	defines := b.has("command") || b.has("url")
	switch {
	case known && s.Server == nil && strings.HasPrefix(s.Origin, l.file+":"):
		b.check(fmt.Errorf("the skill block at %s has this name; rename one of them", s.Origin))
	case b.has("command") && b.has("url"), !defines && s.Server == nil:
		b.Fail(b.at, "A server needs either a command or a url", `Set one of them, such as command = ["my-server", "--stdio"].`)
	}
	server := Server{}
	if defines || s.Server == nil { // what was granted or approved was meant for other code
		s = newSkill(name)
		s.SourceFile, s.Ask = l.file, serverAsk()
		l.cfg.Approvals = slices.DeleteFunc(l.cfg.Approvals, func(a Approval) bool { return a.Skill == name && a.Source == "" })
		if b.has("url") {
			b.remoteServer(&server)
		} else {
			s.Packages = b.localServer(&server)
		}
	} else {
		server = *s.Server
	}
	if tools := parsedList(b, "tools", someText); tools != nil {
		server.Tools = tools
	}
	s.Server, s.Enabled, s.Origin = &server, b.boolean("enabled", s.Enabled), b.origin()
	if defines || b.hasBlock("grant") {
		s.Grant, s.Ask, server.Process = rights.Grant{}, serverAsk(), rights.ExecRule{}
		b.one("grant", func(g *block) { g.serverGrant(&s) })
		s.Grant.HTTP = server.withEndpoint(s.Grant.HTTP)
	}
	b.one("limits", func(limits *block) { s.Limits, s.LimitsOrigin = limits.limits(), limits.origin() })
	if defines {
		l.guardScript(s)
	}
	l.cfg.Skills[name] = s
}

// serverAsk leaves out exec: whoever wrote the block means its command to run.
func serverAsk() []rights.Kind { return []rights.Kind{rights.Write} }

func (b *block) hasBlock(blockType string) bool {
	return slices.ContainsFunc(b.body.Blocks, func(nested *hclsyntax.Block) bool { return nested.Type == blockType })
}

func (b *block) serverGrant(s *Skill) {
	s.Grant = rights.Grant{HTTP: b.httpRules(true), Origin: b.origin()}
	if ask := b.ask(); ask != nil {
		s.Ask = ask
	}
	if s.Server.URL != "" {
		b.what = "the grant of a server at a url"
		return
	}
	s.Grant.Read, s.Grant.Write, s.Grant.Deny = b.paths("read"), b.paths("write"), b.restrictions("deny")
	s.Grant.Env = parsedList(b, "env", parseVariablePattern)
	s.Server.Process = rights.ExecRule{Git: b.boolean("git", false), Network: b.boolean("network", false), Listen: b.ports("listen")}
}

func (b *block) remoteServer(server *Server) {
	server.endpoint = rights.HTTPRule{Methods: []string{"POST", "GET", "DELETE"}, Headers: b.headers(), Origin: origin(b.where("url"))}
	server.URL = parsed(b, "url", func(text string) (string, error) {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.Contains(u.Host, "*") {
			return "", errors.New(`write an address such as "https://example.com/mcp", with no user name`)
		}
		server.endpoint.Pattern = u.Scheme + "://" + u.Host + rights.Literal(cmp.Or(u.EscapedPath(), "/"))
		return text, rights.CheckHTTP(server.endpoint.Pattern)
	})
}

// withEndpoint puts the rule for the server's own URL first. It takes the headers
// and the trust of the written rules for that address, whatever methods they name.
func (s *Server) withEndpoint(written []rights.HTTPRule) []rights.HTTPRule {
	if s.URL == "" {
		return written
	}
	own := s.endpoint
	own.Headers = map[string][]rights.HeaderPart{}
	for _, rule := range slices.Backward(written) {
		rule.Methods = nil
		alone := rights.Rights{Grant: rights.Grant{HTTP: []rights.HTTPRule{rule}}}
		if decision, _ := alone.HTTP("GET", s.URL); decision.Allowed {
			own.Trusted = own.Trusted || rule.Trusted
			maps.Copy(own.Headers, rule.Headers)
		}
	}
	maps.Copy(own.Headers, s.endpoint.Headers)
	return append([]rights.HTTPRule{own}, written...)
}

// Endpoint returns the one rule that a server needs to be reached, or none.
func (s *Server) Endpoint(grant rights.Grant) []rights.HTTPRule {
	if s.URL == "" {
		return nil
	}
	return grant.HTTP[:1:1]
}

func (b *block) localServer(server *Server) (packages []string) {
	var argv []string
	for _, item := range b.items(b.value("command")) {
		argv = append(argv, b.withFolders(item))
	}
	launched, command, err := pkgname.Launched(argv)
	if err == nil && b.has("command") && (len(argv) == 0 || argv[0] == "") {
		err = errors.New("name a program")
	}
	if err != nil {
		b.Fail(b.where("command"), "This command cannot be used", sentence(err))
		return nil
	}
	b.entries(b.value("variables"), parseVariable, func(name string, _ hcl.Range, value hclsyntax.Expression) {
		server.Variables = append(server.Variables, name+"="+b.withFolders(value))
	})
	server.Command = command
	if launched == nil {
		b.findScript(server)
	}
	return slices.Concat(launched, b.packages()) // the later of two with one name counts
}

// withFolders reads a text in which only ${data} and ${workspace} may be inserted.
func (b *block) withFolders(expr hclsyntax.Expression) string {
	pieces, _ := b.pieces(expr)
	var text strings.Builder
	for _, piece := range pieces {
		if word := hcl.ExprAsKeyword(piece); word == "data" || word == "workspace" {
			text.WriteString("${" + word + "}")
		} else if _, isText := piece.(*hclsyntax.LiteralValueExpr); isText {
			part, _ := b.text(&hclsyntax.TemplateWrapExpr{Wrapped: piece})
			text.WriteString(part)
		} else {
			b.Fail(piece.Range(), "Only ${data} and ${workspace} can be inserted here",
				`A server never holds a secret. Give it any text, such as "supplied-by-cordon", and put ${secret.NAME} in the headers of an http block of its grant.`)
		}
	}
	return text.String()
}

var scriptEndings = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".jar"}

// findScript treats the file that a command runs as a skill's source is treated: it
// is found from the folder of the agent.hcl, is trusted with it, and no skill may change it.
func (b *block) findScript(server *Server) {
	for i, word := range server.Command {
		isPath := i == 0 && strings.ContainsAny(word, `/\`) && !strings.HasPrefix(word, "@")
		isScript := i > 0 && slices.Contains(scriptEndings, filepath.Ext(word))
		if (isPath || isScript) && !strings.Contains(word, "${") {
			path, err := b.hostPath(word)
			if info, missing := os.Stat(path); err != nil || isScript && (missing != nil || !info.Mode().IsRegular()) {
				return
			}
			server.Script = path
			if strings.HasPrefix(word, "~") || filepath.Dir(b.file) != b.cfg.Workspace {
				server.Command[i] = path
			}
		}
		if i > 0 && !strings.HasPrefix(word, "-") {
			break
		}
	}
}

func (l *loader) guardScript(s Skill) {
	if script := s.Server.Script; script != "" {
		l.protect(script, s.Origin)
		if strings.HasPrefix(script, l.cfg.Workspace+string(filepath.Separator)) {
			l.local = append(l.local, script)
		}
	}
}

func parseServerPattern(text string) (string, error) {
	if isRemote(text) && !strings.Contains(text, " ") {
		return text, checkAddressPattern(text)
	}
	return text, rights.CheckExec(text)
}

// checkServer holds a server to the ceilings. One that says where code may come
// from, and nothing of servers, allows none.
func (c *Config) checkServer(s Skill) error {
	for _, ceiling := range c.Ceilings {
		if ceiling.Servers == nil && ceiling.Sources == nil && ceiling.Signers == nil {
			continue
		}
		parts := [][]string{s.Server.Command}
		for _, name := range s.Packages {
			parts = append(parts, []string{name})
		}
		for _, words := range parts {
			if !slices.ContainsFunc(ceiling.Servers, func(pattern string) bool { return s.Server.matches(pattern, words) }) {
				address, _, _ := strings.Cut(s.Server.URL, "?")
				return refusal(ceiling, "the MCP server "+address+strings.Join(words, " "), ceiling.Servers)
			}
		}
	}
	return nil
}

func (s *Server) matches(pattern string, words []string) bool {
	if s.URL != "" {
		address, _, _ := strings.Cut(s.URL, "?")
		return pattern == "**" || isRemote(pattern) && rights.MatchesAddress(pattern, address)
	}
	alone := rights.Rights{Grant: rights.Grant{Exec: []rights.ExecRule{{Pattern: pattern}}}}
	decision, _ := alone.Exec(words)
	return decision.Allowed
}

// With returns the configuration as it would be if text were added to file. Nothing is written.
func (c *Config) With(file, text string) (*Config, error) {
	opts := c.opts
	opts.addedTo, opts.added = file, text
	return Load(opts)
}
