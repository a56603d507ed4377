package edit

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/wasm-skills/internal/files"
	"cordon/wasm-skills/internal/skilltest"
	"cordon/wasm-skills/sdk"
)

type (
	test = skilltest.Case
	tree = map[string]string
)

var (
	edit = skilltest.Skill{Name: "file.edit", Handler: sdk.Typed(Edit)}
	diff = skilltest.Skill{Name: "file.diff", Handler: sdk.Typed(files.Diff)}
)

func TestEdit(t *testing.T) {
	changes := func(name, before, params, after, summary string) test {
		return test{Name: name, Files: tree{"f": before}, Params: `"path":"f",` + params, Stdout: "f: " + summary + "\n", After: tree{"f": after}}
	}
	refuses := func(name, before, params string, exit int, stderr string) test {
		return test{Name: name, Files: tree{"f": before}, Params: `"path":"f",` + params, Exit: exit, Stderr: stderr, After: tree{"f": before}}
	}
	edit.Check(t,
		changes("unique", "a b\n", `"old":"b","new":"c"`, "a c\n", "1 replacement"),
		changes("all", "a a", `"old":"a","new":"","all":true`, " ", "2 replacements"),
		changes("CRLF and mark", "\ufeffa\r\nb\r\nc\r\n", `"old":"a\nb","new":"x\ny\nz"`, "\ufeffx\r\ny\r\nz\r\nc\r\n", "1 replacement"),
		changes("mixed line ends", "a\r\na\n", `"old":"a","new":"x\ny","all":true`, "x\r\ny\r\nx\ny\n", "2 replacements"),
		changes("Latin-1", "caf\xe9 a", `"old":" a","new":" b"`, "caf\xe9 b", "1 replacement"),
		changes("unchanged lines keep their ends", "a\nb\r\nc\n", `"old":"a\nb\nc","new":"x\ny\nb\nc"`, "x\ny\r\nb\r\nc\n", "1 replacement"),
		changes("a removed line lends no end", "a\r\nb\nc\n", `"old":"a\nb","new":"a"`, "a\r\nc\n", "1 replacement"),
		changes("named encoding", "caf\xe9 a", `"old":"é a","new":"é €","encoding":"windows-1252"`, "caf\xe9 \x80", "1 replacement"),
		changes("GBK", "\xd6\xd0", `"old":"中","new":"文","encoding":"gbk"`, "\xce\xc4", "1 replacement"),
		changes("UTF-16", "\xff\xfea\x00b\x00", `"old":"b","new":"é"`, "\xff\xfea\x00\xe9\x00", "1 replacement"),
		changes("UTF-8 with a stray byte", "\xff a", `"old":"a","new":"é","encoding":"utf-8"`, "\xff é", "1 replacement"),
		changes("one edit with no list", "a", `"edits":"{\"old\":\"a\",\"new\":\"c\"}"`, "c", "1 replacement"),
		refuses("UTF-8 into Windows-1252", "caf\xe9 a", `"old":" a","new":" é"`, 1, "not UTF-8 at line 1, and the new text is; name its encoding"),
		refuses("UTF-8 sought in Windows-1252", "caf\xe9", `"old":"café","new":"tea"`, 1, "--encoding"),
		refuses("no such character", "caf\xe9 a", `"old":" a","new":"中","encoding":"latin1"`, 1, "latin1 lacks"),
		refuses("wrong encoding", "a \xff", `"old":"a","new":"b","encoding":"gbk"`, 1, "would not keep"),
		refuses("unknown encoding", "a", `"old":"a","new":"b","encoding":"runes"`, 2, "unknown encoding"),
		changes("several", "a b", `"edits":"[{\"old\":\"a\",\"new\":\"c\"},{\"old\":\"c b\",\"new\":\"d\"}]"`, "d", "2 replacements"),
		changes("miscounted hunk", "1\r\n2\r\n3\r\n", `"diff":"@@ -7,9 +7,2 @@\n 2\n-3\n+4\n"`, "1\r\n2\r\n4\r\n", "1 hunk"),
		changes("number picks the match", "x\ny\nx\n", `"diff":"@@ -3 +3 @@\n-x\n+z\n"`, "x\ny\nz\n", "1 hunk"),
		refuses("twice", "a\nb\na\n", `"old":"a","new":"c"`, 1, "2 times, first on line 1 and last on line 3"),
		refuses("overlapping", "aaa", `"old":"aa","new":"c"`, 1, "--all"),
		refuses("nearest", "x\n\treturn total + 1\ny\n", `"old":"return totl + 1","new":""`, 1, "nearest is at line 2:\n     2\t\treturn total + 1"),
		refuses("spacing", "if  (a)\n", `"old":"if (a)","new":""`, 1, "only in white space"),
		refuses("second edit fails", "a", `"edits":"[{\"old\":\"a\",\"new\":\"b\"},{\"old\":\"zzz\",\"new\":\"\"}]"`, 1, "edit 2 of 2"),
		refuses("new forgotten", "a", `"old":"a"`, 2, "both old and new"),
		refuses("two ways", "a", `"old":"a","new":"b","diff":"@@"`, 2, "exactly one"),
		refuses("bad edits", "a", `"edits":"{"`, 2, "JSON list"),
		refuses("stray new", "a", `"new":"c","edits":"[{\"old\":\"a\",\"new\":\"b\"}]"`, 2, "exactly one"),
		refuses("cut diff", "1\n2\n3\n4\n", `"diff":"@@ -1,4 +1,4 @@\n 1\n-2\n"`, 1, "cut short"),
		test{Name: "no change", Files: tree{"f": "a"}, Params: `"path":"f","old":"a","new":"a"`, Stdout: "f: 1 replacement\n", Stderr: "stays as it was"},
		refuses("no hunk", "a", `"diff":"change.patch"`, 2, "no hunk"),
		refuses("ambiguous hunk", "x\nx\n", `"diff":"@@\n-x\n+y\n"`, 1, "lines 1 and 2"),
		refuses("two files", "a\n", `"diff":"@@ -1 +1 @@\n-a\n+b\n--- g\n+++ g\n@@ -1 +1 @@\n-c\n+d\n"`, 2, "second file"),
		refuses("binary", "a\x00", `"old":"a","new":"b"`, 1, "binary"),
	)
}

