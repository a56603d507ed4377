// Package config turns agent.hcl, policy and skill.hcl files into checked values.
//
// [Load] lays the user's file and a trusted project's file over the built-in
// default, under the policies. The package says what is granted and package
// rights decides each request. It does not know which skills are installed,
// so it does not check that a skill's name means anything.
//
// Each Origin is the "file:line" of the block that set a value.
package config

import (
	"time"

	"cordon/internal/base/trust"
	"cordon/runtime/rights"
)

// Config is the configuration in effect. Treat it as read-only.
type Config struct {
	// Workspace is absolute, with its links resolved.
	Workspace string
	// ProjectFile is the project's agent.hcl if one is in effect.
	ProjectFile string
	// UserFile is where the user's agent.hcl belongs. It need not exist.
	UserFile string
	// Files lists the files that were loaded, policies last.
	Files []string
	// Untrusted is a project that was found and has no effect, or nil.
	Untrusted *Project
	// Warnings tell of settings that a policy overrode.
	Warnings []error

	// SkillDirs and CommandDirs are absolute, a later layer's first.
	SkillDirs, CommandDirs []string
	// Deny holds for every skill.
	Deny []rights.PathRule
	// Models, Agents, Secrets and Skills are keyed by name.
	Models  map[string]Model
	Agents  map[string]Agent
	Secrets map[string]Secret
	Skills  map[string]Skill
	// Routes and Aliases are keyed by lower-case name.
	Routes  map[string]Route
	Aliases map[string]Alias
	// Approvals are those that hold in Workspace.
	Approvals []Approval
	Flows     []Flow
	Tests     []Test
	// Embedding is nil if none is configured.
	Embedding         *Embedding
	SaveConversations bool
	// KeepConversations is how many are kept for a workspace, or 0 for all.
	KeepConversations int
	// SavingForbidden is set if it is a policy that turned SaveConversations off.
	SavingForbidden bool
	// AuditCopies are those that the policies ask for.
	AuditCopies []AuditCopy
	// Ceilings are those of the policies.
	Ceilings []Ceiling

	opts        Options
	origins     map[string]string
	policyModel string
	hiddenEnv   []string
	protected   []rights.PathRule
	trusted     trust.Snapshot
}

// Origin says where "save_conversations", or a folder of SkillDirs or
// CommandDirs, was set. It is empty for a value that no file set.
func (c *Config) Origin(setting string) string { return c.origins[setting] }

// Model is a model on a server.
type Model struct {
	Name string
	// Provider is "openai" or "anthropic".
	Provider, ID string
	// BaseURL is never empty. APIKeyEnv is empty if no key is to be sent.
	BaseURL, APIKeyEnv string
	// MaxTokens bounds one reply, and ContextTokens is the size of the model's
	// window. Each is 0 if not set.
	MaxTokens, ContextTokens int
	// API is "responses" if that is to be used from the first request, else "chat" or empty.
	API string
	// NoPictures says that the model takes none.
	NoPictures bool
	Origin     string
}

// Agent is a way to run a turn.
type Agent struct {
	// Model is empty for [Config.DefaultModel].
	Name, Model, Instructions string
	// Skills is nil for every skill, and empty for none.
	Skills []string
	// MaxSteps and MaxTokens bound one turn. Each is 0 if not set.
	MaxSteps, MaxTokens int
	Origin              string
}

// DefaultModel returns the model of agent "default", or else the only model,
// or else the one called "main", or else the first that a policy supplies.
func (c *Config) DefaultModel() (Model, bool) {
	if m, ok := c.Models[c.Agents["default"].Model]; ok {
		return m, true
	}
	if len(c.Models) == 1 {
		for _, m := range c.Models {
			return m, true
		}
	}
	if m, ok := c.Models["main"]; ok {
		return m, true
	}
	m, ok := c.Models[c.policyModel]
	return m, ok
}

// Secret names the variable that holds a secret. The value is never loaded here.
type Secret struct {
	Name, Env, Origin string
}

// Skill is what the layers say about one skill.
type Skill struct {
	Name string
	// Source is empty for a built-in or discovered skill, as written if Remote,
	// and otherwise an absolute path.
	Source string
	Remote bool
	// SourceFile declared Source. The agent.lock beside it pins a remote source.
	SourceFile string
	// Editing marks a local skill whose files may change, so that no pin holds it.
	Editing bool
	Enabled bool
	// Forbidden says why a ceiling has turned the skill off, or is empty.
	Forbidden string
	// Packages, such as "pypi:openpyxl", are besides those that its files declare.
	// The agent.lock beside PackagesFile pins them all.
	Packages     []string
	PackagesFile string
	// Signers are SSH public keys, one of which must have signed it. Nil does not restrict.
	Signers []string
	Grant   rights.Grant
	// Ask lists the kinds to ask about, those of the ceilings included.
	Ask []rights.Kind
	// TypedPaths is "", "read" or "write", within the ceilings.
	TypedPaths string
	// Limits holds what was written. [Config.Limits] gives those in effect.
	Limits       Limits
	LimitsOrigin string
	Origin       string
	// Server is set for an mcp block, whose tools all have these settings.
	Server *Server
}

// Limits bound one call. Sizes are in bytes, and zero means not set.
type Limits struct {
	Memory, Output, Disk int64
	Time                 time.Duration
	// CommandMemory, CommandDisk and Processes bound each command, with all that it starts.
	CommandMemory, CommandDisk int64
	Processes                  int
}

// Route gives a skill a short name, and words to be found by.
type Route struct {
	Name, Skill        string
	Keywords, Examples []string
	Priority           int
	// Locked marks a policy's route.
	Locked bool
	// DefaultKeywords is set if Keywords are the built-in file's, or a copy of them.
	DefaultKeywords bool
	Origin          string
}

// Alias stands for Target, which is a name and perhaps arguments.
type Alias struct {
	Name, Target string
	// Locked marks a policy's alias.
	Locked bool
	Origin string
}

// Flow restricts the network once a conversation has read a matching file.
type Flow struct {
	Name         string
	AfterReading []rights.PathRule
	// Network is "deny" or "ask".
	Network string
	Origin  string
	// Default marks the built-in rule, the only one that a trusted host lifts.
	Default bool
}

// Test is a claim about a route (Input and RoutesTo) or a right (the rest).
type Test struct {
	Name            string
	Input, RoutesTo string

	Skill string
	Kind  rights.Kind
	// Target is a path, "[METHOD] URL" or a command line.
	Target string
	// Expect is "allow" or "deny".
	Expect string
	Origin string
}

// Ceiling is the most that a policy allows.
type Ceiling struct {
	rights.Ceiling
	// Ask lists kinds that are asked about whatever a grant or approval says.
	Ask []rights.Kind
	// TypedPaths is "none", "read", or else does not restrict.
	TypedPaths string
	Limits     Limits
	// Models and Sources do not restrict if nil.
	Models, Sources []string
	// Signers is as for a Skill, and holds for all but the built-in ones.
	Signers []string
	// Servers holds the commands, packages and addresses that MCP servers may have. If it
	// is nil, all may, unless Sources or Signers is set.
	Servers []string
	// RequireWall forbids workers that the system cannot confine.
	RequireWall bool
	// RequireBoundedSkills keeps every instruction skill to its grant, also one that has none.
	RequireBoundedSkills bool
}
