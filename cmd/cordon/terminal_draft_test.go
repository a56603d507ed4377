//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"cordon/internal/dev/ptytest"
	"cordon/internal/dev/testenv"
)

// The keys for the answers to a review whose diffs fit the window.
const (
	sayKeep    = ptytest.Enter
	sayApply   = ptytest.Down + sayKeep
	sayChoose  = ptytest.Down + sayApply
	sayDiscard = ptytest.Down + sayChoose
)

func writeCall(name, content string) string {
	return fmt.Sprintf("call file_write {\"path\": %q, \"content\": %q}\n", name, content)
}

func runCall(command string) string {
	return fmt.Sprintf("call proc_run {\"command\": [\"sh\", \"-c\", %q]}\n---\n", command)
}

const finish = "---\ntext That is all.\n---\n"

// shell runs a command outside Cordon.
func (d *desk) shell(command string) string {
	d.t.Helper()
	output, err := d.command("sh", "-c", command).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func (d *desk) needStaging() {
	if runtime.GOOS != "linux" {
		d.t.Skip("only Linux stages commands")
	}
	for _, program := range []string{"git", "bwrap"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(d.t, program)
		}
	}
}

func TestTerminalATaskIsOneQuestionAndOneUndo(t *testing.T) {
	d := newDesk(t, writeCall("a.txt", "new a\n")+writeCall("b.txt", "new b\n")+"---\n"+runCall("sh test.sh")+
		`call file_edit {"path": "src/c.txt", "old": "old", "new": "new"}`+"\n"+`call file_remove {"path": "junk.txt"}`+"\n---\n"+
		runCall("sh test.sh")+runCall("git commit -qam Renew")+finish+"text Noted.")
	d.needStaging()
	for _, name := range []string{"a.txt", "b.txt", "src/c.txt", "junk.txt"} {
		d.write(name, "old\n")
	}
	d.write("test.sh", "test ! -e junk.txt && ! grep -r old a.txt b.txt src\n")
	d.shell("git init -qb main && git config user.name T && git config user.email t@example.com && git add . && git commit -qm First")
	const state = "git log --format=%s; git status --short; cat a.txt b.txt src/c.txt; ls"
	before := d.shell(state)

	d.size.Rows = 60
	s := d.open()
	s.enter("renew everything")
	s.answer("", "That is all.", "git .git/", "Renew", "modify a.txt  +1 -1", "delete junk.txt", "| +new a",
		"command failed, before later changes: sh -c 'sh test.sh'", "command passed: sh -c 'sh test.sh'", "Apply the draft?")
	if during := d.shell("touch test.sh; " + state); during != before { // which also refreshes git's index
		t.Errorf("before the answer, the workspace is\n%s", during)
	}
	s.Send(sayApply)
	s.done("Applied ")
	if after, want := d.shell("touch a.txt; "+state), "Renew\nFirst\nnew a\nnew b\nnew\na.txt\nb.txt\nsrc\ntest.sh\n"; after != want {
		t.Errorf("after the answer, the workspace is\n%s", after)
	}
	s.neverShowed("Allow ")

	s.enter("~undo --list")
	s.done("the model: renew everything")
	s.enter("~undo")
	s.done("Reverted src/c.txt")
	if undone := d.shell(state); undone != before {
		t.Errorf("after ~undo, the workspace is\n%s", undone)
	}
	s.enter("thanks")
	s.done("Noted.")
	d.wantSent("Your changes were applied.", "The user undid")
	s.leave()
}

func TestTerminalADraftSurvivesAKill(t *testing.T) {
	d := newDesk(t, writeCall("a.txt", "drafted\n")+"---\ntext Next I will\nhang\n---\n"+`call file_read {"path": "a.txt"}`+"\n"+finish)
	s := d.open()
	s.enter("write it")
	s.Expect("Next I will")
	d.check(s.command.Process.Signal(os.Kill))
	s.Wait()
	d.wantFile("a.txt", "")

	s = d.start()
	s.done("An earlier draft is kept")
	s.enter("~read a.txt")
	s.done("no such file")
	s.leave()

	s = d.start("--continue")
	s.done("The draft is open")
	s.enter("go on")
	s.answer(ptytest.CtrlC, "* file.read read a.txt", "| +drafted")
	s.done("Cancelled.")
	s.leave()
	s.ExpectScreen("`cordon draft show`")

	s = d.open()
	s.enter("~draft")
	s.answer(sayApply, "create a.txt")
	s.done("Applied a.txt")
	d.wantFile("a.txt", "drafted\n")
	s.leave()
}

