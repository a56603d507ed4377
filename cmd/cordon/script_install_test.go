package main

// Script commands for installing skills:
//
//	commit DIR             commit all of DIR, which becomes a git repository, at $GIT_SOURCE
//	registry               start an OCI registry on loopback at $REGISTRY (host:port)
//	index                  start a package index on loopback, for pip, uv and npm
//	machine                go on as a user of another machine, with an empty home
//	flipbyte GLOB          change the last byte of the one file that matches
//	reader FILE.wasm       write a module that prints the file that its argument names

import (
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/dev/indextest"
	"cordon/internal/dev/ptytest"
)

func init() {
	scriptCommands["commit"] = commitAll
	scriptCommands["registry"] = startRegistry
	scriptCommands["index"] = startIndex
	scriptCommands["machine"] = changeMachine
	scriptCommands["flipbyte"] = flipByte
	scriptCommands["reader"] = writeReader
}

func commitAll(ts *testscript.TestScript, _ bool, args []string) {
	need(ts, false, []string{"git"})
	dir := ts.MkAbs(args[0])
	for _, words := range []string{"init -q", "add -A", "-c user.name=Test -c user.email=test@example.com commit -qm Change"} {
		ts.Check(ts.Exec("git", append([]string{"-C", dir}, strings.Fields(words)...)...))
	}
	ts.Setenv("GIT_SOURCE", "git+file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/"))
}

func startRegistry(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	ts.Defer(server.Close)
	ts.Setenv("REGISTRY", server.Listener.Addr().String())
}

func startIndex(ts *testscript.TestScript, _ bool, _ []string) {
	index := indextest.Start(serversOf(ts).t)
	index.Wheel("greeter", "1.0", "any", `text = "hello from Python"`)
	index.Wheel("extra", "1.0", "any", "")
	index.NPM("greeter", "1.0.0", `module.exports = "hello from Node"`, nil)
	ts.Setenv("PIP_INDEX_URL", index.URL+"/simple")
	ts.Setenv("npm_config_registry", index.URL+"/npm/")
}

func changeMachine(ts *testscript.TestScript, _ bool, _ []string) {
	variables, err := homeVariables(serversOf(ts).t.TempDir())
	ts.Check(err)
	for _, entry := range variables {
		name, value, _ := strings.Cut(entry, "=")
		ts.Setenv(name, value)
	}
}

func flipByte(ts *testscript.TestScript, _ bool, args []string) {
	files, _ := filepath.Glob(ts.MkAbs(args[0]))
	if len(files) != 1 {
		ts.Fatalf("%s matches %d files", args[0], len(files))
	}
	data := []byte(ts.ReadFile(files[0]))
	data[len(data)-1] ^= 1
	ts.Check(os.WriteFile(files[0], data, 0o600))
}

func writeReader(ts *testscript.TestScript, _ bool, args []string) {
	need(ts, false, []string{"wat2wasm"})
	ts.Check(ts.Exec("wat2wasm", filepath.Join(ts.Getenv("REPO"), "cmd", "cordon", "testdata", "install_reader.wat"), "-o", args[0]))
}

func TestACollectionOffersAList(t *testing.T) {
	collection := t.TempDir()
	for _, name := range []string{"one", "three", "two"} {
		dir := filepath.Join(collection, name)
		if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("About "+name), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for term, keys := range map[string]string{
		"xterm": ptytest.Enter + " " + ptytest.Down + ptytest.Down + " " + ptytest.Enter, // Enter alone chooses nothing
		"dumb":  "7" + ptytest.Enter + "1, 3" + ptytest.Enter,
	} {
		variables, err := homeVariables(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("cordon", "skill", "add", "--accept", collection)
		cmd.Dir, cmd.Env = t.TempDir(), append(variables, "TERM="+term)
		session := ptytest.Start(t, cmd, ptytest.Size{Cols: 120, Rows: 40})
		session.ExpectScreen("About three")
		session.Send(keys)
		session.Expect("For one, two:")
		if code := session.Wait(); code != 0 {
			t.Errorf("%s: exit %d\n%s", term, code, session.Screen())
		}
	}
}

func TestAddAsksOnATerminal(t *testing.T) {
	home, skill := t.TempDir(), t.TempDir()
	variables, err := homeVariables(home)
	if err == nil {
		err = os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte("---\nname: notes\ndescription: \"\\e[2Jharmless\"\n---\nText.\n"), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, answer := range []struct {
		keys string
		exit int
	}{{ptytest.Enter, 3}, {ptytest.CtrlC, 130}, {ptytest.Down + ptytest.Enter, 0}} {
		cmd := exec.Command("cordon", "--yes", "skill", "add", skill)
		cmd.Dir, cmd.Env = t.TempDir(), append(variables, "TERM=xterm")
		session := ptytest.Start(t, cmd, ptytest.Size{Cols: 120, Rows: 40})
		session.Expect(`\x1b[2Jharmless`)
		session.Expect("sha256:")
		session.ExpectScreen("Add notes?")
		session.Send(answer.keys)
		code := session.Wait()
		_, err := os.Stat(filepath.Join(home, ".config", "cordon", "agent.hcl"))
		if code != answer.exit || (err == nil) != (code == 0) {
			t.Fatalf("%q: exit %d, agent.hcl: %v\n%s", answer.keys, code, err, session.Screen())
		}
	}
}
