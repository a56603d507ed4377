package catalog

import (
	"regexp"
	"runtime"
	"slices"
	"strings"

	"cordon/internal/base/words"
	"cordon/router"
)

// CommandSkill is the skill that runs a command for a person.
const CommandSkill = "proc.run"

var (
	// commandLine leaves "!!! urgent" and "![picture](…)" to the model.
	commandLine = regexp.MustCompile(`(?s)^\x{feff}?\s*!\s*([\pL\pN./~_"'$(].*)`)
	shellSyntax = regexp.MustCompile("[|&;<>()$`*?\\[{#\\\\\n]|(^|\\s)~|^\\w+=")
)

// routeCommand reads "!COMMAND". A shell is started only for a line that needs one, so that
// a grant or an approval of "git status" covers "!git status".
func (c *Catalog) routeCommand(line string) (router.Decision, bool) {
	match := commandLine.FindStringSubmatch(line)
	if match == nil {
		return router.Decision{}, false
	}
	d := router.Decision{Branch: router.BranchSkill, Name: CommandSkill, Typed: "!", RawArgs: strings.TrimSpace(match[1])}
	if c.Skills.Get(CommandSkill) == nil {
		d.Branch = router.BranchUnknown
	}
	for _, word := range words.Split(d.RawArgs) {
		d.Args = append(d.Args, word.Text)
	}
	keptQuote := slices.ContainsFunc(d.Args, func(word string) bool { return strings.ContainsAny(word, `"'`) })
	switch {
	case !keptQuote && !shellSyntax.MatchString(d.RawArgs):
	case runtime.GOOS == "windows":
		d.Args = []string{"cmd", "/c", d.RawArgs}
	default:
		d.Args = []string{"sh", "-c", d.RawArgs}
	}
	d.Quoted = slices.Repeat([]bool{true}, len(d.Args)) // none is a flag of the skill's
	return d, true
}
