package conversation

import (
	"os"
	"slices"
	"testing"
	"time"

	"cordon/internal/model"
)

func TestPruneSparesTheNewestAndTheOpen(t *testing.T) {
	state := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	save := func(workspace string, hoursAgo time.Duration) *Conversation {
		c := New(state, workspace)
		check(c.Append(model.Message{Role: model.User, Text: "hi"}))
		then := time.Now().Add(-hoursAgo * time.Hour)
		check(os.Chtimes(c.log.path, then, then))
		return c
	}
	newest, old, open, elsewhere := save("/w", 1), save("/w", 2), save("/w", 3), save("/other", 4)
	defer open.Close()
	for _, c := range []*Conversation{newest, old, elsewhere} {
		check(c.Close())
	}
	wantLeft := func(workspace string, want ...*Conversation) {
		t.Helper()
		saved, err := scan(state, workspace)
		if err != nil || !slices.EqualFunc(saved, want, func(s Summary, c *Conversation) bool { return s.ID == c.ID() }) {
			t.Errorf("%s has %v (%v)", workspace, saved, err)
		}
	}
	check(Prune(state, "/w", 0))
	wantLeft("/w", newest, old, open)
	check(Prune(state, "/w", 1))
	wantLeft("/w", newest, open)
	wantLeft("/other", elsewhere)
}
