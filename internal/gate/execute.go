package gate

import (
	"context"

	"cordon/internal/skill/registry"
	"cordon/runtime"
)

// An executor runs one kind of code. All else about a call is the gate's, and is
// the same for every kind.
type executor interface {
	// digest names the code that would run, or says why the skill cannot.
	digest(skill *registry.Skill) (string, error)
	// execute keeps the code to call.Rights, and reports to call.Supervisor.
	// call.Module is not set. The results are those of [runtime.Runtime.Run].
	execute(ctx context.Context, skill *registry.Skill, call runtime.Call) (status int, err error)
}

// executorFor is the one place that tells the kinds of code apart.
func (g *Gate) executorFor(skill *registry.Skill, s *supervisor) executor {
	if skill.Served != nil {
		return served{s}
	}
	if skill.Command() != nil {
		return programs{g.runtime, g.catalog}
	}
	return g.modules
}
