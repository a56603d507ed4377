package gate

import (
	"context"
	"slices"

	"cordon/internal/base/fault"
	"cordon/internal/catalog"
	"cordon/internal/skill/registry"
	"cordon/runtime"
)

// programs is the executor of a skill whose skill.hcl has a command.
type programs struct {
	runtime *runtime.Runtime
	catalog *catalog.Catalog
}

func (p programs) digest(skill *registry.Skill) (string, error) {
	if _, named := p.catalog.Config.Skills[skill.Name]; !named {
		return "", fault.Errorf(fault.Denied, "%s is a native program, which runs only if agent.hcl names it; review it with `cordon skill add %s`", skill.Name, skill.Dir)
	}
	return skill.Digest()
}

func (p programs) execute(ctx context.Context, skill *registry.Skill, call runtime.Call) (int, error) {
	command := skill.Command()
	call.Rights = call.Rights.AsProgram(command)
	call.Args = slices.Concat(command, call.Args[1:])
	call.Compartment, call.CommandReads, call.CommandOutput = skill.Name, p.catalog.Grants.OwnFolder(skill), nil
	if call.CommandReads == nil {
		return 0, fault.Errorf(fault.Denied, "a deny or a policy keeps %s from reading its own folder, %s; move it into the workspace", skill.Name, skill.Dir)
	}
	// No skill may write in its own folder, where Python would keep its bytecode.
	call.CommandEnv = append(call.CommandEnv, "CORDON_SKILL="+skill.Name, "CORDON_SKILL_DIR="+skill.Dir, "PYTHONDONTWRITEBYTECODE=1")
	return p.runtime.RunProgram(ctx, call, ".")
}
