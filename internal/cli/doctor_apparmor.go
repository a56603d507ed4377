package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/internal/base/printable"
)

// appArmorSwitch holds 1 where AppArmor keeps user namespaces from programs without a profile, as on Ubuntu.
const appArmorSwitch = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

// printAppArmorSteps says how to get commands confined and staged, if AppArmor is what stands in the way.
func (a *app) printAppArmorSteps(findings []finding) error {
	setting, _ := os.ReadFile(appArmorSwitch)
	program, err := os.Executable()
	if err != nil {
		return nil
	}
	steps := appArmorSteps(string(setting), hostpath.Resolved(program), findings)
	switch {
	case steps == "":
		return nil
	case a.json:
		return printJSON(a, finding{"apparmor", false, steps})
	}
	return a.printf("\n%s", steps)
}

// appArmorSteps has the program copied to where only root can replace it, since the profile goes by its path.
func appArmorSteps(setting, program string, findings []finding) string {
	unstaged := slices.ContainsFunc(findings, func(f finding) bool { return f.Name == "overlay" && !f.OK })
	if strings.TrimSpace(setting) != "1" || !unstaged {
		return ""
	}
	const installed = "/usr/local/bin/cordon"
	copying := ""
	if program != installed {
		copying = fmt.Sprintf("sudo install -m 755 '%s' %s\n", strings.ReplaceAll(printable.Line(program), "'", `'\''`), installed)
	}
	return `AppArmor keeps user namespaces from programs that have no profile. To give Cordon one:

` + copying + `sudo tee /etc/apparmor.d/cordon >/dev/null <<'END'
abi <abi/4.0>,
include <tunables/global>
profile cordon ` + installed + ` flags=(unconfined) {
  userns,
}
END
sudo apparmor_parser -r /etc/apparmor.d/cordon
` + installed + ` doctor

From then on run that copy: the profile holds for its path alone.
`
}
