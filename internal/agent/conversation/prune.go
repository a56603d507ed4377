package conversation

import (
	"errors"
	"fmt"
	"os"
)

// Prune removes a workspace's conversations but for the keep that changed last, and any that
// is open. A keep of 0 removes none.
func Prune(stateDir, workspace string, keep int) error {
	saved, err := scan(stateDir, workspace)
	if err != nil || keep == 0 || len(saved) <= keep {
		return err
	}
	for _, old := range saved[keep:] {
		if err := remove(filePath(stateDir, workspace, old.ID)); err != nil && !errors.Is(err, ErrBusy) {
			return fmt.Errorf("cannot remove an old conversation (keep_conversations = 0 keeps them all): %w", err)
		}
	}
	return nil
}

func remove(path string) error {
	l := &log{path: path}
	if err := l.acquire(); err != nil {
		return err
	}
	err := os.Remove(path)
	if errors.Is(err, os.ErrNotExist) { // another Cordon was quicker
		err = nil
	}
	if err = errors.Join(err, l.close()); err == nil {
		_ = os.Remove(path + lockSuffix) // it guards nothing now
	}
	return err
}
