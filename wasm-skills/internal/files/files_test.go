package files

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/internal/skilltest"
	"cordon/wasm-skills/sdk"
)

type (
	test = skilltest.Case
	tree = map[string]string
)

var (
	read   = skilltest.Skill{Name: "file.read", Handler: sdk.Typed(Read)}
	list   = skilltest.Skill{Name: "file.list", Handler: sdk.Typed(List)}
	search = skilltest.Skill{Name: "file.search", Handler: sdk.Typed(Search)}
	write  = skilltest.Skill{Name: "file.write", Handler: sdk.Typed(Write)}
	diff   = skilltest.Skill{Name: "file.diff", Handler: sdk.Typed(Diff)}
)

func TestRead(t *testing.T) {
	const text = "one\ntwo\nthree\n"
	picture := "\x89PNG" + strings.Repeat("\x00", pictureLimit)
	read.Check(t,
		test{Name: "bytes unchanged", Files: tree{"a": "\ufeffa\r\nb"}, Params: `"path":"a"`, Stdout: "\ufeffa\r\nb"},
		test{Name: "empty file", Files: tree{"a": ""}, Params: `"path":"a"`},
		test{Name: "range", Stdin: text, Params: `"lines":"2-"`, Stdout: "two\nthree\n"},
		test{Name: "numbers", Stdin: text, Params: `"lines":"2","numbers":true`, Stdout: "     2\ttwo\n"},
		test{Name: "lines of UTF-16", Stdin: "\xff\xfea\x00\n\x00b\x00\n\x00", Params: `"lines":"2"`, Stdout: "b\n"},
		test{Name: "cut by bytes", Stdin: text, Params: `"limit":10`, Stdout: "one\ntwo\n", Stderr: "--offset 8"},
		test{Name: "offset", Files: tree{"a": text}, Params: `"path":"a","offset":8`, Stdout: "three\n"},
		test{Name: "cut by lines", Stdin: text, Params: `"lines":"1-3","limit":9`, Stdout: "one\ntwo\n", Stderr: "--lines 3-3"},
		test{Name: "cut inside a line", Stdin: "中文中文\n", Params: `"lines":"1","limit":7`, Stdout: "中文", Stderr: "cut inside line 1"},
		test{Name: "binary", Stdin: "a\x00b", Stdout: "a\x00b", Stderr: "binary"},
		test{Name: "a picture is whole", Stdin: picture[:2<<20], Stdout: picture[:2<<20]},
		test{Name: "unless a limit is given", Stdin: picture, Params: `"limit":5`, Stdout: picture[:5], Stderr: "--offset 5"},
		test{Name: "or it is too large", Stdin: picture, Stdout: picture[:1<<20], Stderr: "smaller copy"},
		test{Name: "lines of binary", Stdin: "a\x00b", Params: `"numbers":true`, Exit: 1, Stderr: "binary"},
		test{Name: "past the end", Stdin: text, Params: `"lines":"9-"`, Exit: 1, Stderr: "only 3 lines"},
		test{Name: "bad range", Stdin: text, Params: `"lines":"3-1"`, Exit: 2, Stderr: "not a range"},
		test{Name: "negative", Stdin: text, Params: `"limit":-1`, Exit: 2, Stderr: "negative"},
		test{Name: "missing", Params: `"path":"a"`, Exit: 1, Stderr: "no such file"},
		test{Name: "no input", Exit: 2, Stderr: "name a file"},
	)
}

func TestFollowingTheNotesGivesTheWholeFile(t *testing.T) {
	next := regexp.MustCompile(`--offset (\d+)`)
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab中\n")), 1, 20, -1).Draw(r, "text")
		limit, got := rapid.IntRange(1, 12).Draw(r, "limit"), ""
		for offset := []string{"", "0"}; offset != nil; {
			stdout, stderr, _ := read.Run(t, fmt.Sprintf(`"limit":%d,"offset":%s`, limit, offset[1]), text)
			got, offset = got+stdout, next.FindStringSubmatch(stderr)
		}
		if got != text {
			r.Fatalf("got %q", got)
		}
	})
}

func TestList(t *testing.T) {
	const reply = `{"entries":[{"path":"src","dir":true},{"path":"src/a\nb","size":12}],"more":true}`
	for request, c := range map[string]test{
		`{"path":".","depth":1,"limit":1000}`: {Stdout: "src/\n\"src/a\\nb\"\n", Stderr: "--offset 2"},
		`{"path":"src","globs":["**/*.go"],"all":true,"offset":5,"limit":2}`: {Params: `"path":"src/**/*.go","all":true,"sizes":true,"offset":5,"limit":2`,
			Stdout: "         -  src/\n        12  \"src/a\\nb\"\n", Stderr: "--offset 7"},
	} {
		list := list
		list.Host = skilltest.Exchange(t, "walk", request+"\n", reply)
		list.Check(t, c)
	}
	list.Check(t,
		test{Name: "two globs", Params: `"path":"*.go","glob":["*.md"]`, Exit: 2, Stderr: "is a glob"},
		test{Name: "depth", Params: `"depth":-1`, Exit: 2, Stderr: "negative"},
	)
}

