// Package gate is the one way in which a skill is called, whoever wants it. It
// adds to the runtime what depends on people and conversations: questions, flow
// rules, the audit log, and the words in which a denial is told.
package gate

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/catalog/grants"
	"cordon/internal/skill/registry"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// Options configure a Gate.
type Options struct {
	// Yes answers what a grant's ask list would ask.
	Yes bool
	// LeaveDraft says that the draft is reviewed another time, so nothing may be written now.
	LeaveDraft bool
	// Warn is required.
	Warn func(message string)
	// Note tells the person what became of a job's changes. It may be nil.
	Note func(message string)
	// OnCompile brackets the time that a call waits for its module's first compile. It may be nil.
	OnCompile func(skill string) (done func())
}

// Gate is safe for concurrent use, except for Use and Close.
type Gate struct {
	options  Options
	catalog  *catalog.Catalog
	flows    atomic.Pointer[[]flow] // jobs read it at any time
	runtime  *runtime.Runtime
	modules  *modules
	servers  *servers
	recorder *recorder
	draft    *runtime.Draft
	// settling lets one caller at a time decide about the draft.
	settling sync.Mutex
	// saved holds the answers that were saved since the catalog was loaded.
	saved *approval.Memory
	// savedRules does the same for mended denials.
	savedRules *additions
	// jobReads maps each jobRead to the conversation.Read that set the rule off.
	jobReads sync.Map
	// unlogged holds each *supervisor whose jobs have done something since its last record.
	unlogged sync.Map
	// jobStarts maps each runtime.JobOwner to the heading of the call that last started a job.
	jobStarts sync.Map
	// offering holds calls back while the changes of ended jobs are decided about.
	offering sync.Mutex
}

// New starts nothing. Close the result.
func New(c *catalog.Catalog, options Options) *Gate {
	g := &Gate{options: options, servers: newServers(), recorder: &recorder{warn: options.Warn, turns: map[string]int{}}}
	g.Use(c)
	return g
}

// Use puts another catalog in effect. Warm workers and jobs stay, unless a
// policy now wants other walls around them. MCP servers start anew.
func (g *Gate) Use(c *catalog.Catalog) {
	g.servers.stop()
	g.servers = newServers()
	if g.runtime != nil && g.catalog.Config.RequireWall() != c.Config.RequireWall() {
		g.Close()
		g.runtime, g.draft = nil, nil
	}
	if g.draft != nil && g.catalog.Config.Workspace != c.Config.Workspace {
		g.closeDraft()
		g.draft = nil
	}
	if g.runtime == nil {
		g.runtime = runtime.New(runtime.Options{
			CacheDir: grants.CompiledDir(c.Dirs), StateDir: c.Dirs.State, RequireWall: c.Config.RequireWall(), OnCompile: g.options.OnCompile,
		})
		g.modules = &modules{runtime: g.runtime, onCompile: g.options.OnCompile}
	}
	if g.draft == nil {
		g.draft = g.runtime.NewDraft(c.Config.Workspace)
	}
	g.catalog, g.saved = c, &approval.Memory{}
	g.savedRules = &additions{}
	g.flows.Store(newFlows(c.Config))
	g.recorder.use(c)
}

// Close ends the workers, the MCP servers and the background jobs.
func (g *Gate) Close() {
	defer g.logJobs()
	defer g.closeDraft()
	g.servers.stop()
	if err := g.runtime.Close(); err != nil {
		g.options.Warn(printable.Line(err.Error())) // it may name a job's files
	}
}

// Scope is what the calls of one conversation share.
type Scope struct {
	Conversation *conversation.Conversation
	answers      approval.Memory
	// rules are the mended denials, and declined holds each denial that the person left as it is.
	rules    additions
	declined sync.Map
	// loopback names the private network of its commands.
	loopback string

	mu        sync.Mutex
	read      map[string]*filesRead // by the key of a flow rule
	postponed []postponed
}

// NewScope returns a scope in which nothing has been approved.
func NewScope(c *conversation.Conversation) *Scope {
	return &Scope{Conversation: c, loopback: rand.Text(), read: map[string]*filesRead{}}
}

