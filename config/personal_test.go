package config_test

import (
	"strings"
	"testing"
)

func TestAllowAddsToAnyLayersGrantWithinTheCeiling(t *testing.T) {
	const own = `allow "file.read" { read = ["a", "b", "c"] }`
	const narrowed = "deny = [\"c\"]\nskill \"file.read\" {\n grant { read = [\"src/**\"] }\n}"
	c := newMachine(t).write(userFile, own).write(systemPolicy, `ceiling { read = ["src/**", "a", "c"] }`).named(narrowed).load()
	for name, want := range map[string]bool{"src/x": true, "a": true, "b": false, "c": false, "d": false} {
		if reads(c, "file.read", name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
	if problems := newMachine(t).named(own).problems(); len(problems) != 1 || !strings.Contains(problems[0].Summary, "your own") {
		t.Errorf("in a project: %v", problems)
	}
}

func TestAPolicysModel(t *testing.T) {
	const ours = "model \"ours\" { id = \"big\" }\n"
	for name, c := range map[string]struct {
		own, policy, want string
		warnings          int
	}{
		"alone":             {"", ours, "big", 0},
		"beside a main":     {`model "main" { id = "mine" }`, ours, "mine", 0},
		"beside another":    {`model "other" { id = "mine" }`, ours, "big", 0},
		"keeps its name":    {`model "ours" { id = "mine" }`, ours, "big", 1},
		"for one forbidden": {"model \"main\" { id = \"mine\" }\nagent \"default\" { model = \"main\" }", ours + `ceiling { models = ["big"] }`, "big", 1},
	} {
		loaded := newMachine(t).write(userFile, c.own).write(systemPolicy, c.policy).load()
		if m, _ := loaded.DefaultModel(); m.ID != c.want || len(loaded.Warnings) != c.warnings {
			t.Errorf("%s: got %+v and %v", name, m, loaded.Warnings)
		}
	}
}

func TestAPolicyCannotTurnSavingOn(t *testing.T) {
	if newMachine(t).write(userFile, "save_conversations = false").write(systemPolicy, "save_conversations = true").load().SaveConversations {
		t.Error("it is on")
	}
}
