package describe

import (
	"fmt"

	"cordon/config"
)

// Changes lists what differs between two configurations, such as those without
// and with a project. Each line begins with "adds", "changes" or "removes".
func Changes(before, after *config.Config) []string {
	old, now := Settings(before), Settings(after)
	oldValues, newValues := valuesByKey(old), valuesByKey(now)
	var lines []string
	done := map[Setting]bool{}
	report := func(s Setting, line string) {
		s.Origin = ""
		if !done[s] {
			done[s], lines = true, append(lines, line)
		}
	}
	replaced := func(key string) bool { return len(oldValues[key]) == 1 && len(newValues[key]) == 1 }
	for _, s := range now {
		switch {
		case oldValues[s.Key][s.Value]:
		case replaced(s.Key):
			for was := range oldValues[s.Key] {
				report(s, fmt.Sprintf("changes %s: %s (was: %s)", s.Key, s.Value, was))
			}
		default:
			report(s, fmt.Sprintf("adds %s: %s", s.Key, s.Value))
		}
	}
	for _, s := range old {
		if !newValues[s.Key][s.Value] && !replaced(s.Key) {
			report(s, fmt.Sprintf("removes %s: %s", s.Key, s.Value))
		}
	}
	return lines
}

func valuesByKey(settings []Setting) map[string]map[string]bool {
	values := map[string]map[string]bool{}
	for _, s := range settings {
		if values[s.Key] == nil {
			values[s.Key] = map[string]bool{}
		}
		values[s.Key][s.Value] = true
	}
	return values
}
