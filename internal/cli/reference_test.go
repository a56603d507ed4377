package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"cordon/internal/audit"
)

func TestTheReferenceNamesEveryFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/command-line.md")
	if err != nil {
		t.Fatal(err)
	}
	flag := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)`)
	var visit func(command *cobra.Command)
	visit = func(command *cobra.Command) {
		for _, match := range flag.FindAllStringSubmatch(command.LocalFlags().FlagUsages(), -1) {
			if !strings.Contains(string(page), "`"+match[1]+"`") {
				t.Errorf("docs/command-line.md lacks %s of `%s`", match[1], command.CommandPath())
			}
		}
		for _, member := range command.Commands() {
			visit(member)
		}
	}
	visit(new(app).rootCommand())
}

func TestAuditHelpNamesEveryKind(t *testing.T) {
	help := new(app).auditCommand().Flag("kind").Usage
	for _, kind := range audit.Kinds {
		if !strings.Contains(help, string(kind)) {
			t.Errorf("the help of --kind lacks %q: %s", kind, help)
		}
	}
}
