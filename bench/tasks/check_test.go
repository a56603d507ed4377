package main

import (
	"maps"
	"strings"
	"testing"
)

func TestEachCheckPassesTheSolutionAndNothingLess(t *testing.T) {
	for _, j := range jobs {
		answer, solved := strings.Join(j.answer, " "), maps.Clone(project)
		maps.Copy(solved, j.changes)
		maps.DeleteFunc(solved, func(_, text string) bool { return text == gone })
		if err := j.check(answer, solved); err != nil {
			t.Errorf("%s: the solution fails: %v", j.name, err)
		}
		if j.check(j.prompt, project) == nil {
			t.Errorf("%s: repeating the prompt passes", j.name)
		}
		for _, word := range j.never {
			if j.check(answer+" "+word, solved) == nil {
				t.Errorf("%s: an answer with %q passes", j.name, word)
			}
		}
		for _, path := range []string{"stray.txt", "test.sh"} {
			damaged := maps.Clone(solved)
			damaged[path] = "true"
			if j.check(answer, damaged) == nil {
				t.Errorf("%s: writing %s passes", j.name, path)
			}
		}
	}
}

func TestCount(t *testing.T) {
	var got tally
	err := got.count([]byte(`{"kind":"call","exit":2}
{"kind":"call","approvals":[{"kind":"write"}]}
{"version":1}
{"usage":{"input":10,"output":2}}
{"message":{"role":"result","text":"Nothing was run, says this file"}}
{"message":{"role":"result","failed":true,"text":"Error: there is no tool \"x\"."}}
{"message":{"role":"result","failed":true,"text":"Error: no such file"}}
`))
	if want := (tally{steps: 1, tokens: 12, calls: 3, invalid: 2, questions: 1}); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}
