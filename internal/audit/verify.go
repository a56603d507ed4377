package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// maxProblems bounds the list of a Verification.
const maxProblems = 100

// Verification is what Verify found. Its JSON form is part of the command line.
type Verification struct {
	OK bool `json:"ok"`
	// Chained counts the records that match their hash.
	Chained int `json:"chained"`
	// Unchained counts those of format 1 before the chain begins, which nothing vouches for.
	Unchained int `json:"unchained"`
	// Rotated is set if the chain began in a file that has been discarded.
	Rotated bool `json:"rotated"`
	// Head is the hash of the last record.
	Head     string    `json:"head"`
	Problems []Problem `json:"problems"`
}

// Problem is a place where the log is not as it was written.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Summary string `json:"summary"`
}

// Verify follows the chain through the whole log. known is the hash of a record
// that must be in it, or "": only that shows a log that was cut short or written anew.
func Verify(stateDir, known string) (Verification, error) {
	v := newVerifier(known)
	files, err := openAll(stateDir)
	for _, file := range files {
		defer file.Close()
	}
	if err != nil {
		return v.Verification, fmt.Errorf("reading the audit log: %w", err)
	}
	v.mayHaveRotated = len(files) > 0 && files[0].Name() == generation(stateDir, oldFiles)
	for _, file := range files {
		if err := v.checkFile(file, v.follow); err != nil {
			return v.Verification, err
		}
	}
	return v.finish(Path(stateDir)), nil
}

// openAll opens the files, oldest first, while no writer can rotate them.
func openAll(dir string) (files []*os.File, err error) {
	// The log may be another person's, who could not open a lock file that we made.
	if _, err := os.Stat(lockPath(dir)); err == nil {
		if unlock, err := lock(dir); err == nil { // a read-only copy has no writer
			defer unlock()
		}
	}
	for n := oldFiles; n >= 0; n-- {
		file, err := os.Open(generation(dir, n))
		if err == nil {
			files = append(files, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return files, err
		}
	}
	return files, nil
}

type verifier struct {
	Verification
	known          string // until it is found
	mayHaveRotated bool
}

func newVerifier(known string) *verifier {
	return &verifier{Verification: Verification{Problems: []Problem{}}, known: known}
}

func (v *verifier) finish(path string) Verification {
	if v.known != "" {
		v.report(path, 0, "no record has the hash "+v.known+": the log was cut short or written anew, or that record has rotated away")
	}
	v.OK = len(v.Problems) == 0
	return v.Verification
}

func (v *verifier) report(file string, line int, summary string) {
	if len(v.Problems) < maxProblems {
		v.Problems = append(v.Problems, Problem{file, line, summary})
	}
}

func (v *verifier) checkFile(file *os.File, check func(r Record, line []byte, number int) (problem string)) error {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxFileSize)
	number := 0
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		r, err := parse(file.Name(), line)
		if errors.Is(err, errDamaged) {
			v.report(file.Name(), number, "this line is no record: a crash or a full disk tore it, or it was edited")
		} else if err != nil {
			return err
		} else if problem := check(r, line, number); problem != "" {
			v.report(file.Name(), number, problem)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		v.report(file.Name(), number+1, "this line is longer than any record, and the rest of the file was not read")
		return nil
	}
	return lines.Err()
}

// follow takes the next record, and says what is wrong with it.
func (v *verifier) follow(r Record, line []byte, _ int) (problem string) {
	previous := v.Head
	hash, problem := v.checkHash(line)
	switch {
	case hash == "" && r.Version == 1 && previous == "":
		v.Unchained++
	case problem != "":
		return problem
	case r.Previous == previous:
	case previous == "" && v.mayHaveRotated && v.Unchained == 0:
		v.Rotated = true
	default:
		return "the record before this one was removed, moved or replaced"
	}
	return ""
}

// checkHash returns the hash that a line ends with, and counts the line if that is right.
func (v *verifier) checkHash(line []byte) (hash, problem string) {
	body, hash := unseal(line)
	if hash == "" {
		return "", "this record is outside the chain: an older Cordon wrote it, or it was put in"
	}
	v.Head = hash
	if hash != hashOf(body) {
		return hash, "this record was changed"
	}
	v.Chained++
	if hash == v.known {
		v.known = ""
	}
	return hash, ""
}
