//go:build unix

package main

// The terminal*_test.go files run the real program on a pseudo-terminal that
// answers no queries. This file holds what they share, and the prompt's tests.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"cordon/internal/dev/modeltest"
	"cordon/internal/dev/ptytest"
)

// desk is one person's home and workspace, with a scripted model.
type desk struct {
	t         *testing.T
	home, dir string
	env       []string
	size      ptytest.Size
	model     *modeltest.Server
}

// newDesk makes the test parallel. All of the script's replies must be asked for.
func newDesk(t *testing.T, script string) *desk {
	t.Parallel()
	d := &desk{t: t, home: t.TempDir(), dir: t.TempDir(), size: ptytest.Size{Cols: 200, Rows: 40}}
	replies, err := modeltest.Parse(script)
	d.check(err)
	d.env, err = homeVariables(d.home)
	d.check(err)
	d.env = append(d.env, "TERM=xterm-256color", "PATH="+os.Getenv("PATH"))
	d.model = modeltest.Start(replies...)
	t.Cleanup(func() {
		d.model.Close()
		if err := d.model.Err(); err != nil {
			t.Error(err)
		}
	})
	d.configure("")
	return d
}

func (d *desk) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// configure writes the user's agent.hcl.
func (d *desk) configure(hcl string) {
	d.writeAt(filepath.Join(d.home, ".config", "cordon", "agent.hcl"), fmt.Sprintf("model \"main\" {\n  id = \"m\"\n  base_url = %q\n}\n%s", d.model.URL, hcl))
}

func (d *desk) write(name, text string) { d.writeAt(filepath.Join(d.dir, name), text) }

func (d *desk) writeAt(path, text string) {
	d.check(os.MkdirAll(filepath.Dir(path), 0o700))
	d.check(os.WriteFile(path, []byte(text), 0o600))
}

