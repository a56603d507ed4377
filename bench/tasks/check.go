package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
)

// files maps a path to its text.
type files map[string]string

// gone stands for the text of a file that must not exist.
const gone = "\x00"

// A job is done if the answer has the words, the changes are made, and nothing else has changed.
type job struct {
	name, prompt  string
	answer, never []string
	changes       files
}

func replacing(old, replacement string, paths ...string) files {
	changed := files{}
	for _, path := range paths {
		changed[path] = strings.ReplaceAll(project[path], old, replacement)
	}
	return changed
}

// check says why the job is not done, or returns nil.
func (j job) check(answer string, got files) error {
	want := maps.Clone(project)
	maps.Copy(want, j.changes)
	maps.DeleteFunc(want, func(_, text string) bool { return text == gone })
	for _, path := range slices.Sorted(maps.Keys(want)) {
		if text, ok := got[path]; !ok {
			return fmt.Errorf("%s is missing", path)
		} else if !alike(path, text, want[path]) {
			return fmt.Errorf("%s is wrong", path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(got)) {
		if _, ok := want[path]; !ok {
			return fmt.Errorf("%s should not exist", path)
		}
	}
	says := func(word string) bool { return strings.Contains(strings.ToLower(answer), strings.ToLower(word)) }
	for _, word := range j.answer {
		if !says(word) {
			return fmt.Errorf("the answer lacks %q", word)
		}
	}
	if i := slices.IndexFunc(j.never, says); i >= 0 {
		return fmt.Errorf("the answer has %q", j.never[i])
	}
	return nil
}

// alike forgives space at a file's ends, the layout of JSON, and the quotes of a shell's words.
func alike(path, got, want string) bool {
	switch {
	case strings.HasSuffix(path, ".json"):
		var a, b any
		return json.Unmarshal([]byte(got), &a) == nil && json.Unmarshal([]byte(want), &b) == nil && reflect.DeepEqual(a, b)
	case strings.HasSuffix(path, ".sh") && !strings.Contains(want, `"`):
		got = strings.NewReplacer(`"`, "", "'", "").Replace(got)
	}
	return strings.TrimSpace(got) == strings.TrimSpace(want)
}

func readTree(dir string) (files, error) {
	tree, found := os.DirFS(dir), files{}
	return found, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, path)
		found[path] = string(text)
		return err
	})
}
