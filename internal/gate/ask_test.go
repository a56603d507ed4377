package gate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/agent/conversation"
	"cordon/internal/approval"
	"cordon/internal/base/dirs"
	"cordon/internal/catalog"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// person gives one answer to everything, and remembers the questions.
type person struct {
	answer approval.Choice
	asked  []approval.Question
}

func (p *person) Approve(_ context.Context, a approval.Question) (approval.Choice, error) {
	p.asked = append(p.asked, a)
	return p.answer, nil
}

type fixture struct {
	*testing.T
	person
	gate  *Gate
	scope *Scope
	file  string
}

func newFixture(t *testing.T, text string, yes bool, answer approval.Choice) *fixture {
	home := t.TempDir()
	file := filepath.Join(t.TempDir(), "agent.hcl")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	d := dirs.Dirs{Home: home, Config: home + "/config", Data: home + "/data", State: home + "/state", Cache: home + "/cache"}
	cfg, err := config.Load(config.Options{File: file, UserDir: d.Config, StateDir: d.State, SystemPolicy: home + "/none"})
	if err != nil {
		t.Fatal(err)
	}
	c, err := catalog.Load(cfg, d)
	if err != nil {
		t.Fatal(err)
	}
	g := New(c, Options{Yes: yes, Warn: func(message string) { t.Error(message) }})
	t.Cleanup(g.Close)
	return &fixture{T: t, person: person{answer: answer}, gate: g, scope: NewScope(conversation.Unsaved()), file: cfg.UserFile}
}

func (f *fixture) supervise(skill string) *supervisor {
	return f.gate.newSupervisor(Caller{Scope: f.scope, Person: &f.person}, actor{catalog: f.gate.catalog, skill: f.gate.catalog.Skills.Get(skill)}, nil)
}

// ask puts q as a new call of skill would, and reports whether the person was asked.
func (f *fixture) ask(skill string, q runtime.Question) (asked bool, err error) {
	before := len(f.asked)
	err = f.supervise(skill).Ask(f.Context(), q)
	return len(f.asked) > before, err
}

func (f *fixture) expect(wantAsked bool, skill string, q runtime.Question) {
	f.Helper()
	if asked, err := f.ask(skill, q); err != nil || asked != wantAsked {
		f.Fatalf("asked: %v, want %v; error: %v", asked, wantAsked, err)
	}
}

func get(url string) runtime.Question {
	return runtime.Question{Kind: rights.HTTP, Method: "GET", URL: url}
}

func change(paths ...string) runtime.Question {
	q := runtime.Question{Kind: rights.Write}
	for _, path := range paths {
		q.Changes = append(q.Changes, runtime.Change{Path: path, Action: runtime.Create})
	}
	return q
}

func TestOnceIsOnce(t *testing.T) {
	f := newFixture(t, "", false, approval.Once)
	f.expect(true, "web.fetch", get("https://a.example/"))
	f.expect(true, "web.fetch", get("https://a.example/"))
}

func TestAnAnswerForTheConversationIsNarrow(t *testing.T) {
	f := newFixture(t, "", false, approval.Conversation)
	f.expect(true, "file.write", change("a"))
	f.expect(false, "file.write", change("a"))
	f.expect(true, "file.write", change("a", "b"))
	f.expect(true, "file.edit", change("a"))
	f.expect(true, "web.fetch", get("https://a.example/1"))
	f.expect(false, "web.fetch", get("https://a.example/2"))
	f.expect(true, "web.fetch", get("https://a.example:8443/"))
	f.scope = NewScope(conversation.Unsaved())
	f.expect(true, "file.write", change("a"))
}

func TestNoEarlierAnswerCoversAFlowRule(t *testing.T) {
	f := newFixture(t, "", false, approval.Always)
	f.expect(true, "web.fetch", get("https://a.example/"))
	if text, _ := os.ReadFile(f.file); !strings.Contains(string(text), "GET https://a.example") {
		t.Fatalf("saved: %s", text)
	}
	f.scope = NewScope(conversation.Unsaved())
	f.expect(false, "web.fetch", get("https://a.example/"))
	if err := f.gate.NoteRead(f.scope, "notes.txt"); err != nil {
		t.Fatal(err)
	}
	f.expect(true, "web.fetch", get("https://a.example/?q=1"))
	last := f.asked[len(f.asked)-1]
	if slices.Contains(last.Offer, approval.Always) || !strings.Contains(last.Notes[0], "notes.txt") || !strings.HasSuffix(last.Detail[0], "?q=1") {
		t.Fatalf("asked %+v", last)
	}
	// "Always" was not on offer, so it is not saved.
	f.expect(true, "web.fetch", get("https://b.example/"))
	if text, _ := os.ReadFile(f.file); strings.Contains(string(text), "b.example") {
		t.Fatalf("saved: %s", text)
	}
}

func TestAPersonApprovesEachUnconfinedCommand(t *testing.T) {
	const unasked = "skill \"proc.run\" {\n grant { ask = [] }\n}\napproval \"proc.run\" { exec = [[\"make\"]] }\n"
	f := newFixture(t, unasked, true, approval.Conversation)
	command := runtime.Question{Kind: rights.Exec, Argv: []string{"make"}, Unconfined: true}
	f.expect(true, "proc.run", command)
	f.expect(true, "proc.run", command)
	if notes := strings.Join(f.asked[0].Notes, " "); !strings.Contains(notes, "unconfined") || len(f.asked[0].Offer) > 0 {
		t.Errorf("asked %+v", f.asked[0])
	}
	if len(f.scope.Conversation.Reads()) == 0 {
		t.Error("it must count as having read everything")
	}
}

func TestAnApprovedCommandIsForItsFolder(t *testing.T) {
	f := newFixture(t, "approval \"proc.run\" { exec = [[\"make\"]] }\n", false, approval.Conversation)
	in := func(dir string) runtime.Question {
		return runtime.Question{Kind: rights.Exec, Argv: []string{"make"}, Dir: dir, Reads: &rights.Rights{}}
	}
	f.expect(false, "proc.run", in("."))
	f.expect(true, "proc.run", in("vendor"))
	f.expect(false, "proc.run", in("vendor"))
	f.expect(true, "proc.run", in("other"))
}

func TestARefusedCommandHasReadNothing(t *testing.T) {
	f := newFixture(t, "", false, approval.No)
	_, err := f.ask("proc.run", runtime.Question{Kind: rights.Exec, Argv: []string{"make"}, Unconfined: true})
	if !errors.As(err, new(*runtime.DeniedError)) || len(f.scope.Conversation.Reads()) > 0 {
		t.Errorf("got %v and %v", err, f.scope.Conversation.Reads())
	}
}

func TestFlowsOfOneNameStayApart(t *testing.T) {
	f := newFixture(t, "flow \"ask-before-network\" {\n after_reading = [\"private/**\"]\n network = \"deny\"\n}\n", false, approval.Once)
	for _, step := range []struct {
		file   string
		denied bool
	}{{"public.txt", false}, {"PRIVATE/x", true}} {
		if err := f.gate.NoteRead(f.scope, step.file); err != nil {
			t.Fatal(err)
		}
		if _, err := f.ask("web.fetch", get("https://a.example/")); (err != nil) != step.denied {
			t.Errorf("after %s: %v", step.file, err)
		}
	}
}
