package inspect

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/words"
	"cordon/internal/catalog/grants"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// Verdict is the word for a decision, in `cordon why` and in a test block.
func Verdict(d rights.Decision) string {
	if d.Allowed {
		return "allow"
	}
	return "deny"
}

// Decide answers as a call would be answered, by the same rights. What one of
// the skill's commands may do counts, or a test would pass for a thing that
// they can reach. target is a path as package rights takes it, "[METHOD] URL",
// a command line, a variable or a port; for git there is none.
func (c *Inspector) Decide(name string, kind rights.Kind, target ...string) (rights.Decision, error) {
	if settings := c.Config.Skill(name); !settings.Enabled {
		return rights.Decision{Skill: name, Kind: kind, Target: strings.Join(target, " "), Cause: "the skill is disabled", Origin: settings.Origin}, nil
	}
	skill, err := c.Find(name)
	if err == nil {
		_, err = skill.Manifest()
	}
	if err != nil {
		return rights.Decision{}, err
	}
	if c.Grants.Bounded(skill) {
		return c.decideBounded(skill, kind, target)
	} else if skill.IsInstructions() {
		return c.decideUnbounded(skill, kind, target)
	}
	r := c.Grants.Rights(skill, nil)
	if len(target) == 1 && (kind == rights.HTTP || kind == rights.Exec) {
		target = splitWords(target[0])
	}
	switch n := len(target); {
	case kind == rights.HTTP && n == 1:
		target = []string{"GET", target[0]}
	case kind == rights.Listen && n == 1:
		if port, err := strconv.ParseUint(target[0], 10, 16); err != nil || port == 0 {
			return rights.Decision{}, fault.Errorf(fault.Invalid, "a port is a number from 1 to 65535")
		}
	case kind == rights.Exec && n > 0 && skill.Served != nil:
		return decideForServer(r, skill.Served.Server, kind, rights.CommandLine(target)), nil
	case kind == rights.Exec && n > 0 && skill.Command() != nil: // it can start anything, if it can run itself
		decision, _ := r.AsProgram(skill.Command()).Exec(skill.Command())
		decision.Target = rights.CommandLine(target)
		return decision, nil
	case kind == rights.Exec && n > 0:
		decision, _ := r.Exec(target)
		return decision, nil
	case kind == rights.HTTP && n == 2, kind == rights.Git && strings.Join(target, "") == "":
	case (kind == rights.Read || kind == rights.Write || kind == rights.Env) && n == 1:
	default:
		return rights.Decision{}, fault.Errorf(fault.Invalid, "ask about read PATH, write PATH, http [METHOD] URL, exec COMMAND…, env NAME, listen PORT or git")
	}
	if skill.Served != nil {
		return decideForServer(r, skill.Served.Server, kind, strings.Join(target, " ")), nil
	}
	if program := skill.Command(); program != nil {
		return decideForProgram(r.AsProgram(program), program, kind, strings.Join(target, " ")), nil
	}
	return decide(r, kind, strings.Join(target, " ")), nil
}

// decideForProgram answers for a skill that is a command, and has no module.
func decideForProgram(r *rights.Rights, program []string, kind rights.Kind, target string) rights.Decision {
	decision, command := r.Exec(program)
	if command == nil {
		return decision
	}
	return decideForCommand(command, kind, target)
}

// decide allows what the module or any command may do. Of several denials it
// gives the module's, unless the module has no use for that kind of right.
func decide(r *rights.Rights, kind rights.Kind, target string) rights.Decision {
	decision, isModules := decideForModule(r, kind, target)
	if decision.Allowed {
		return decision
	}
	for i, command := range r.Commands() {
		through := decideForCommand(command, kind, target)
		if through.Allowed {
			return through
		} else if i == 0 && !isModules {
			decision = through
		}
	}
	return decision
}

func decideForModule(r *rights.Rights, kind rights.Kind, target string) (d rights.Decision, requested bool) {
	switch kind {
	case rights.Read, rights.Write:
		return grants.DecidePath(r, kind, target), r.Request == nil || len(r.Request.Read)+len(r.Request.Write) > 0
	case rights.HTTP:
		method, address, _ := strings.Cut(target, " ")
		d, _ = r.HTTP(method, address)
		return d, r.Request == nil || len(r.Request.HTTP) > 0
	case rights.Env:
		return r.Env(target), true
	case rights.Git:
		target = "the repository"
	}
	return rights.Decision{Skill: r.Skill, Kind: kind, Target: target, Cause: "it may run no command"}, false
}

func decideForCommand(command *rights.Command, kind rights.Kind, target string) rights.Decision {
	switch kind {
	case rights.Read, rights.Write:
		return decideCommandPath(command, kind, target)
	case rights.Git:
		return command.DecideGit()
	case rights.Env:
		return command.Env(target)
	}
	var d rights.Decision
	if kind == rights.Listen {
		port, _ := strconv.Atoi(target) // Decide has checked it
		d = command.DecideListen(port)
	} else {
		method, address, _ := strings.Cut(target, " ")
		d, _ = command.HTTP(method, address)
	}
	if command.Network { // which no rule narrows
		whole := command.DecideNetwork()
		whole.Kind, whole.Target = kind, d.Target
		return whole
	}
	return d
}

