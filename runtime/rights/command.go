package rights

import (
	"slices"
	"strconv"
	"strings"
)

// Command is a command that is allowed.
type Command struct {
	// Files says what the command may read and write.
	Files *Rights
	// Network is all of the machine's network, which no rule then narrows.
	Network bool
	// Unconfined decides whether it may run where it cannot be confined.
	Unconfined Decision
	// Git is whether it may change a repository's data.
	Git bool
	// Web decides its requests, by its HTTP and Address. It is nil if the
	// command may send none.
	Web *Rights

	skill *Rights
	rules *execRules // a pointer keeps Command comparable
}

// execRules are the rules that match one command.
type execRules struct {
	granted *ExecRule
	// requested is nil if the skill has no request.
	requested *ExecRule
	// ceilings has an entry for each ceiling, nil where it does not restrict Exec.
	ceilings []*ExecRule
}

func (r *Rights) command(line string, rules execRules) *Command {
	r, rules = r.forCommand(rules)
	c := &Command{skill: r, rules: &rules}
	c.Files = c.files()
	c.Network = c.DecideNetwork().Allowed
	c.Git = c.DecideGit().Allowed
	if web := c.web(); len(web.Grant.HTTP) > 0 && !web.lacksHTTP() {
		c.Web = web
	}
	c.Unconfined = Decision{Allowed: true, Skill: r.Skill, Kind: Exec, Target: line}
	if r.program != nil && !r.isServer {
		c.Unconfined = c.Unconfined.refuse(NeedsSandbox, "", "")
	}
	for _, ceiling := range r.Ceilings {
		if ceiling.ConfinedOnly {
			c.Unconfined = c.Unconfined.refuse(AboveCeiling, "", ceiling.Origin)
		}
	}
	return c
}

// Requested returns the pattern of the request's rule for the command, or "".
func (c *Command) Requested() string {
	if c.rules == nil || c.rules.requested == nil {
		return ""
	}
	return c.rules.requested.Pattern
}

