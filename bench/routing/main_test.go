package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("skills.jsonl", `{"name":"apples","description":"fruit"}`+"\n"+`{"name":"pears","description":"fruit","examples":["a ${perry}"]}`)
	// Of the even lines, first place gains 1, second 1/log2(3) = 0.631, and a miss 0.
	write("dev.jsonl", strings.ReplaceAll(`TUNING{"input":"perry","expect":["pears"]}
TUNING{"input":"apples or other fruit","expect":["pears"]}
TUNING{"input":"grep","expect":["pears"]}`, "TUNING", `{"input":"apples","expect":["apples"]}`+"\n"))
	var out strings.Builder
	for tuning, want := range map[bool][]string{false: {"words", "3", "0.544", "0.333"}, true: {"words", "3", "1.000", "0.000"}} {
		out.Reset()
		if err := (options{tuning: tuning}).run(t.Context(), []string{dir}, &out); err != nil {
			t.Fatal(err)
		}
		_, row, _ := strings.Cut(out.String(), "\n")
		if got := strings.Fields(row)[1:5]; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	write("dev.jsonl", "\n{")
	if err := (options{}).run(t.Context(), []string{dir}, &out); err == nil || !strings.Contains(err.Error(), "dev.jsonl:2") {
		t.Errorf("got %v", err)
	}
}
