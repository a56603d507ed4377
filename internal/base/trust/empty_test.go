package trust

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEmptyFolderIsNoChange(t *testing.T) {
	lock := filepath.Join(t.TempDir(), "agent.lock")
	before, _ := Take("agent.hcl", nil, []string{lock})
	if err := os.Mkdir(lock, 0o700); err != nil {
		t.Fatal(err)
	}
	if after, err := Take("agent.hcl", nil, []string{lock}); err != nil || len(after.ChangedSince(before)) > 0 {
		t.Errorf("changed: %v, %v", after.ChangedSince(before), err)
	}
}
