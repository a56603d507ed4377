package main

import (
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/dev/berttest"
)

func init() {
	// sentencemodel DIR MEANING… writes a tiny model.
	scriptCommands["sentencemodel"] = func(ts *testscript.TestScript, _ bool, args []string) {
		berttest.Write(serversOf(ts).t, ts.MkAbs(args[0]), args[1:]...)
	}
	// pasteline FILE puts the last command's output in place of the line "# PASTE", as a person would.
	scriptCommands["pasteline"] = func(ts *testscript.TestScript, _ bool, args []string) {
		text := strings.Replace(ts.ReadFile(args[0]), "# PASTE\n", ts.ReadFile("stdout"), 1)
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
	}
}
