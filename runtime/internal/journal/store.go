package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"cordon/internal/base/textfile"
	"cordon/runtime/internal/nofollow"
)

const (
	// maxUndoBytes bounds the old content that is kept for one change.
	maxUndoBytes = 1 << 30

	lockWait = 2 * time.Minute

	// oldContent names the file that holds the files a record replaced, end to end.
	oldContent = "old"
	workSuffix = ".work"
)

// phase says how far an apply has come. It is the name of its record.
type phase string

const (
	preparing  phase = "preparing.json"  // only reserved names may have been made
	exchanging phase = "exchanging.json" // the workspace may be half changed
	applied    phase = "applied.json"    // every change is made
)

// store is the journal of one workspace.
type store struct {
	workspace string
	dir       string // shared by all workspaces
	key       string // begins the names in dir that are this workspace's
	work      string // holds the apply that is under way

	// do carries out one action on the disk, and link makes a hard link. Tests
	// replace them to fail or die at each action.
	do   func(action func() error) error
	link func(dir nofollow.Dir, from, to string) error
}

// Key is the name under which a workspace's state is kept.
func Key(workspace string) string {
	sum := sha256.Sum256([]byte(filepath.Clean(workspace)))
	return hex.EncodeToString(sum[:16])
}

func newStore(stateDir, workspace string) *store {
	dir, key := filepath.Join(stateDir, "undo"), Key(workspace)
	return &store{
		workspace: workspace, dir: dir, key: key, work: filepath.Join(dir, key+workSuffix),
		do:   func(action func() error) error { return action() },
		link: nofollow.Dir.Link,
	}
}

// locked settles what an earlier holder of the lock left, then calls do. One lock
// serves all workspaces, because they can lie within each other.
func (s *store) locked(ctx context.Context, do func() error) error {
	if !filepath.IsAbs(s.dir) {
		return errors.New("changes cannot be applied without the absolute path of a state folder for their journal")
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return unchanged(fmt.Errorf("cannot keep a journal: %w", err))
	}
	wait, cancel := context.WithTimeoutCause(ctx, lockWait, errors.New("another Cordon is applying a change; try again when it is done"))
	defer cancel()
	lock := flock.New(filepath.Join(s.dir, "lock"), flock.SetPermissions(0o600))
	if held, err := lock.TryLockContext(wait, 5*time.Millisecond); !held {
		return unchanged(cmp.Or(context.Cause(wait), err))
	}
	defer lock.Close()
	if _, err := os.Lstat(s.work); err == nil {
		if err := s.settle(); err != nil {
			return err
		}
	}
	if err := s.migrate(); err != nil {
		return err
	}
	return do()
}

// begin saves the old content, then the record.
func (s *store) begin(r *record) error {
	if err := s.do(func() error { return os.Mkdir(s.work, 0o700) }); err != nil {
		return fmt.Errorf("cannot keep a journal: %w", err)
	}
	if !r.Undo && !r.TooLarge && slices.ContainsFunc(r.Steps, func(st step) bool { return st.Before.Kind == file }) {
		if err := s.do(func() error { return s.saveOld(r) }); err != nil {
			return err
		}
	}
	data, err := json.Marshal(r)
	if err == nil {
		err = s.do(func() error { return textfile.Replace(filepath.Join(s.work, string(preparing)), data, 0o600) })
	}
	if err != nil {
		return fmt.Errorf("cannot keep a journal: %w", err)
	}
	syncFolder(os.Open(s.dir))
	return nil
}

func (s *store) saveOld(r *record) error {
	saved, err := os.OpenFile(filepath.Join(s.work, oldContent), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("cannot keep a journal: %w", err)
	}
	w := s.walker()
	defer w.Close()
	for i := 0; i < len(r.Steps) && err == nil; i++ {
		if st := &r.Steps[i]; st.Before.Kind == file {
			st.Before.SHA256, err = st.copyOld(w, saved)
			err = r.blame(st.Path, err)
		}
	}
	err = cmp.Or(err, saved.Sync(), saved.Close())
	if _, conflict := errors.AsType[*ConflictError](err); conflict || err == nil {
		return err
	}
	return fmt.Errorf("cannot keep a copy in %s for undoing: %w", s.dir, err)
}

func (s *store) advance(from, to phase) error {
	err := s.do(func() error { return os.Rename(filepath.Join(s.work, string(from)), filepath.Join(s.work, string(to))) })
	syncFolder(os.Open(s.work))
	return err
}

func (s *store) discard() error { return s.do(func() error { return os.RemoveAll(s.work) }) }
