package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"time"
)

// maxRead is far more than rotation lets a file hold. Of a larger one, Read takes the end.
const maxRead = 4 * maxFileSize

// Filter selects records. Its zero value selects all but the starts of calls that have ended.
type Filter struct {
	Skill        string    // a call of this skill, or a route that names it
	Kind         Kind      // only this kind
	Conversation string    // only conversations whose ID begins so
	Since        time.Time // not before this
	Denied       bool      // only records with a denial or a limit
	Last         int       // only the newest so many of those that match
}

func (f Filter) matches(r Record) bool {
	return (f.Skill == "" || r.Skill == f.Skill || r.Tool == f.Skill || slices.Contains(r.Names, f.Skill)) &&
		(f.Kind == "" || r.Kind == f.Kind) &&
		strings.HasPrefix(r.Conversation, f.Conversation) &&
		!r.Time.Before(f.Since) &&
		(!f.Denied || len(r.Denials) > 0 || r.Limit != "")
}

// Read returns the matching records, oldest first, and the number of damaged
// lines that it passed over. A log that does not exist is empty.
func Read(stateDir string, filter Filter) (records []Record, damaged int, err error) {
	s := selection{filter: filter, ended: map[string]bool{}}
	var seen []fs.FileInfo
	for n := 0; n <= oldFiles && !s.full(); n++ {
		path := generation(stateDir, n)
		data, info, err := readTail(path, maxRead)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, 0, fmt.Errorf("reading the audit log: %w", err)
		}
		if slices.ContainsFunc(seen, func(s fs.FileInfo) bool { return os.SameFile(s, info) }) {
			continue // rotated while we read
		}
		seen = append(seen, info)
		if err := s.addFile(path, data); err != nil {
			return nil, 0, err
		}
	}
	slices.Reverse(s.records)
	return s.records, s.damaged, nil
}

// selection gathers records, newest first.
type selection struct {
	filter  Filter
	records []Record
	damaged int
	ended   map[string]bool // the IDs of calls
}

func (s *selection) full() bool { return s.filter.Last > 0 && len(s.records) >= s.filter.Last }

func (s *selection) addFile(path string, data []byte) error {
	for line := range linesBackward(data) {
		if s.full() {
			break
		}
		if !bytes.Contains(line, []byte(s.filter.Conversation)) {
			continue // far cheaper than parsing it
		}
		r, err := parse(path, afterTear(line))
		if errors.Is(err, errDamaged) {
			s.damaged++
			continue
		} else if err != nil {
			return err
		}
		if r.Kind == Call {
			s.ended[r.Call] = true
		}
		superseded := r.Kind == Start && s.filter.Kind != Start && s.ended[r.Call]
		if !superseded && s.filter.matches(r) {
			s.records = append(s.records, r)
		}
	}
	return nil
}

var errDamaged = errors.New("not a record")

func parse(path string, line []byte) (Record, error) {
	var r Record
	err := json.Unmarshal(line, &r)
	switch {
	case r.Version > version:
		return r, fmt.Errorf("%s holds records of format %d, and this Cordon reads format %d: upgrade Cordon", path, r.Version, version)
	case err != nil || r.Version < 1:
		return r, errDamaged
	}
	return r, nil
}

// afterTear finds a whole record that follows a torn one on its line: a record
// starts with its version, and a string cannot hold a bare quote.
func afterTear(line []byte) []byte { return line[max(bytes.LastIndex(line, []byte(`{"v":`)), 0):] }

// linesBackward yields the lines that are not blank, the last first.
func linesBackward(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(data) > 0 {
			start := bytes.LastIndexByte(data, '\n')
			line := bytes.TrimSpace(data[start+1:])
			data = data[:max(start, 0)]
			if len(line) > 0 && !yield(line) {
				return
			}
		}
	}
}

// readTail reads the last size bytes of a file, or all of a smaller one.
func readTail(path string, size int64) ([]byte, fs.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	return tailOf(f, size)
}

func tailOf(f *os.File, size int64) ([]byte, fs.FileInfo, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	data := make([]byte, min(info.Size(), size))
	n, err := f.ReadAt(data, info.Size()-int64(len(data)))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], info, err
}
