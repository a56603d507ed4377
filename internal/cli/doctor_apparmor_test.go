package cli

import (
	"strings"
	"testing"
)

func TestAppArmorStepsAreGivenOnlyWhereTheyHelp(t *testing.T) {
	unstaged, staged := []finding{{Name: "overlay"}}, []finding{{Name: "overlay", OK: true}}
	if steps := appArmorSteps("0\n", "/a/cordon", unstaged) + appArmorSteps("", "/a/cordon", unstaged) + appArmorSteps("1\n", "/a/cordon", staged); steps != "" {
		t.Errorf("got %q", steps)
	}
	steps := appArmorSteps("1\n", "/it's/cordon", unstaged)
	if !strings.Contains(steps, `install -m 755 '/it'\''s/cordon' /usr/local/bin/cordon`) || !strings.Contains(steps, "userns,") {
		t.Errorf("got %q", steps)
	}
}
