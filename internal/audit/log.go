package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"cordon/config"
)

const (
	maxFileSize = 8 << 20 // a file that has reached this size is rotated
	oldFiles    = 3       // rotated files that are kept
)

// Log appends records. Any number of goroutines and processes may write at once.
type Log struct {
	dir     string
	copies  []config.AuditCopy
	maxSize int64
	// writing spares the goroutines of one process from polling the lock file.
	writing sync.Mutex
	// silent holds when each syslog server last timed out.
	silent map[string]time.Time
}

// Open returns the log under stateDir. It touches nothing until the first Write.
func Open(stateDir string, copies ...config.AuditCopy) *Log {
	return &Log{dir: stateDir, copies: copies, maxSize: maxFileSize, silent: map[string]time.Time{}}
}

// Path returns the file that receives new records.
func Path(stateDir string) string { return generation(stateDir, 0) }

func generation(dir string, n int) string {
	if n == 0 {
		return filepath.Join(dir, "audit.jsonl")
	}
	return filepath.Join(dir, fmt.Sprintf("audit.%d.jsonl", n))
}

// ErrRequired is in the error of a Write that did not reach a copy that a policy requires.
var ErrRequired = errors.New("a policy requires a copy of the audit log")

// Write appends r to the log and to each copy, even if one of them fails. It does not
// wait for the disk: a record survives a kill of the process, but perhaps not a loss of power.
func (l *Log) Write(r Record) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	r = r.stored()
	line, err := l.chain(r)
	if line == nil {
		line = encode(r)
	}
	for _, c := range l.copies {
		var failure error
		if c.File != "" {
			failure = appendToCopy(c.File, line)
		}
		if c.Syslog != "" {
			failure = errors.Join(failure, l.sendUnlessSilent(c.Syslog, r, line))
		}
		if failure != nil && c.Required {
			failure = fmt.Errorf("%w: %w", ErrRequired, failure)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%w (%s)", failure, c.Origin))
		}
	}
	return err
}

func encode(r Record) []byte {
	object, _ := json.Marshal(r) // only a year past 9999 can fail
	return seal(object)
}

// chain appends r after the newest record. The line is nil if that could not be found.
func (l *Log) chain(r Record) (line []byte, err error) {
	unlock, err := lock(l.dir)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(l.dir, 0o700) == nil {
		unlock, err = lock(l.dir)
	}
	if err != nil {
		return nil, err
	}
	defer unlock()
	line, size, err := l.append(r)
	if err == nil && size >= l.maxSize {
		l.rotate()
	}
	return line, err
}

func lockPath(dir string) string { return filepath.Join(dir, "audit.lock") }

// lock makes processes take turns. It gives up in the end, as the holder may be suspended.
func lock(dir string) (unlock func(), err error) {
	const patience = 10 * time.Second
	file := flock.New(lockPath(dir), flock.SetFlag(os.O_CREATE|os.O_RDWR|syscall.O_NONBLOCK), flock.SetPermissions(0o600))
	locked, err := file.TryLock()
	if !locked && err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		locked, err = file.TryLockContext(ctx, time.Millisecond)
	}
	if !locked {
		return nil, fmt.Errorf("cannot lock %s: %w", file.Path(), err)
	}
	return func() { _ = file.Close() }, nil
}

// open is called for each record, because another process may have rotated the file.
func (l *Log) open() (*os.File, error) {
	// O_NONBLOCK means nothing to a file, but spares package os four system calls.
	return os.OpenFile(Path(l.dir), os.O_RDWR|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
}

// append returns the line that it wrote, and the size of the file with it.
func (l *Log) append(r Record) (line []byte, size int64, err error) {
	f, err := l.open()
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	tail, info, err := tailOf(f, int64(sealSize+1))
	if err != nil {
		return nil, 0, err
	}
	_, r.Previous = unseal(bytes.TrimSpace(tail))
	if r.Previous == "" {
		r.Previous, err = lastHash(l.dir)
	}
	if err != nil {
		return nil, 0, err
	}
	line = encode(r)
	written := line
	if len(tail) > 0 && !bytes.HasSuffix(tail, []byte("\n")) {
		written = append([]byte("\n"), line...) // end a line that a crash or a full disk tore
	}
	n, err := f.Write(written)
	return line, info.Size() + int64(n), err
}

func (l *Log) rotate() {
	// Only the files up to the first gap move, so a rotation that is
	// interrupted and tried again does not discard a second file.
	gap := 1
	for ; gap < oldFiles; gap++ {
		if _, err := os.Stat(generation(l.dir, gap)); err != nil {
			break
		}
	}
	for n := gap; n > 0; n-- {
		if os.Rename(generation(l.dir, n-1), generation(l.dir, n)) != nil {
			break // Windows refuses while another Cordon has the file open; the next Write tries again
		}
	}
	if f, err := l.open(); err == nil { // so that the log is always there by its name
		f.Close()
	}
}
