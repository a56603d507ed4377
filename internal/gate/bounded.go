package gate

import (
	"cordon/internal/audit"
	"cordon/internal/base/fault"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// actor is whose grant a call runs under, in the catalog that says what that comes to.
type actor struct {
	catalog *catalog.Catalog
	skill   *registry.Skill
	// tool names the skill whose code runs for a bounded skill, and is otherwise empty.
	tool      string
	toolGrant rights.Grant
}

func (g *Gate) actorOf(request Request) actor {
	if grantee := request.Skill.Grantee(); request.Bounded == nil {
		return actor{catalog: g.catalog.Widened(grantee, g.additionsFor(request, grantee)...).Starting(request.Skill), skill: request.Skill}
	}
	widened := g.catalog.Widened(request.Bounded.Name, g.additionsFor(request, request.Bounded.Name)...)
	through, tool := widened.Through(request.Bounded, request.Skill), request.Skill.Name
	return actor{through, through.Skills.Get(request.Bounded.Name), tool, g.catalog.Config.Skill(tool).Grant}
}

func checkLent(request Request) error {
	if request.Bounded != nil && !catalog.Lends(request.Skill) {
		return fault.Errorf(fault.Denied, "%s is bounded, so it can use only the built-in skills, and not %s", request.Bounded.Name, request.Skill.Name)
	}
	return nil
}

func (a actor) rights(typed []string) *rights.Rights { return a.catalog.Grants.Rights(a.skill, typed) }

// naming makes a denial name the tool too.
func (a actor) naming(d rights.Decision) rights.Decision {
	if a.tool == "" {
		return d
	}
	return d.Through(a.tool, a.toolGrant)
}

// lendSkillFiles decides which instruction skills' files a call can reach, and keeps a bounded
// skill's jobs, build caches and loopback apart from all others.
func (g *Gate) lendSkillFiles(call *runtime.Call, request Request, a actor) {
	switch {
	case request.Bounded != nil:
		call.Compartment = request.Bounded.Name
		call.CommandReads = g.catalog.Grants.OwnFolder(request.Bounded)
		return
	case request.Asker != audit.Person:
		call.Rights = a.catalog.Grants.WithoutBoundedFiles(call.Rights)
	}
	if len(call.Rights.Grant.Exec) > 0 {
		call.CommandReads = g.catalog.Grants.CommandReads(request.Arguments.Words, request.Asker == audit.Person)
	}
}