// Caller is who wants skills to run.
type Caller struct {
	Asker  audit.Asker
	Scope  *Scope
	Person approval.Person
	// CanMend is set if Person is at a prompt, and may be offered a rule for a denial.
	CanMend bool
	// Reviewer is nil if nobody can look at a draft.
	Reviewer approval.Reviewer
	// Bounded, if not nil, is the instruction skill under whose grant the calls are made.
	Bounded *registry.Skill
}

// Request is one call. The streams may be nil.
type Request struct {
	Caller
	Skill          *registry.Skill
	Arguments      registry.Arguments
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// CommandOutput gets what the call's commands print, as they run.
	CommandOutput io.Writer

	// rules were added to the grant for this call.
	rules []rights.Grant
	// answers are those given for this call, which hold when it runs again.
	answers *approval.Memory
}

// Call runs a skill and logs what it did. If the person mends a denial, it runs it
// again, and first empties a Stdout or Stderr that is a *bytes.Buffer.
func (g *Gate) Call(ctx context.Context, request Request) Report {
	jobs := g.SettleJobs(ctx, request.Caller)
	request.answers = new(approval.Memory)
	for {
		report, rule := g.attempt(ctx, request)
		if rule == nil {
			if request.Bounded == nil { // the names may lie outside its grant
				report.Jobs = jobs
			}
			return report
		}
		request.rules = append(request.rules, *rule)
		for _, stream := range []io.Writer{request.Stdout, request.Stderr} {
			if buffer, ok := stream.(*bytes.Buffer); ok {
				buffer.Reset()
			}
		}
	}
}

// attempt returns a rule if the call should run again with it.
func (g *Gate) attempt(ctx context.Context, request Request) (Report, *rights.Grant) {
	skill := request.Skill
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := g.newSupervisor(request.Caller, g.actorOf(request), stop)
	s.consent.Call = request.answers

	status, err := g.execute(ctx, request, s)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	report := s.report(skill, status, err)
	s.noteCommand(skill, report)
	rule, cancelled := s.mend(ctx, request, report)
	s.end(report.Err)
	report.Err = cmp.Or(cancelled, report.Err)
	return report, rule
}

func (g *Gate) execute(ctx context.Context, request Request, s *supervisor) (status int, err error) {
	if err := checkLent(request); err != nil {
		return 0, err
	}
	executor := g.executorFor(request.Skill, s)
	digest, err := executor.digest(request.Skill)
	if err != nil {
		return 0, err
	}
	s.setDigest(digest)
	if err := g.noteJobReads(request.Scope, s.settings.Name); err != nil {
		return 0, err
	}
	s.askPostponed(ctx)
	call := g.newCall(request, s)
	missingPackage, err := g.lendPackages(&call, request)
	if err != nil {
		return 0, err
	}
	if err := s.logStart(call.Rights); err != nil {
		return 0, err
	}
	status, err = executor.execute(ctx, request.Skill, call)
	if status != 0 {
		s.advice = missingPackage()
	}
	if s.advice != "" && request.Asker == audit.Model { // only a person can follow it, and a sub-turn may not pass it on
		g.options.Warn(s.advice)
	}
	return status, err
}

func (g *Gate) newCall(request Request, s *supervisor) runtime.Call {
	skill := request.Skill
	call := runtime.Call{
		Args:  append([]string{skill.Name}, request.Arguments.Words...),
		Stdin: request.Stdin, Stdout: request.Stdout, Stderr: request.Stderr, CommandOutput: request.CommandOutput,
		SkillDir: skill.Dir, Rights: s.actor.rights(request.Arguments.TypedPaths), Limits: runtime.Limits(s.config.Limits(s.settings.Name)),
		Env: os.Environ(), Secrets: map[string]string{}, Supervisor: s,
		Loopback: request.Scope.loopback, Draft: g.draft,
		Author: runtime.Author{Who: askerNames[request.Asker], What: s.heading.Skill},
	}
	if request.Arguments.Stdin != "" {
		call.Stdin = strings.NewReader(request.Arguments.Stdin)
	}
	for name, secret := range g.catalog.Config.Secrets {
		if value := os.Getenv(secret.Env); value != "" {
			call.Secrets[name] = value
		}
	}
	g.lendSkillFiles(&call, request, s.actor)
	return call
}

func (g *Gate) limits(skill *registry.Skill) runtime.Limits {
	return runtime.Limits(g.catalog.Config.Limits(skill.Name))
}
