// Package gate is the one way in which a skill is called, whoever wants it. It
// adds to the runtime what depends on people and conversations: questions, flow
// rules, the audit log, and the words in which a denial is told.
package gate

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/catalog/grants"
	"cordon/internal/skill/registry"
	"cordon/runtime"
)

// Options configure a Gate.
type Options struct {
	// Yes answers what a grant's ask list would ask.
	Yes bool
	// Warn is required.
	Warn func(message string)
	// OnCompile brackets the time that a call waits for its module's first compile. It may be nil.
	OnCompile func(skill string) (done func())
}

// Gate is safe for concurrent use, except for Use and Close.
type Gate struct {
	options Options
	catalog *catalog.Catalog
	flows   []flow
	runtime *runtime.Runtime
	modules *modules
	log     *audit.Log
	logFail sync.Once
	// saved holds the answers that were written to agent.hcl since it was loaded.
	saved *approval.Memory
	// jobReads maps each jobRead to the file that set the rule off.
	jobReads   map[jobRead]string
	jobReadsMu sync.Mutex
}

// New starts nothing. Close the result.
func New(c *catalog.Catalog, options Options) *Gate {
	g := &Gate{options: options, log: audit.Open(c.Dirs.State), jobReads: map[jobRead]string{}}
	g.Use(c)
	return g
}

// Use puts another catalog in effect. Warm workers and jobs stay, unless a
// policy now wants other walls around them.
func (g *Gate) Use(c *catalog.Catalog) {
	if g.runtime != nil && g.catalog.Config.RequireWall() != c.Config.RequireWall() {
		g.Close()
		g.runtime = nil
	}
	if g.runtime == nil {
		g.runtime = runtime.New(runtime.Options{
			CacheDir: grants.CompiledDir(c.Dirs), StateDir: c.Dirs.State, RequireWall: c.Config.RequireWall(), OnCompile: g.options.OnCompile,
		})
		g.modules = &modules{runtime: g.runtime, onCompile: g.options.OnCompile}
	}
	g.catalog, g.flows, g.saved = c, newFlows(c.Config), &approval.Memory{}
}

// Close ends the workers and the background jobs.
func (g *Gate) Close() {
	if err := g.runtime.Close(); err != nil {
		g.options.Warn(printable.Line(err.Error())) // it may name a job's files
	}
}

// Scope is what the calls of one conversation share.
type Scope struct {
	Conversation *conversation.Conversation
	answers      approval.Memory
}

// NewScope returns a scope in which nothing has been approved.
func NewScope(c *conversation.Conversation) *Scope { return &Scope{Conversation: c} }

// Caller is who wants skills to run.
type Caller struct {
	Asker  audit.Asker
	Scope  *Scope
	Person approval.Person
}

// Request is one call. The streams may be nil.
type Request struct {
	Caller
	Skill          *registry.Skill
	Arguments      registry.Arguments
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Call runs a skill and logs what it did.
func (g *Gate) Call(ctx context.Context, request Request) Report {
	started := time.Now()
	skill := request.Skill
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := g.newSupervisor(request.Caller, skill.Name, stop)

	executor := g.executorFor(skill)
	digest, err := executor.digest(skill)
	if err == nil {
		err = g.noteJobReads(request.Scope, skill.Name)
	}
	status := 0
	if err == nil {
		status, err = executor.execute(ctx, skill, g.newCall(request, s))
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	report := s.report(skill, status, err)
	record := s.record(report.Err)
	record.Skill, record.Digest, record.Asker, record.Duration = skill.Name, digest, request.Asker, time.Since(started)
	g.Log(record)
	return report
}

func (g *Gate) newCall(request Request, s *supervisor) runtime.Call {
	skill := request.Skill
	call := runtime.Call{
		Args:  append([]string{skill.Name}, request.Arguments.Words...),
		Stdin: request.Stdin, Stdout: request.Stdout, Stderr: request.Stderr,
		SkillDir: skill.Dir, Rights: g.catalog.Grants.Rights(skill, request.Arguments.TypedPaths), Limits: g.limits(skill),
		Env: os.Environ(), Secrets: map[string]string{}, Supervisor: s,
		Author: runtime.Author{Who: askerNames[request.Asker], What: skill.Name},
	}
	if request.Arguments.Stdin != "" {
		call.Stdin = strings.NewReader(request.Arguments.Stdin)
	}
	for name, secret := range g.catalog.Config.Secrets {
		if value := os.Getenv(secret.Env); value != "" {
			call.Secrets[name] = value
		}
	}
	if len(call.Rights.Grant.Exec) > 0 {
		call.CommandReads = g.catalog.Grants.CommandReads(request.Arguments.Words, request.Asker == audit.Person)
	}
	return call
}

func (g *Gate) limits(skill *registry.Skill) runtime.Limits {
	return runtime.Limits(g.catalog.Config.Limits(skill.Name))
}

// Log adds a record to the audit log. The thing has happened by then, so a
// failure can only be told.
func (g *Gate) Log(record audit.Record) {
	record.Workspace, record.Secrets = g.catalog.Config.Workspace, g.secretValues()
	if err := g.log.Write(record); err != nil {
		g.logFail.Do(func() { g.options.Warn(fmt.Sprintf("the audit log is not being written: %v", err)) })
	}
}

// secretValues returns the secrets and the models' keys, which a person may
// have typed into a command.
func (g *Gate) secretValues() []string {
	var values []string
	for _, name := range g.catalog.Config.Rights("", nil).HiddenEnv {
		values = append(values, os.Getenv(name))
	}
	return values
}
