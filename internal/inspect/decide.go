package inspect

import (
	"cmp"
	"slices"
	"strings"

	"cordon/internal/base/fault"
	"cordon/internal/base/words"
	"cordon/internal/catalog/grants"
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

// Decide answers as a call would be answered, by the same rights. target is a
// path as package rights takes it, "[METHOD] URL", or a command line.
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
	r := c.Grants.Rights(skill, nil)
	if len(target) == 1 && (kind == rights.HTTP || kind == rights.Exec) {
		target = splitWords(target[0])
	}
	var decision rights.Decision
	switch n := len(target); {
	case (kind == rights.Read || kind == rights.Write) && n == 1:
		decision = decidePathOrCommand(r, kind, target[0])
	case kind == rights.HTTP && (n == 1 || n == 2):
		method := cmp.Or(strings.ToUpper(strings.Join(target[:n-1], "")), "GET")
		decision, _ = r.HTTP(method, target[n-1])
	case kind == rights.Exec && n > 0:
		decision, _ = r.Exec(target)
	case kind == rights.Env && n == 1:
		decision = r.Env(target[0])
	default:
		return decision, fault.Errorf(fault.Invalid, "ask about read PATH, write PATH, http [METHOD] URL, exec COMMAND… or env NAME")
	}
	return decision, nil
}

func splitWords(line string) []string {
	var texts []string
	for _, word := range words.Split(line) {
		texts = append(texts, word.Text)
	}
	return texts
}

// decidePathOrCommand also counts what the skill's commands may do, or a test
// would pass for a file that they can reach.
func decidePathOrCommand(r *rights.Rights, kind rights.Kind, name string) rights.Decision {
	decision := grants.DecidePath(r, kind, name)
	if !decision.Allowed {
		for _, command := range commands(r) {
			if through := grants.DecidePath(command.Files, kind, name); through.Allowed {
				return through
			}
		}
	}
	return decision
}

// IfGranted returns what would become of a denied thing if the skill's grant named it.
func (c *Inspector) IfGranted(skill *registry.Skill, d rights.Decision) rights.Decision {
	standing := c.Grants.Rights(skill, nil)
	r := c.Grants.Base(skill.Name, standing.Request)
	if d.Kind == rights.Read || d.Kind == rights.Write {
		r.Protected = append(r.Protected, c.Grants.Protected()...)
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

// Asks reports whether an allowed thing needs approval, flow rules aside.
func (c *Inspector) Asks(d rights.Decision) bool {
	var saved bool
	switch d.Kind {
	case rights.Write:
		if rights.NeedsPerson(d.Target) {
			return true
		}
		saved = c.Config.ApprovedWrite(d.Skill, d.Target)
	case rights.HTTP:
		method, address, _ := strings.Cut(d.Target, " ")
		saved = c.Config.ApprovedHTTP(d.Skill, method, address)
	case rights.Exec:
		saved = c.Config.ApprovedExec(d.Skill, splitWords(d.Target))
	}
	return !saved && slices.Contains(c.Config.Skill(d.Skill).Ask, d.Kind)
}