// Listen returns the ports to publish on the host's loopback.
func (c *Command) Listen() (ports []int) {
	if c.rules == nil {
		return nil
	}
	for _, port := range c.rules.granted.Listen {
		if c.DecideListen(port).Allowed && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

func (c *Command) files() *Rights {
	r := c.skill
	files := &Rights{
		Skill: r.Skill, Workspace: r.Workspace, Deny: r.Deny, Ceilings: slices.Clone(r.Ceilings),
		Grant: c.rules.granted.files(r.Grant), exec: c.execBlock(),
		Protected: slices.Concat(r.Protected, commandProtected),
	}
	if r.program != nil {
		files.TypedRead, files.TypedWrite = r.TypedRead, r.TypedWrite
	}
	if c.rules.requested != nil {
		files.Request = new(c.rules.requested.files(*r.Request))
	}
	for _, rule := range c.rules.ceilings {
		if rule != nil {
			files.Ceilings = append(files.Ceilings, rule.asCeiling())
		}
	}
	files.installs = len(c.rules.granted.HTTP) > 0
	return files
}

// files returns the file rights of a command run under this rule of g.
func (rule *ExecRule) files(g Grant) Grant {
	return Grant{Read: slices.Concat(g.Read, g.Write, rule.Read), Write: rule.Write, Deny: g.Deny, Origin: rule.Origin}
}

func (rule *ExecRule) asCeiling() Ceiling {
	c := Ceiling{Grant: Grant{Read: rule.Read, Write: rule.Write}, Origin: rule.Origin}
	if rule.Read != nil {
		c.Restricts = append(c.Restricts, Read)
	}
	if rule.Write != nil {
		c.Restricts = append(c.Restricts, Write)
	}
	return c
}

// leavesNetwork reports whether the ceiling, whose rule for a command is rule,
// lets that command have the whole network.
func (c Ceiling) leavesNetwork(rule *ExecRule) bool {
	return !c.forbids(HTTP) && !c.restricts(HTTP) && (rule == nil || rule.Network)
}

// decide allows what each ceiling leaves, the grant gives and the request asks for.
func (c *Command) decide(d Decision, leaves func(Ceiling, *ExecRule) bool, granted bool, requests func(*ExecRule) bool) Decision {
	d.Skill, d.Exec = c.skill.Skill, c.execBlock()
	for i, ceiling := range c.skill.Ceilings {
		if !leaves(ceiling, c.rules.ceilings[i]) {
			return d.refuse(AboveCeiling, "", ceiling.Origin)
		}
	}
	if !granted {
		return d.refuse(NotGranted, "", c.rules.granted.Origin)
	}
	if c.rules.requested != nil && !requests(c.rules.requested) {
		return d.refuse(NotRequested, "", c.rules.requested.Origin)
	}
	return d.allow(c.rules.granted.Pattern, c.rules.granted.Origin)
}

// DecideNetwork gives the reason for the field Network.
func (c *Command) DecideNetwork() Decision {
	return c.decide(Decision{Kind: HTTP}, Ceiling.leavesNetwork, c.rules.granted.Network, func(rule *ExecRule) bool { return rule.Network })
}

// DecideListen decides whether port is published.
func (c *Command) DecideListen(port int) Decision {
	leaves := func(ceiling Ceiling, rule *ExecRule) bool {
		return ceiling.leavesNetwork(rule) || !ceiling.forbids(HTTP) && rule != nil && slices.Contains(rule.Listen, port)
	}
	requests := func(rule *ExecRule) bool { return rule.Network || slices.Contains(rule.Listen, port) }
	return c.decide(Decision{Kind: Listen, Target: strconv.Itoa(port)}, leaves, slices.Contains(c.rules.granted.Listen, port), requests)
}

// DecideGit gives the reason for the field Git. A ceiling takes it away if it
// bounds commands, or leaves .git out of what may be written, unless its rule says Git.
func (c *Command) DecideGit() Decision {
	leaves := func(ceiling Ceiling, rule *ExecRule) bool {
		under := &Rights{Workspace: c.skill.Workspace, Ceilings: []Ceiling{ceiling}}
		if rule == nil {
			return under.ceilingsCover(Write, ".git")
		}
		under.Ceilings = append(under.Ceilings, rule.asCeiling())
		return rule.Git && !ceiling.forbids(Write) && under.ceilingsCover(Read, ".git")
	}
	return c.decide(Decision{Kind: Git, Target: "the repository"}, leaves, c.rules.granted.Git, func(rule *ExecRule) bool { return rule.Git })
}

// ceilingsCover reports whether the ceilings leave the folder at name, and all
// below it, to be read, or written.
func (r *Rights) ceilingsCover(kind Kind, name string) bool {
	rules := r.paths()
	p := locate(rules.workspace, name)
	return !slices.ContainsFunc(rules.access(kind).ceilings, func(b bound) bool { return b.patterns.find(p, glob.coversAll) == nil })
}

// web returns the rights that decide the command's requests. A ceiling that
// takes the network from it leaves only what its exec rule names.
func (c *Command) web() *Rights {
	r := c.skill
	web := &Rights{Skill: r.Skill, Workspace: r.Workspace, Grant: Grant{HTTP: c.rules.granted.HTTP, Origin: c.rules.granted.Origin}}
	web.exec = c.execBlock()
	if rule := c.rules.requested; rule != nil && !rule.Network {
		web.Request = &Grant{HTTP: rule.HTTP, Origin: rule.Origin}
	}
	for i, ceiling := range r.Ceilings {
		web.Ceilings = append(web.Ceilings, ceiling)
		switch rule := c.rules.ceilings[i]; {
		case ceiling.leavesNetwork(rule), r.isServer && rule == nil:
		case rule == nil:
			web.Ceilings = append(web.Ceilings, Ceiling{Forbid: []Kind{HTTP}, Origin: ceiling.Origin})
		default:
			web.Ceilings = append(web.Ceilings, Ceiling{Grant: Grant{HTTP: rule.HTTP}, Restricts: []Kind{HTTP}, Origin: rule.Origin})
		}
	}
	return web
}

// lacksHTTP reports whether the request or a ceiling leaves no request at all.
func (r *Rights) lacksHTTP() bool {
	return r.Request != nil && len(r.Request.HTTP) == 0 ||
		slices.ContainsFunc(r.Ceilings, func(c Ceiling) bool { return c.forbids(HTTP) || c.restricts(HTTP) && len(c.Grant.HTTP) == 0 })
}

// HTTP decides one hop of a request as Web does. Where Web is nil it says why.
func (c *Command) HTTP(method, rawURL string) (Decision, *Request) {
	return c.web().HTTP(method, rawURL)
}

// SystemFolders returns the folders that every confined command can read.
func SystemFolders() []string {
	return []string{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"}
}

// ReadsAsSystem reports whether name lies in one of the [SystemFolders], and in
// none of the [Rights.DeniedPlaces]. Nothing else bounds reading there.
func (c *Command) ReadsAsSystem(name string) bool {
	holds := func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }
	return slices.ContainsFunc(SystemFolders(), holds) && !slices.ContainsFunc(c.Files.DeniedPlaces(), holds)
}
