package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/command/keeper"
	"cordon/runtime/internal/command/network"
)

// A Stage is what the staged sandboxes of one Cordon share: a keeper, and its
// folder. It starts nothing before it is used, and is safe for concurrent use.
type Stage struct {
	stateDir string
	// tidying counts the sandboxes that are being taken down.
	tidying sync.WaitGroup

	mu      sync.Mutex
	keeper  *keeper.Keeper
	failure error
	// uppers is where commands' writes are kept, and lock marks the keeper's folder as in use.
	uppers keeper.Folder
	lock   *os.File
	count  int
	// refused holds why the kernel took no overlay for a workspace and rule.
	refused   map[string]error
	lasting   map[*Staged]bool
	loopbacks map[string]*network.Loopback
}

// NewStage takes a folder that no command may see.
func NewStage(stateDir string) *Stage {
	return &Stage{stateDir: stateDir, refused: map[string]error{}, lasting: map[*Staged]bool{}, loopbacks: map[string]*network.Loopback{}}
}

// An UnstagedError says why a command cannot be staged.
type UnstagedError struct{ error }

// Keeper starts the keeper if need be. The error says why this machine stages no commands.
func (s *Stage) Keeper() (*keeper.Keeper, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keeper != nil && s.keeper.HasEnded() {
		s.release()
	}
	if s.keeper == nil && s.failure == nil {
		s.failure = s.start()
	}
	return s.keeper, s.failure
}

// HasKeeper reports whether commands, staged or not, can be joined to the broker.
func (s *Stage) HasKeeper() bool {
	_, err := s.Keeper()
	return err == nil
}

func (s *Stage) start() error {
	if !filepath.IsAbs(s.stateDir) {
		return errors.New("there is no state folder to keep a command's writes in")
	}
	dir, err := s.claimFolder()
	if err != nil {
		return fmt.Errorf("cannot make a folder for a command's writes: %w", err)
	}
	if s.keeper, err = keeper.Start(dir); err != nil {
		_ = os.RemoveAll(dir)
		return err
	}
	s.uppers = keeper.Folder{Host: dir, Keeper: dir}
	if !holdsUppers(dir) {
		s.uppers = s.keeper.Memory
	}
	s.removeAbandoned(filepath.Dir(dir))
	return nil
}

// claimFolder makes a folder and locks it. Whoever removes abandoned ones locks the parent first.
func (s *Stage) claimFolder() (string, error) {
	parent := filepath.Join(s.stateDir, "stage")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	claiming, err := lockFolder(parent, unix.LOCK_SH)
	if err != nil {
		return "", err
	}
	defer claiming.Close()
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", err
	}
	if s.lock, err = lockFolder(dir, unix.LOCK_EX); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func lockFolder(dir string, how int) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), how); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}

// removeAbandoned removes what a loss of power left.
func (s *Stage) removeAbandoned(parent string) {
	all, err := lockFolder(parent, unix.LOCK_EX|unix.LOCK_NB)
	if err != nil {
		return
	}
	defer all.Close()
	names, _ := all.Readdirnames(-1)
	k := s.keeper
	for _, name := range names {
		if abandoned, err := lockFolder(filepath.Join(parent, name), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			s.tidying.Go(func() {
				defer abandoned.Close()
				k.Remove(abandoned.Name())
			})
		}
	}
}

// holdsUppers reports whether dir is on a file system that can be an overlay's
// upper layer. A container's root and a network share cannot.
func holdsUppers(dir string) bool {
	const zfsMagic, bcachefsMagic = 0x2fc12fc1, 0xca451a4e
	var stat unix.Statfs_t
	able := []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfsMagic, bcachefsMagic}
	return unix.Statfs(dir, &stat) == nil && slices.Contains(able, uint32(stat.Type))
}

// Check says why a command in workspace cannot be staged, as far as that is known before trying.
func (s *Stage) Check(workspace, rule string) error {
	if _, err := s.Keeper(); err != nil {
		return err
	}
	if info, err := os.Stat(workspace); err == nil && os.Geteuid() != 0 {
		// The keeper's namespace has one user and one group, and an overlay copies up no file of another.
		if owner := info.Sys().(*syscall.Stat_t); info.Mode()&os.ModeSetgid != 0 && int(owner.Gid) != os.Getegid() {
			return errors.New("the workspace's files belong to another group than your main one; start Cordon after `newgrp` with that group")
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refused[workspace+"\x00"+rule]
}

// TryOverlay has the keeper mount an overlay on folder.
func (s *Stage) TryOverlay(folder string) error {
	k, err := s.Keeper()
	if err != nil {
		return err
	}
	masks, writes, err := s.newFolders(k)
	if err != nil {
		return err
	}
	upper, work := writes.Join("upper"), writes.Join("work")
	if err := errors.Join(os.Mkdir(upper.Host, 0o700), os.Mkdir(work.Host, 0o700)); err != nil {
		return err
	}
	// There is no such program, so only a refusal of the mount counts.
	_, err = k.Launch(keeper.Launch{Overlays: []keeper.Overlay{{Lower: []string{folder}, Upper: upper.Keeper, Work: work.Keeper, Merged: masks.Keeper}}}, nil)
	if refusal, ok := errors.AsType[*keeper.MountError](err); ok {
		return refusal
	}
	return nil
}

// Refuse makes Check give cause from now on.
func (s *Stage) Refuse(workspace, rule string, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused[workspace+"\x00"+rule] = cause
}

// newFolders returns the places of one sandbox's masks and writes.
func (s *Stage) newFolders(k *keeper.Keeper) (masks, writes keeper.Folder, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count++
	masks, writes = k.Memory.Join("masks-"+strconv.Itoa(s.count)), s.uppers.Join("writes-"+strconv.Itoa(s.count))
	return masks, writes, errors.Join(os.Mkdir(masks.Host, 0o700), os.Mkdir(writes.Host, 0o700))
}

func (s *Stage) setLasting(box *Staged, lasts bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if lasts {
		s.lasting[box] = true
	} else {
		delete(s.lasting, box)
	}
}

// Refresh brings every job's view up to date with the host, and with the draft at paths.
func (s *Stage) Refresh(paths []string) {
	s.mu.Lock()
	boxes := slices.Collect(maps.Keys(s.lasting))
	s.mu.Unlock()
	for _, box := range boxes {
		box.Refresh(paths)
	}
}

// Close ends the keeper, and with it every sandbox. No other starts afterwards.
func (s *Stage) Close() {
	s.tidying.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release()
	s.failure = errors.New("no command can start while Cordon is ending")
}

func (s *Stage) release() {
	for _, loopback := range s.loopbacks {
		loopback.Close()
	}
	clear(s.loopbacks)
	if s.keeper != nil {
		s.keeper.Close()
	}
	if s.lock != nil {
		s.lock.Close()
	}
	s.keeper, s.lock = nil, nil
}