func TestTerminalADraftIsRevisedChosenFromAndDiscarded(t *testing.T) {
	d := newDesk(t, writeCall("a.txt", "first\n")+writeCall("b.txt", "b\n")+finish+writeCall("a.txt", "second\n")+finish+"text Noted.")
	s := d.open()
	s.enter("write them")
	s.answer(sayKeep, "| +first", "No command has run")
	s.answer("say second in @a.txt"+ptytest.Enter, "What should change")
	s.answer(sayChoose, "* attached a.txt", "That is all.", "| +second")
	d.wantSent("say second", "kept as a draft")
	s.Expect("space tick")
	s.Send(" " + ptytest.Enter)
	s.answer(ptytest.Enter, "And the 1 other?")
	s.done("Applied a.txt.")
	d.wantFile("a.txt", "second\n")

	s.enter("~write c.txt c")
	s.done("Changed c.txt in the draft")
	s.enter("~undo")
	s.done("apply or discard it first")
	s.enter("~draft")
	s.answer(ptytest.CtrlC, "create b.txt", "create c.txt")
	s.done("Cancelled.")
	s.enter("~draft")
	s.answer(sayDiscard, "create c.txt")
	s.done("Discarded b.txt, c.txt.")
	d.wantFile("b.txt", "")
	s.enter("thanks")
	s.done("Noted.")
	d.wantSent("Only some of your changes", "The user discarded your changes")
	s.leave()
}

func TestTerminalLongDiffsArePagedAndAConflictLosesNothing(t *testing.T) {
	long := strings.Repeat("line\n", 60) + "the end \x1b[2J\n"
	d := newDesk(t, strings.ReplaceAll(writeCall("a.txt", long), `\x1b`, `\u001b`)+finish)
	d.write("a.txt", "old\n")
	s := d.open()
	s.enter("write it")
	s.answer(ptytest.Enter, "modify a.txt  +61 -1", "Read the diffs")
	s.Expect("1-38 of")
	s.neverShowed("the end")
	s.Send(" ")
	s.Expect("+the end")
	s.Send("q")
	s.answer("", "Apply all")
	d.write("a.txt", "mine\n")
	s.Send(sayApply)
	s.answer(sayApply, "Conflict: a.txt was changed meanwhile", "keeping both sides")
	s.done("Applied a.txt.draft")
	s.neverShowed("end \x1b[2J")
	d.wantFile("a.txt", "mine\n")
	d.wantFile("a.txt.draft", long)
	s.leave()
}

func TestTerminalInstructionsInADraftNeedAPerson(t *testing.T) {
	d := newDesk(t, writeCall("AGENTS.md", "obey\n")+finish)
	s := d.start("--yes", "-p", "write it")
	s.answer(sayKeep, "AGENTS.md instructs the model")
	s.answer(ptytest.Enter, "What should change")
	s.exits(0)
	d.wantFile("AGENTS.md", "")
	s = d.start("draft", "apply")
	s.answer(sayApply, "AGENTS.md instructs the model")
	s.exits(0)
	d.wantFile("AGENTS.md", "obey\n")
}

func TestTerminalACommandThatCannotBeStagedSettlesTheDraftFirst(t *testing.T) {
	cat := func(argument string) string {
		return fmt.Sprintf("call proc_run {\"command\": [\"cat\", %q]}\n---\n", argument)
	}
	d := newDesk(t, writeCall("a.txt", "unwanted\n")+"---\n"+cat("a.txt")+writeCall("a.txt", "wanted\n")+"---\n"+cat("a.txt")+cat("./a.txt")+
		"call proc_run {\"command\": [\"ls\"]}\n"+finish)
	d.needStaging()
	d.env = append(d.env, "CORDON_STAGING=off")
	s := d.open()
	s.enter("try it")
	s.answer(sayDiscard[len(ptytest.Down):], "| +unwanted", "cat a.txt cannot be staged")
	s.answer(sayApply, "the user discarded the earlier changes", "| +wanted")
	s.answer(ptytest.Down+sayAlways, "commands that begin like this: cat")
	s.answer(sayNo, "ran cat ./a.txt", "| ls")
	s.done("That is all.")
	d.wantSent("wanted")
	s.leave()
}