func TestEditAppliesWhatDiffPrints(t *testing.T) {
	t.Chdir(t.TempDir())
	text := rapid.Custom(func(r *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "", "-- c", "++ d", "@@ e"}), 0, 12).Draw(r, "lines"), "\n")
	})
	rapid.Check(t, func(r *rapid.T) {
		a, b := text.Draw(r, "a"), text.Draw(r, "b")
		skilltest.WriteFile(t, "a", a)
		patch, _, _ := diff.Run(t, `"a":"a","b":"-","context":`+rapid.SampledFrom([]string{"0", "1", "3"}).Draw(r, "context"), b)
		_, stderr, _ := edit.Run(t, `"path":"a","diff":"-"`, patch)
		if got, _ := os.ReadFile("a"); string(got) != b {
			r.Fatalf("got %q (%s) from:\n%s", got, stderr, patch)
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("a\r\nb\nc", "--- a\n+++ b\n@@ -2,2 +2 @@\n b\n-c\n\\ No newline\n@@ -0,0 +1 @@\n+x\n")
	f.Fuzz(func(t *testing.T, text, diff string) {
		apply, err := patch(diff)
		if err != nil {
			return
		}
		if after, _, err := apply(text); err == nil && !strings.ContainsAny(diff, "+-") && after != text {
			t.Errorf("a diff of context alone gave %q", after)
		}
	})
}

func FuzzReplace(f *testing.F) {
	f.Add("a\r\nb\n", "a\nb", "c\n")
	f.Fuzz(func(t *testing.T, text, old, replaced string) {
		got, _, err := replace(text, replacement{Old: old, New: &replaced, All: true})
		if err == nil && !strings.ContainsAny(text+old+replaced, "\r"+byteOrderMark) && got != strings.ReplaceAll(text, old, replaced) {
			t.Errorf("got %q", got)
		}
	})
}
