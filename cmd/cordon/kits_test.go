package main

// TestKits holds every SDK to the same behaviour: it runs testdata/kits/kits.txtar once for
// each language, which is $KIT. The folder of that name has the source of a probe. It adds:
//
//	build DIR   run `cordon skill build`; skip the script, but not under CI, if it lacks a compiler

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/dev/testenv"
	"cordon/internal/skill/scaffold"
)

func init() {
	scriptCommands["build"] = func(ts *testscript.TestScript, _ bool, args []string) {
		err := ts.Exec("cordon", "skill", "build", args[0])
		if said := ts.ReadFile("stderr"); err != nil && strings.Contains(said, " skill needs ") {
			testenv.Missing(serversOf(ts).t, said)
		}
		ts.Check(err)
	}
}

func TestKits(t *testing.T) {
	home, _ := os.UserHomeDir()
	for _, kit := range scaffold.Languages() {
		t.Run(kit, func(t *testing.T) {
			t.Parallel()
			params := scriptParams(t, "testdata/kits")
			setup := params.Setup
			params.Setup = func(env *testscript.Env) error {
				env.Setenv("KIT", kit)
				env.Setenv("EXAMPLE", strings.TrimSuffix("repo-info-"+kit, "-go"))
				env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
				return setup(env)
			}
			params.Condition = func(condition string) (bool, error) { return condition == "program" && kit == "python", nil }
			testscript.Run(t, params)
		})
	}
}
