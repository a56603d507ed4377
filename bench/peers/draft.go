package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

const (
	draftedFiles = 1000
	// treeFiles counts those too, so that the draft changes every other file.
	treeFiles = 2 * draftedFiles
)

const unaskedWrites = `skill "file.write" {
  grant {
    write = ["**"]
    ask   = []
  }
}
`

func treeFile(i int) string { return fmt.Sprintf("src/d%02d/f%04d.txt", i/50, i) }

// draft gives two sessions the same files to see. One has them all on disk.
func (b *bench) draft() ([]row, error) {
	changed := "needle\n" + smallText
	var found strings.Builder
	for i := 0; i < treeFiles; i += 2 {
		found.WriteString(treeFile(i) + ":1:needle\n")
	}
	works := []struct {
		name, line, want string
		batch            int
	}{
		{"`~read` of a file in a draft of 1,000", "~read " + treeFile(0), changed, 300},
		{"`~read` of a file that it leaves alone", "~read " + treeFile(1), smallText, 300},
		{"`~search` of 2,000 files through it", "~search needle --limit 0", found.String(), 3},
	}
	var rows []row
	err := b.inTree("plain", changed, func(plain scratch.Session) error {
		return b.inTree("drafted", smallText, func(drafted scratch.Session) error {
			if err := fillDraft(drafted, changed); err != nil {
				return err
			}
			for _, work := range works {
				in := func(s scratch.Session, name string) *timing.Contender {
					call := scratch.Expect(work.want, func() (string, error) { return s.Output(work.line, nil) })
					return &timing.Contender{Name: name, Call: call, Batch: work.batch}
				}
				r := row{work: work.name, cordon: in(drafted, "Cordon"), peer: in(plain, "the same with no draft"), atMost: 1.2}
				if err := b.race(r.cordon, r.peer); err != nil {
					return err
				}
				rows = append(rows, r)
			}
			return nil
		})
	})
	return rows, err
}

// inTree opens a workspace in which every other file holds text.
func (b *bench) inTree(name, text string, use func(scratch.Session) error) error {
	home, err := scratch.NewHome(filepath.Join(b.dir, name), unaskedWrites)
	home.Cache = b.home.Cache
	for i := 0; i < treeFiles && err == nil; i++ {
		err = scratch.Write(filepath.Join(home.Workspace, treeFile(i)), []string{text, smallText}[i%2])
	}
	if err != nil {
		return err
	}
	return home.InSession(use)
}

// fillDraft leaves a draft open that gives every other file text.
func fillDraft(s scratch.Session, text string) error {
	defer s.Gate.Draft().Collect("bench")()
	for i := 0; i < treeFiles; i += 2 {
		if _, err := s.Output("~write "+treeFile(i), strings.NewReader(text)); err != nil {
			return err
		}
	}
	if s.Gate.Draft().Empty() {
		return errors.New("the writes did not go to a draft")
	}
	return nil
}
