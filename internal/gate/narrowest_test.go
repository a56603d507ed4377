package gate

import (
	"testing"

	"cordon/internal/approval"
	"cordon/runtime/rights"
)

// The denials are made up, and claim a cause that a grant could mend.
func TestWhatIsNeverOffered(t *testing.T) {
	f := newFixture(t, "skill \"file.write\" {\n grant {}\n}\n", false, approval.No)
	for _, c := range []struct {
		skill   string
		kind    rights.Kind
		target  string
		offered bool
	}{
		{"file.write", rights.Write, "a.txt", true},
		{"file.write", rights.Write, ".env", false},
		{"file.write", rights.Write, "agent.hcl", false},
		{"file.read", rights.Write, "a.txt", false}, // not requested
		{"web.fetch", rights.HTTP, "GET http://a.example/", true},
		{"web.fetch", rights.HTTP, "GET http://192.0.2.1/", false},
	} {
		request := Request{Caller: Caller{Scope: f.scope}, Skill: f.gate.catalog.Skills.Get(c.skill)}
		_, mended := f.gate.narrowestRule(request, []denial{{Decision: rights.Decision{Kind: c.kind, Target: c.target, Cause: rights.NotGranted}}})
		if (len(mended) > 0) != c.offered {
			t.Errorf("%+v: got %v", c, mended)
		}
	}
}
