// Package rights decides what a skill may do. It is the only place that does:
// the file system, the brokers and `cordon why` all ask here.
//
// A skill's rights are its request ∩ its grant ∩ every ceiling, less every
// deny. The zero value of each type allows nothing. The package does no I/O,
// so callers resolve symbolic links before they ask.
//
// Paths are slash-separated: relative to the workspace ("." is its root), or
// absolute. Patterns are written the same way, with *, ?, [a-z], {a,b} and **;
// a trailing slash stands for "/**".
package rights

import (
	"slices"
	"sync"
)

// Kind is a kind of right.
type Kind string

// The kinds of right.
const (
	Read  Kind = "read"
	Write Kind = "write"
	HTTP  Kind = "http"
	Exec  Kind = "exec"
	Env   Kind = "env"
	// Only commands have these two.
	Git    Kind = "git"
	Listen Kind = "listen"
)

// PathRule is one path pattern. As a deny it also covers all that lies below
// a match, in any letter case or Unicode spelling.
type PathRule struct {
	Pattern string
	// Origin says where the rule was written, such as "agent.hcl:12".
	Origin string
	// Liftable marks a deny that yields to a grant naming the file literally.
	Liftable bool
}

// HTTPRule allows requests to scheme://host[:port][/path]. The host may be *
// or *.domain, and the port *. With no path the rule covers the whole host.
type HTTPRule struct {
	Pattern string
	// Methods nil means GET, and "*" any method. An empty list allows nothing.
	Methods []string
	// Headers are added by the host to each request that this rule allows.
	Headers map[string][]HeaderPart
	Origin  string
	// Trusted, in a grant, lifts the default flow rule for these requests.
	Trusted bool
}

// HeaderPart is a piece of a header's value: text, or the name of a secret.
type HeaderPart struct {
	Text   string
	Secret string
}

// ExecRule allows commands whose argv matches Pattern word by word. In a word
// * matches any text, the word ** matches any number of words, and a quoted
// word is literal. The first rule that matches decides.
//
// The command may read what the grant may read and Read, and may write only
// Write. In a ceiling a nil Read or Write does not restrict.
type ExecRule struct {
	Pattern     string
	Read, Write []PathRule
	// Network is all of the machine's network. In a request or a ceiling it
	// therefore covers any HTTP and Listen.
	Network bool
	Origin  string
	// Git lets the command change a repository's data, whatever Write says.
	Git bool
	// HTTP allows requests through the host. The grant's own rules give none.
	HTTP []HTTPRule
	// Listen holds the ports that are published on the host's loopback.
	Listen []int
}

// Grant is a set of rights. Write implies read.
type Grant struct {
	Read, Write, Deny []PathRule
	// Env holds names of variables, in which * matches any text.
	Env    []string
	HTTP   []HTTPRule
	Exec   []ExecRule
	Origin string
}

// Ceiling only ever narrows a grant.
type Ceiling struct {
	// Grant is the most that is allowed of each kind in Restricts. Its denies
	// always hold. Its Read also bounds writing and commands, and restricting
	// HTTP leaves a command only the HTTP and Listen that its rule here names.
	Grant     Grant
	Restricts []Kind
	// Forbid takes these kinds away whole.
	Forbid []Kind
	// ConfinedOnly forbids commands that cannot be confined.
	ConfinedOnly bool
	Origin       string

	// ofTool marks a ToolCeiling.
	ofTool bool
}

func (c Ceiling) restricts(kind Kind) bool { return slices.Contains(c.Restricts, kind) }
func (c Ceiling) forbids(kind Kind) bool   { return slices.Contains(c.Forbid, kind) }

// Rights are the rights of one skill in one workspace. Set the fields before
// the first decision and leave them alone after it. The methods are safe for
// concurrent use.
type Rights struct {
	Skill string
	// Workspace is an absolute host path with its links resolved.
	Workspace string
	Grant     Grant
	// Request is what the skill asked for, or nil if the grant alone decides.
	// Its patterns that begin with ** also cover paths outside the workspace.
	Request  *Grant
	Ceilings []Ceiling
	// Deny holds for reading and writing, Protected for writing. Their patterns
	// that begin with ** also cover paths outside the workspace. Every
	// agent.hcl, agent.lock, .cordon and .git is protected without being named.
	Deny, Protected []PathRule
	// TypedRead and TypedWrite are files or folders that a person named for
	// this call. They need no grant or request, and lift no deny.
	TypedRead, TypedWrite []string
	// HiddenEnv names variables that are never passed on.
	HiddenEnv []string

	// installs marks the rights of a command whose rule has http blocks.
	installs bool

	git *gitRights
	// exec is the pattern of the exec rule that these rights come from, if any.
	exec string
	// program is the command of [Rights.AsProgram], if any.
	program  []string
	isServer bool

	compileOnce sync.Once
	compiled    *pathRules
}

// Denying returns r if it has these denies, and otherwise a copy that does.
func (r *Rights) Denying(rules []PathRule) *Rights {
	missing := keep(rules, func(rule PathRule) bool { return !slices.Contains(r.Deny, rule) })
	if missing == nil {
		return r
	}
	denying := r.clone()
	denying.Deny = slices.Concat(r.Deny, missing)
	return denying
}

// clone returns a copy whose fields can be set.
func (r *Rights) clone() *Rights {
	return &Rights{
		Skill: r.Skill, Workspace: r.Workspace, Grant: r.Grant, Request: r.Request, Ceilings: r.Ceilings, installs: r.installs,
		Deny: r.Deny, Protected: r.Protected,
		TypedRead: r.TypedRead, TypedWrite: r.TypedWrite, HiddenEnv: r.HiddenEnv, exec: r.exec, git: r.git, program: r.program, isServer: r.isServer,
	}
}