// wantFile takes "" for a file that must not exist.
func (d *desk) wantFile(name, want string) {
	d.t.Helper()
	got, err := os.ReadFile(filepath.Join(d.dir, name))
	if string(got) != want || want == "" && !errors.Is(err, fs.ErrNotExist) {
		d.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

// wantSent checks the last request that the model got.
func (d *desk) wantSent(texts ...string) {
	d.t.Helper()
	requests := d.model.Requests()
	for _, text := range texts {
		if last := requests[len(requests)-1]; !strings.Contains(last, text) {
			d.t.Errorf("the model was not sent %q:\n%s", text, last)
		}
	}
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = d.dir, d.env
	return command
}

// sitting is one run of the program.
type sitting struct {
	*ptytest.Session
	t       *testing.T
	command *exec.Cmd
}

func (d *desk) run(command *exec.Cmd) sitting {
	return sitting{ptytest.Start(d.t, command, d.size), d.t, command}
}

func (d *desk) start(args ...string) sitting { return d.run(d.command("cordon", args...)) }

// open returns at the first prompt.
func (d *desk) open(args ...string) sitting {
	d.t.Helper()
	s := d.start(args...)
	s.Expect("leaves.")
	s.Expect("> ")
	return s
}

// enter types a line and waits for it to be taken.
func (s sitting) enter(line string) {
	s.t.Helper()
	s.Send(line + ptytest.Enter)
	s.Expect(line + "\n")
}

// done waits for text and the prompt after it.
func (s sitting) done(text string) {
	s.t.Helper()
	s.Expect(text)
	s.Expect("> ")
}

func (s sitting) exits(code int) {
	s.t.Helper()
	if got := s.Wait(); got != code {
		s.t.Errorf("exit %d, want %d:\n%s", got, code, s.Screen())
	}
}

func (s sitting) leave() {
	s.t.Helper()
	s.Send(ptytest.CtrlD)
	s.exits(0)
}

func (s sitting) neverShowed(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if strings.Contains(s.Raw(), text) {
			s.t.Errorf("%q was written:\n%s", text, s.Screen())
		}
	}
}

const ctrlU, ctrlZ = "\x15", "\x1a"

func TestPromptCompletes(t *testing.T) {
	d := newDesk(t, "")
	d.write("my notes/today.md", "buy milk\n")
	d.write(".cordon/commands/review.md", "---\ndescription: Look it over\nargument-hint: [file]\n---\nReview $1")
	s := d.open()
	s.Send("/" + ptytest.Tab)
	s.ExpectScreen("/review  [file] Look it over")
	s.Send(ctrlU + "~re" + ptytest.Tab)
	s.ExpectScreen("~reload  Read the configuration")
	s.Send("a" + ptytest.Tab + "--" + ptytest.Tab)
	s.ExpectScreen("--numbers  Number the lines")
	s.Send("n" + ptytest.Tab + "my" + ptytest.Tab + ptytest.Tab + ptytest.Enter)
	s.done("buy milk")
	s.ExpectScreen(`> ~read --numbers "my notes/today.md"` + "\n")
	if strings.Contains(s.Screen(), "Number the lines") {
		t.Errorf("the menu was left behind:\n%s", s.Screen())
	}
	s.leave()
	// A query would hold up a terminal that does not answer.
	if query := regexp.MustCompile(`\x1b(\]|P|\[[0-9?>=]*[cn]|\[\?u)`).FindString(s.Raw()); query != "" {
		t.Errorf("the terminal was asked %q", query)
	}
}

func TestPromptKeepsPastesAndHistory(t *testing.T) {
	d := newDesk(t, "text first answer\n---\ntext second answer\n---\ntext third answer")
	s := d.open()
	s.Send(ptytest.Paste("why?\n\t~exit\n") + "你好" + ptytest.AltEnter + "end" + ptytest.Enter)
	s.done("first answer")
	const sent = `why?\n\t~exit\n你好\nend`
	d.wantSent(sent)
	s.leave()

	s = d.open("--no-save")
	s.enter("off the record")
	s.done("second answer")
	s.leave()

	s = d.open()
	s.Send(ptytest.Up + " again" + ptytest.Enter)
	s.done("third answer")
	d.wantSent(sent + " again")
	s.enter("~exit")
	s.exits(0)
}

func TestPromptReloads(t *testing.T) {
	d := newDesk(t, "")
	s := d.open()
	d.configure(`aliases = { where = "status" }`)
	s.enter("~reload")
	s.done("Reloaded")
	d.configure("aliases = {")
	s.enter("~reload")
	s.done("nothing was reloaded")
	s.enter("~where")
	s.done("workspace")
	s.leave()
}

func TestPromptWorksDuringTheWarmUp(t *testing.T) {
	d := newDesk(t, "text Hello.")
	d.env = append(d.env, "XDG_CACHE_HOME="+t.TempDir())
	s := d.open()
	s.enter("greet me")
	s.done("Hello.")
	s.leave()
	s.neverShowed("compiling", "warning", "error")
}

func TestPromptSuspends(t *testing.T) {
	d := newDesk(t, "")
	d.env = append(d.env, "PS1=shell: ")
	s := d.run(d.command("sh", "-i"))
	s.Expect("shell: ")
	s.enter("cordon")
	s.done("leaves.")
	s.Send("~stat")
	s.Expect("~stat")
	s.Send(ctrlZ)
	s.Expect("shell: ")
	s.enter("fg") // which the terminal echoes only if it was put back
	s.Expect("> ~stat")
	s.Send("us" + ptytest.Enter)
	s.done("workspace")
	s.Send(ptytest.CtrlD)
	s.Expect("shell: ")
	s.enter("exit")
	s.exits(0)
}

func TestPromptEndsOnSIGTERM(t *testing.T) {
	d := newDesk(t, "")
	s := d.open()
	d.check(s.command.Process.Signal(syscall.SIGTERM))
	s.exits(130)
	if !strings.HasSuffix(s.Raw(), "\x1b[?2004l") {
		t.Errorf("the terminal was not put back: %q", s.Raw())
	}
}
