package gate

import (
	"bytes"
	"context"
	"sync"

	"cordon/internal/skill/registry"
	"cordon/runtime"
)

// modules is the executor of WebAssembly.
type modules struct {
	runtime *runtime.Runtime
	// onCompile is that of the Options.
	onCompile func(skill string) (done func())
	// warmUps holds a *warmUp for each digest that WarmBuiltIns has taken on.
	warmUps sync.Map
}

func (m *modules) digest(skill *registry.Skill) (string, error) {
	module, err := skill.Module()
	return module.Digest, err
}

func (m *modules) execute(ctx context.Context, skill *registry.Skill, call runtime.Call) (int, error) {
	module, err := skill.Module()
	if err != nil {
		return 0, err
	}
	call.Module = module
	stopWatching := m.watchWarmUp(skill.Name, module.Digest)
	defer stopWatching()
	if skill.Source == registry.BuiltIn && call.Stdout != nil && len(call.Rights.Request.Write) > 0 {
		return m.runHoldingOutput(ctx, call)
	}
	return m.runtime.Run(ctx, call)
}

// runHoldingOutput is for a built-in that writes: its output reports the change,
// which is true only once that is applied.
func (m *modules) runHoldingOutput(ctx context.Context, call runtime.Call) (int, error) {
	stdout, held := call.Stdout, &bytes.Buffer{}
	call.Stdout = held
	status, err := m.runtime.Run(ctx, call)
	if err == nil {
		_, err = held.WriteTo(stdout)
	}
	return status, err
}
