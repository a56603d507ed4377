package main

// Scripts get, for files that a txtar cannot hold:
//
//	bytes FILE TEXT [N]    write TEXT, with Go's escapes, and then N zero bytes

import (
	"os"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["bytes"] = func(ts *testscript.TestScript, _ bool, args []string) {
		text, err := strconv.Unquote(`"` + args[1] + `"`)
		ts.Check(err)
		zeros := 0
		if len(args) > 2 {
			zeros, err = strconv.Atoi(args[2])
			ts.Check(err)
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), append([]byte(text), make([]byte, zeros)...), 0o666))
	}
}
