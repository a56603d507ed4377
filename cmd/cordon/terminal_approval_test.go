//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"cordon/internal/dev/ptytest"
	"cordon/internal/dev/testenv"
)

// The keys for each answer to a question.
const (
	sayNo           = ptytest.Enter
	sayYes          = ptytest.Down + sayNo
	sayConversation = ptytest.Down + sayYes
	sayAlways       = ptytest.Down + sayConversation
)

// answer waits for each text, then for the form, and presses keys.
func (s sitting) answer(keys string, texts ...string) {
	s.t.Helper()
	for _, text := range append(texts, "confirm") {
		s.Expect(text)
	}
	s.Send(keys)
}

const editScript = `call file_edit {"path": "a.txt", "old": "old", "new": "new"}` + "\n---\ntext That is all.\n---\n"

func TestTerminalAnswersLastAsLongAsTheySay(t *testing.T) {
	d := newDesk(t, "")
	s := d.open()
	for _, step := range []struct{ line, keys, result string }{
		{"~write a.txt 1", sayYes, "Changed a.txt"},
		{"~write a.txt 2", sayConversation, "Changed a.txt"},
		{"~write a.txt 3", "", "Changed a.txt"},
		{"~write b.txt 4", sayNo, "the user said no"},
		{"~reload", "", "Reloaded"},
		{"~write a.txt again", sayConversation, "Changed a.txt"},
		{"~clear", "", "new conversation"},
		{"~write a.txt 5", ptytest.CtrlC, "Cancelled."},
	} {
		s.enter(step.line)
		if step.keys != "" {
			s.answer(step.keys, "Asked by you")
		}
		s.done(step.result)
	}
	d.wantFile("a.txt", "again")
	d.wantFile("b.txt", "")
	s.leave()
}

func TestTerminalAQuestionSaysThatTheCommandFailed(t *testing.T) {
	testenv.Require(t, "bwrap")
	s := newDesk(t, "").open()
	s.enter(`~run sh -c "touch half; echo broke; exit 7"`)
	s.answer(sayNo, "failed with exit status 7", `"broke"`)
	s.done("the user said no")
	s.leave()
}

func TestTerminalAlwaysSavesTheNarrowestRule(t *testing.T) {
	d := newDesk(t, "")
	const project = "# Ours.\ndeny = [\"secrets/**\"] # never\n"
	d.write("agent.hcl", project)
	s := d.start()
	s.answer(sayYes, "Trust this project?")
	s.done("leaves.")
	s.enter("~write notes/*.txt 1")
	s.answer(sayAlways, "any change by file.write to ")
	s.done("Changed ")
	s.enter("~write a.txt 1")
	s.answer(sayAlways, "any change by file.write to a.txt")
	s.done("Changed a.txt")
	s.enter("~clear")
	s.done("new conversation")
	s.enter("~write a.txt 2")
	s.done("Changed a.txt")
	s.leave()
	d.wantFile("agent.hcl", project) // the team's file is not the place for one person's answer

	s = d.open()
	s.enter("~write a.txt 3")
	s.done("Changed a.txt")
	s.neverShowed("Trust", "Allow")
	// Neither another skill nor another file is covered: the star was a letter.
	for _, line := range []string{"~edit a.txt 3 4", "~write notes/b.txt 1"} {
		s.enter(line)
		s.answer(sayNo)
		s.done("the user said no")
	}
	d.wantFile("a.txt", "3")
	s.leave()
}

func TestTerminalFlowRuleAsksInSpiteOfYes(t *testing.T) {
	d := newDesk(t, "text Noted.")
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "visit number %d\n", visits.Add(1))
	}))
	defer site.Close()
	d.configure(fmt.Sprintf("skill \"web.fetch\" {\n grant {\n ask = [\"http\"]\n http %q {}\n }\n}\n", site.URL+"/**"))
	d.write("private.txt", "the plan\n")
	fetch := "~fetch " + site.URL + "/?q=plan"
	s := d.open("--yes")
	s.enter(fetch)
	s.done("visit number 1")
	s.enter("~read private.txt -- remember this")
	s.done("Noted.")
	s.enter(fetch)
	s.answer(sayNo, "| GET "+site.URL+"/?q=plan", `has read private.txt, and flow "ask-before-network"`)
	s.done("the user said no")
	s.leave()

	s = d.open("--yes", "--continue")
	s.enter(fetch)
	s.answer(sayYes, "has read private.txt")
	s.done("visit number 2")
	s.neverShowed("Yes, always")
	s.leave()
}

func TestTerminalInstructionsNeedAPerson(t *testing.T) {
	d := newDesk(t, "")
	s := d.open("--yes")
	s.enter("~write other.md 1")
	s.done("Changed other.md")
	s.enter("~write AGENTS.md obey")
	s.answer(sayYes, "AGENTS.md instructs the model")
	s.done("Changed AGENTS.md")
	s.enter("~write AGENTS.md again")
	s.answer(sayNo, "AGENTS.md instructs the model")
	s.done("the user said no")
	s.neverShowed("Yes, always", "Yes, for this conversation")
	d.wantFile("AGENTS.md", "obey")
	s.leave()
}

func TestTerminalAsksForTrust(t *testing.T) {
	d := newDesk(t, "")
	d.write("agent.hcl", `aliases = { where = "status" }`)
	s := d.start("--yes", "-p", "~where")
	s.answer(sayNo, "agent.hcl is not trusted", "~where", "Trust this project?")
	s.exits(3)

	s = d.start()
	s.answer(sayNo, "Trust this project?")
	s.Expect("Going on without")
	s.done("leaves.")
	s.enter("~where")
	s.done("unknown command")
	s.enter("~reload")
	s.answer(ptytest.CtrlC, "Trust this project?")
	s.done("Cancelled.")
	s.enter("~reload")
	s.answer(sayYes, "Trust this project?")
	s.done("Reloaded")
	s.enter("~where")
	s.done("workspace")
	s.leave()
	d.start("-p", "~where").exits(0)

	d.write("agent.hcl", `aliases = { where = "config" }`)
	s = d.start()
	s.answer(ptytest.CtrlC, "changed since", "Trust this project?")
	s.exits(130)
}

func TestTerminalTypeAheadAnswersNoQuestion(t *testing.T) {
	d := newDesk(t, editScript)
	d.write("agent.hcl", `aliases = { where = "status" }`)
	d.write("a.txt", "old\n")
	s := d.run(d.command("sh", "-c", "read line; exec cordon"))
	s.Send("start" + ptytest.Enter + sayYes)
	s.answer(sayNo, "Trust this project?")
	s.Expect("Going on without")
	s.done("leaves.")
	s.Send("renew it" + ptytest.Enter + sayYes + sayYes)
	s.answer(sayNo, "That is all.", "| +new")
	s.answer(ptytest.Enter, "What should change")
	s.done("The draft is kept")
	d.wantFile("a.txt", "old\n")
	s.leave()
}

func TestTerminalAsksWhileStdinIsPiped(t *testing.T) {
	d := newDesk(t, "")
	command := d.command("cordon")
	command.Stdin = strings.NewReader("~write a.txt 1\n\n~write b.txt 2\n")
	s := d.run(command)
	s.answer(sayYes, "change a.txt")
	s.answer(sayNo, "change b.txt")
	s.exits(3)
	d.wantFile("a.txt", "1")
	d.wantFile("b.txt", "")
}
