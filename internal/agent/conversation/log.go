package conversation

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"cordon/internal/model"
)

const (
	formatVersion = 1
	maxFileBytes  = 256 << 20
	lockSuffix    = ".lock"
)

// ErrBusy means that another process has the conversation open.
var ErrBusy = errors.New("it is open in another Cordon; leave that one, or start a new conversation")

// A header is a file's first line.
type header struct {
	Version   int    `json:"version"`
	Workspace string `json:"workspace"`
}

// A record is any later line. One of its fields is set.
type record struct {
	Message *model.Message `json:"message,omitempty"`
	Usage   *model.Usage   `json:"usage,omitempty"`
	Read    *Read          `json:"read,omitempty"`
	Compact *compaction    `json:"compact,omitempty"`
}

type compaction struct {
	Head []model.Message `json:"head"`
	Keep int             `json:"keep"`
}

func (r record) line() ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	return line.Bytes(), err
}

// A log is a conversation's file. It is created by the first flush that has something to write.
type log struct {
	path    string
	lock    *flock.Flock
	file    *os.File
	size    int64  // the bytes known to be whole lines
	pending []byte // lines not yet written
	urgent  bool   // pending holds a line that must survive a power cut
	closed  bool
}

func (l *log) queue(line []byte, urgent bool) {
	l.pending = append(l.pending, line...)
	l.urgent = l.urgent || urgent
}

// acquire locks a file of its own, because on Windows a lock would keep readers out too.
func (l *log) acquire() error {
	if l.lock != nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(l.path+lockSuffix, flock.SetPermissions(0o600))
	held, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !held {
		return ErrBusy
	}
	l.lock = lock
	return nil
}

// flush writes at the end of the last whole line, so a second attempt covers a partial first one.
func (l *log) flush() error {
	switch {
	case len(l.pending) == 0:
		return nil
	case l.closed:
		return os.ErrClosed
	case l.size+int64(len(l.pending)) > maxFileBytes:
		return fmt.Errorf("it has reached the limit of %d MiB; start a new one with ~clear", maxFileBytes>>20)
	}
	if l.file == nil {
		if err := l.acquire(); err != nil {
			return err
		}
		file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		l.file = file
	}
	if _, err := l.file.WriteAt(l.pending, l.size); err != nil {
		return err
	}
	if l.urgent {
		if err := l.file.Sync(); err != nil {
			return err
		}
	}
	l.size += int64(len(l.pending))
	l.pending, l.urgent = nil, false
	return nil
}

func (l *log) close() (err error) {
	if l.file != nil {
		err = l.file.Close()
	}
	if l.lock != nil {
		err = errors.Join(err, l.lock.Unlock())
	}
	l.file, l.lock, l.closed = nil, nil, true
	return err
}
