package gate

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/runtime"
	"cordon/runtime/rights"
)

const asksAboutHosts = "skill \"proc.run\" {\n grant { ask = [\"http\"] }\n}\n"

// startCommand returns a call's supervisor, and a way for its command to ask about a request.
func (f *fixture) startCommand(job bool) (s *supervisor, send func(method, url string, trusted bool) error) {
	workspace := f.gate.catalog.Config.Workspace
	if err := os.WriteFile(filepath.Join(workspace, ".editorconfig"), nil, 0o600); err != nil {
		f.Fatal(err)
	}
	s = f.supervise("proc.run")
	reads := &rights.Rights{Workspace: workspace, Grant: rights.Grant{Read: []rights.PathRule{{Pattern: "**"}}}}
	q := runtime.Question{Kind: rights.Exec, Argv: []string{"git", "fetch"}, Dir: ".", Reads: reads, Staged: true, Job: job}
	if err := s.Ask(f.Context(), q); err != nil {
		f.Fatal(err)
	}
	return s, func(method, url string, trusted bool) error {
		q.Kind, q.Method, q.URL, q.Trusted = rights.HTTP, method, url, trusted
		return s.Ask(f.Context(), q)
	}
}

func TestACommandIsAskedAboutOnceForEachHost(t *testing.T) {
	f := newFixture(t, asksAboutHosts, false, approval.Once)
	_, send := f.startCommand(false)
	err := errors.Join(send("GET", "https://a.example/1", false), send("POST", "https://a.example/2", false), send("GET", "https://b.example/", false))
	if err != nil || len(f.asked) != 2 {
		t.Fatalf("asked %+v; %v", f.asked, err)
	}
	notes := strings.Join(f.asked[0].Notes, " ")
	if !strings.Contains(notes, "could read the files of the workspace") || !strings.Contains(notes, "to a.example") || strings.Contains(notes, ".editorconfig") {
		t.Errorf("asked with %s", notes)
	}
	f.expect(true, "web.fetch", get("https://a.example/"))
	if notes := f.asked[2].Notes[0]; !strings.Contains(notes, "a command in this conversation could read the files of") || strings.Contains(notes, "has read") {
		t.Errorf("asked with %s", notes)
	}
}

func TestTrustLiftsOnlyTheDefaultFlowRule(t *testing.T) {
	flow := func(network string) string {
		return "flow \"ask-before-network\" {\n after_reading = [\"**\"]\n network = \"" + network + "\"\n}\n"
	}
	for name, c := range map[string]struct {
		more               string
		trusted, yes, goes bool
	}{
		"trusted":           {"", true, true, true},
		"not trusted":       {"", false, true, false},
		"ask still holds":   {"", true, false, false},
		"a person's asks":   {flow("ask"), true, true, false},
		"a person's denies": {flow("deny"), true, true, false},
	} {
		_, send := newFixture(t, asksAboutHosts+c.more, c.yes, approval.No).startCommand(false)
		if err := send("GET", "https://a.example/", c.trusted); (err == nil) != c.goes {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAJobIsLoggedAndAsksWithTheNextCall(t *testing.T) {
	f := newFixture(t, asksAboutHosts, false, approval.Once)
	s, send := f.startCommand(true)
	s.end(nil)
	if err := send("GET", "https://a.example/", false); !errors.As(err, new(*runtime.DeniedError)) || len(f.asked) > 0 {
		t.Fatalf("with nobody there: %v; asked %+v", err, f.asked)
	}
	f.supervise("proc.run").askPostponed(t.Context())
	if err := send("POST", "https://a.example/x", false); err != nil || len(f.asked) != 1 {
		t.Fatalf("after a yes: %v; asked %+v", err, f.asked)
	}
	s.Observe(runtime.Event{Kind: rights.HTTP, Target: "POST https://a.example/x", Command: "git fetch"})
	f.gate.logJobs()
	records, _, err := audit.Read(f.gate.catalog.Dirs.State, audit.Filter{})
	if last := records[len(records)-1]; err != nil || last.Kind != audit.Job || last.Call != records[0].Call || last.Requests[0].Command != "git fetch" {
		t.Errorf("logged %+v, %v", records, err)
	}
}