func TestSearch(t *testing.T) {
	const text = "a\nTODO 1\nb\nc\nd\ntodo 2\n"
	search := search
	search.Host = skilltest.Exchange(t, "search", `{"path":".","pattern":"x","globs":["*.go"],"limit":1000}`+"\n",
		`{"lines":[{"path":"a.go","line":3,"text":"x := 1","match":true}]}`)
	search.Check(t,
		test{Name: "files", Params: `"pattern":"x","glob":["*.go"]`, Stdout: "a.go:3:x := 1\n"},
		test{Name: "stdin", Stdin: text, Params: `"pattern":"TODO"`, Stdout: "stdin:2:TODO 1\n"},
		test{Name: "context and case", Stdin: text, Params: `"pattern":"todo","ignore_case":true,"context":1`,
			Stdout: "stdin-1-a\nstdin:2:TODO 1\nstdin-3-b\n--\nstdin-5-d\nstdin:6:todo 2\n"},
		test{Name: "page", Stdin: text, Params: `"pattern":"^[a-d]$","offset":1,"limit":2`, Stdout: "stdin:3:b\nstdin:4:c\n", Stderr: "--offset 3"},
		test{Name: "literal, CRLF", Stdin: "f(\r\n", Params: `"pattern":"f(","literal":true`, Stdout: "stdin:1:f(\n"},
		test{Name: "long line", Stdin: strings.Repeat("a", 999) + "x", Params: `"pattern":"x"`, Stdout: "stdin:1:…" + strings.Repeat("a", 125) + "x\n"},
		test{Name: "no match", Stdin: text, Params: `"pattern":"z"`, Stderr: "no match"},
		test{Name: "bad pattern", Params: `"pattern":"f("`, Exit: 2, Stderr: "--literal"},
		test{Name: "empty pattern", Params: `"pattern":""`, Exit: 2, Stderr: "empty"},
		test{Name: "binary", Stdin: "x\x00", Params: `"pattern":"x"`, Exit: 1, Stderr: "binary"},
	)
}

func TestWrite(t *testing.T) {
	write.Check(t,
		test{Name: "makes folders", Params: `"path":"a/b/c","content":"hi"`, Stdout: "a/b/c: 2 bytes\n", After: tree{"a/b/c": "hi"}},
		test{Name: "stdin", Files: tree{"a": "longer"}, Stdin: "\x00\r\n", Params: `"path":"a"`, Stdout: "a: 3 bytes\n", After: tree{"a": "\x00\r\n"}},
		test{Name: "dash for stdin", Stdin: "hi", Params: `"path":"a","content":"-"`, Stdout: "a: 2 bytes\n", After: tree{"a": "hi"}},
		test{Name: "dash as content", Params: `"path":"a","content":"-"`, Stdout: "a: 1 byte\n", After: tree{"a": "-"}},
		test{Name: "empty on purpose", Params: `"path":"a","content":""`, Stdout: "a: 0 bytes\n", After: tree{"a": ""}},
		test{Name: "forgotten content", Files: tree{"a": "kept"}, Params: `"path":"a"`, Exit: 2, Stderr: "no content", After: tree{"a": "kept"}},
		test{Name: "folder", Params: `"path":"a/","content":"x"`, Exit: 2, Stderr: "name the file"},
		test{Name: "too large", Stdin: strings.Repeat("x", skillio.MaxInput+1), Params: `"path":"a"`, Exit: 1, Stderr: "limit of 16 MiB"},
	)
}

func TestDiff(t *testing.T) {
	files := tree{"a": "1\n2\n3\n", "b": "1\nx\n3\n", "crlf": "1\r\n2\r\n3\r\n", "bin": "\x00"}
	diff.Check(t,
		test{Name: "change", Files: files, Params: `"a":"a","b":"b"`, Stdout: "--- a\n+++ b\n@@ -1,3 +1,3 @@\n 1\n-2\n+x\n 3\n"},
		test{Name: "stdin", Files: files, Stdin: "1\n2\n4", Params: `"a":"a","b":"-","context":0`, Stdout: "--- a\n+++ stdin\n@@ -3 +3 @@\n-3\n+4\n\\ No newline at end of file\n"},
		test{Name: "empty range", Files: files, Stdin: "1\n2\nx\n3\n", Params: `"a":"a","b":"-","context":0`, Stdout: "--- a\n+++ stdin\n@@ -2,0 +3 @@\n+x\n"},
		test{Name: "same", Files: files, Params: `"a":"a","b":"a"`, Stderr: "identical"},
		test{Name: "line ends", Files: files, Params: `"a":"a","b":"crlf","limit":6`, Stdout: "--- a\n", Stderr: "only in line ends"},
		test{Name: "binary", Files: files, Params: `"a":"a","b":"bin"`, Stdout: "Binary files a and bin differ\n"},
		test{Name: "missing", Files: files, Params: `"a":"a","b":"z"`, Exit: 1, Stderr: "z: no such file"},
		test{Name: "stdin twice", Params: `"a":"-","b":"-"`, Exit: 2, Stderr: "only one"},
	)
}

func TestReadWithNoLimitCutsNothing(t *testing.T) {
	text := strings.Repeat("x", skillio.MaxInput+1)
	if stdout, stderr, _ := read.Run(t, `"limit":0`, text); stdout != text {
		t.Errorf("got %d of %d bytes: %s", len(stdout), len(text), stderr)
	}
}

func TestSearchDoesNotCallABinaryFileFreeOfMatches(t *testing.T) {
	skill := search
	skill.Host = func(string, []byte) ([]byte, error) { return []byte("{}\n"), nil }
	skill.Check(t,
		test{Name: "binary", Files: tree{"a": "x\x00"}, Params: `"pattern":"x","path":"a"`, Exit: 1, Stderr: "a is binary"},
		test{Name: "UTF-16", Files: tree{"a": "\xff\xfey\x00"}, Params: `"pattern":"x","path":"a"`, Stderr: "no match"},
	)
}
