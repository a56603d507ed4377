package gate

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"cordon/internal/approval"
)

func TestAWarmUpIsShownOnlyToTheCallThatWaitsForIt(t *testing.T) {
	f := newFixture(t, "", false, approval.No)
	skill := f.gate.catalog.Skills.Get("file.list")
	module, err := skill.Module()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	var events []string
	f.gate.modules.onCompile = func(name string) func() {
		events = append(events, name)
		cancel()
		return func() { events = append(events, "done") }
	}
	warm := f.gate.WarmBuiltIns()
	w := f.gate.modules.findWarmUp(module.Digest)
	var warming sync.WaitGroup
	warming.Go(func() { warm(ctx) })
	select {
	case <-w.compiling:
	case <-w.ended:
	}
	f.gate.Call(ctx, Request{Caller: Caller{Scope: f.scope, Person: &f.person}, Skill: skill})
	cancel()
	warming.Wait()
	if !slices.Equal(events, []string{"file.list", "done"}) {
		t.Errorf("got %q", events)
	}
}