func decideCommandPath(command *rights.Command, kind rights.Kind, name string) rights.Decision {
	workspace := command.Files.Workspace
	target := hostpath.Resolved(hostpath.Absolute(workspace, name))
	d := grants.DecidePath(command.GitFiles(ownGitFolders(workspace, target)), kind, name)
	if _, inside := hostpath.Within(workspace, target); !d.Allowed && !inside && kind == rights.Read && command.ReadsAsSystem(filepath.ToSlash(target)) {
		return rights.Decision{Allowed: true, Skill: d.Skill, Kind: kind, Target: name, Origin: "a system folder, which every command can read", Exec: d.Exec}
	}
	return d
}

// ownGitFolders returns the nearest .git at or above the workspace. If that is
// a file, which points elsewhere, it takes the .git that holds target for its own too.
func ownGitFolders(workspace, target string) []string {
	for dir, below := workspace, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		info, err := os.Lstat(filepath.Join(dir, ".git"))
		if err != nil {
			continue
		}
		own := []string{filepath.ToSlash(filepath.Join(dir, ".git"))}
		if above, _, found := strings.Cut(filepath.ToSlash(target), "/.git/"); found && !info.IsDir() {
			own = append(own, above+"/.git")
		}
		return own
	}
	return []string{filepath.ToSlash(filepath.Join(workspace, ".git"))}
}

func splitWords(line string) []string {
	var texts []string
	for _, word := range words.Split(line) {
		texts = append(texts, word.Text)
	}
	return texts
}

// IfGranted returns what would become of a denied thing if the skill's grant named it.
func (c *Inspector) IfGranted(skill *registry.Skill, d rights.Decision) rights.Decision {
	standing := c.Grants.Rights(skill, nil)
	r := c.Grants.Base(skill.Name, standing.Request)
	r.Protected = append(r.Protected, c.Grants.Protected()...)
	if d.Exec != "" {
		r.Grant, _ = hcledit.Widened(r.Grant, d)
		for _, command := range r.Commands() {
			if next := decideForCommand(command, d.Kind, d.Target); next.Exec == d.Exec {
				return next
			}
		}
		return d
	}
	if d.Kind == rights.Read || d.Kind == rights.Write {
		r.Grant.Write = []rights.PathRule{{Pattern: rights.Literal(d.Target)}}
		return grants.DecidePath(r, d.Kind, d.Target)
	}
	// The ceilings were asked before the grant, so only the request is left.
	if r.Request == nil {
		return rights.Decision{Allowed: true}
	}
	r.Grant = *r.Request
	switch d.Kind {
	case rights.HTTP:
		method, address, _ := strings.Cut(d.Target, " ")
		d, _ = r.HTTP(method, address)
	case rights.Exec:
		d, _ = r.Exec(splitWords(d.Target))
	default:
		d = r.Env(d.Target)
	}
	if d.Cause == rights.NotGranted {
		d.Cause = rights.NotRequested
	}
	return d
}

// Asks reports whether an allowed thing needs approval, flow rules aside, on a
// machine that stages commands.
func (c *Inspector) Asks(d rights.Decision) bool {
	c, d = c.asDecided(d)
	asks := func(step rights.Step, saved bool) bool {
		need, _ := c.Config.Consent(d.Skill).Needs(step)
		return need > rights.AnyAnswer || need == rights.AnyAnswer && !saved
	}
	run := rights.Step{Kind: rights.Exec, Staged: true, InHistory: c.inHistory(d.Skill)}
	if d.Exec != "" && d.Kind != rights.Read && asks(run, false) {
		return true
	}
	switch d.Kind {
	case rights.Write:
		return asks(rights.Step{Kind: rights.Write, Paths: []string{d.Target}, ByCommand: d.Exec != ""}, c.Config.ApprovedWrite(d.Skill, d.Target))
	case rights.Git:
		return asks(rights.Step{Kind: rights.Write, ByCommand: true}, false)
	case rights.HTTP:
		method, address, _ := strings.Cut(d.Target, " ")
		saved := c.Config.ApprovedHTTP(d.Skill, method, address) || d.Exec != "" && c.Config.ApprovedHTTP(d.Skill, "*", address)
		byNetwork := d.Rule == d.Exec // the exec rule itself allowed it, so no host is asked about
		return !byNetwork && asks(rights.Step{Kind: rights.HTTP}, saved)
	case rights.Exec:
		return asks(run, c.Config.ApprovedExec(d.Skill, splitWords(d.Target)))
	}
	return false
}

// Trusts reports whether an allowed request is free of the default flow rule.
func (c *Inspector) Trusts(d rights.Decision) bool {
	c, d = c.asDecided(d)
	r := c.Config.Rights(d.Skill, nil)
	if i := slices.IndexFunc(r.Grant.Exec, func(rule rights.ExecRule) bool { return rule.Pattern == d.Exec }); i >= 0 {
		r.Grant.HTTP = r.Grant.Exec[i].HTTP
	}
	method, address, _ := strings.Cut(d.Target, " ")
	_, request := r.HTTP(method, address)
	return d.Kind == rights.HTTP && request != nil && request.Trusted
}
