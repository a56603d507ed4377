package audit

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func verify(t *testing.T, dir, known string) Verification {
	t.Helper()
	v, err := Verify(dir, known)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func logOf(t testing.TB, lines ...string) (dir string) {
	dir = t.TempDir()
	if err := os.WriteFile(Path(dir), []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func chainedLines(t testing.TB, count int) []string {
	dir := t.TempDir()
	for i := range count {
		if err := Open(dir).Write(Record{Kind: Call, Skill: fmt.Sprint("skill", i)}); err != nil {
			t.Fatal(err)
		}
	}
	data, _ := os.ReadFile(Path(dir))
	return slices.Collect(strings.Lines(string(data)))
}

func TestVerifyFindsEachSortOfTampering(t *testing.T) {
	l := chainedLines(t, 4)
	const old = `{"v":1,"kind":"call"}` + "\n"
	body, _ := unseal([]byte(strings.TrimSpace(strings.Replace(l[1], "skill1", "other", 1))))
	for name, c := range map[string]struct {
		lines []string
		line  int
		want  string
	}{
		"changed":           {[]string{l[0], strings.Replace(l[1], "skill1", "other", 1), l[2]}, 2, "changed"},
		"the last changed":  {[]string{l[0], strings.Replace(l[1], "skill1", "other", 1)}, 2, "changed"},
		"changed, resealed": {[]string{l[0], string(seal(append(body, '}'))), l[2]}, 3, "replaced"},
		"removed":           {[]string{l[0], l[2]}, 2, "removed"},
		"the first removed": {l[1:], 1, "removed"},
		"swapped":           {[]string{l[0], l[2], l[1]}, 2, "moved"},
		"repeated":          {[]string{l[0], l[1], l[1]}, 3, "moved"},
		"passed off as old": {[]string{old, l[1]}, 2, "replaced"},
		"an old one put in": {[]string{l[0], old, l[1]}, 2, "outside the chain"},
		"torn":              {[]string{l[0], l[1][:40]}, 2, "no record"},
	} {
		v := verify(t, logOf(t, c.lines...), "")
		if v.OK || v.Problems[0].Line != c.line || !strings.Contains(v.Problems[0].Summary, c.want) {
			t.Errorf("%s: got %+v", name, v)
		}
	}
	whole := verify(t, logOf(t, "\ufeff", strings.ReplaceAll(strings.Join(l, "\n"), "\n", "\r\n")), "")
	if !whole.OK || whole.Chained != 4 || !verify(t, logOf(t, l...), whole.Head).OK {
		t.Errorf("the whole log: %+v", whole)
	}
	if verify(t, logOf(t, l[:3]...), whole.Head).OK {
		t.Error("a log that was cut short passes")
	}
}

func TestNoChangedByteGoesUnnoticed(t *testing.T) {
	data := []byte(strings.Join(chainedLines(t, 3), ""))
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		changed, i := bytes.Clone(data), random.IntN(len(data)-1)
		changed[i] ^= 1 << random.IntN(8)
		if v, err := Verify(logOf(t, string(changed)), ""); err == nil && v.OK {
			t.Fatalf("byte %d: %s", i, changed)
		}
	}
}

func TestTheChainBeginsAfterVersionOne(t *testing.T) {
	sample, _ := os.ReadFile(Path("testdata/v1"))
	dir := logOf(t, string(sample))
	old := len(read(t, dir, Filter{}))
	write(t, Open(dir), Record{Kind: Undo})
	if v := verify(t, dir, ""); !v.OK || v.Unchained != old || v.Chained != 1 {
		t.Errorf("got %+v", v)
	}
}

func TestVersionTwoSample(t *testing.T) {
	if v := verify(t, "testdata/v2", ""); !v.OK || v.Chained == 0 {
		t.Errorf("got %+v", v)
	}
	var again []byte
	for _, kind := range []Kind{Start, Call} {
		r := read(t, "testdata/v2", Filter{Kind: kind})[0]
		r.Hash = ""
		again = append(again, encode(r)...)
	}
	if sample, _ := os.ReadFile(Path("testdata/v2")); string(again) != strings.ReplaceAll(string(sample), "\r\n", "\n") {
		t.Errorf("the format has changed:\n%s", again)
	}
}

func TestTheChainCrossesFiles(t *testing.T) {
	log := &Log{dir: t.TempDir(), maxSize: 1000}
	for range 100 {
		write(t, log, Record{Kind: Call})
	}
	if v := verify(t, log.dir, ""); !v.OK || !v.Rotated {
		t.Errorf("got %+v", v)
	}
	if err := os.Remove(generation(log.dir, oldFiles)); err != nil {
		t.Fatal(err)
	}
	if verify(t, log.dir, "").OK {
		t.Error("a file was removed, and it passes")
	}
}

func TestAFloodHidesNothingOfAnotherSort(t *testing.T) {
	r := Record{Kind: Call}
	for i := range 3000 {
		r.AddRead(fmt.Sprint(i))
		r.AddDenial(Denial{Kind: "read", Target: fmt.Sprint(i)})
		r.AddWritten(fmt.Sprint("node_modules/", i))
		r.AddRequest("a", Request{Method: "GET", URL: fmt.Sprint("https://a/", i)})
	}
	denial, request := Denial{Kind: "write", Target: ".git/config"}, Request{Method: "POST", URL: "https://a/out"}
	r.AddDenial(denial)
	r.AddWritten("src/main.go")
	r.AddRequest("a", request)
	dir := t.TempDir()
	write(t, Open(dir), r)
	got := read(t, dir, Filter{})[0]
	if !slices.Contains(got.Denials, denial) || !slices.Contains(got.Written, "src/main.go") || !slices.Contains(got.Requests, request) ||
		len(got.Written)+got.More.Written != 3001 || len(got.Written) > writtenQuota.total {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyACallWithoutAnEndShowsItsStart(t *testing.T) {
	dir := t.TempDir()
	for _, r := range []Record{{Kind: Start, Call: "a"}, {Kind: Start, Call: "b", Skill: "x\n\x1b"}, {Kind: Call, Call: "a"}} {
		write(t, Open(dir), r)
	}
	got := read(t, dir, Filter{})
	if len(got) != 2 || got[0].Call != "b" || len(read(t, dir, Filter{Kind: Start})) != 2 {
		t.Errorf("got %v", got)
	}
	if story := Story(got); !strings.Contains(story, "NO END") || strings.Contains(story, "x\n") || strings.Contains(story, "\x1b") {
		t.Errorf("got %q", story)
	}
}

func FuzzLog(f *testing.F) {
	f.Add(strings.Join(chainedLines(f, 2), ""))
	f.Fuzz(func(t *testing.T, text string) {
		dir := logOf(t, text)
		if _, err := Verify(dir, ""); err != nil {
			return // a newer format
		}
		write(t, Open(dir), Record{Kind: Undo, Skill: "last"})
		if got, _, err := Read(dir, Filter{Last: 1}); err != nil || got[0].Skill != "last" {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestACopyIsSharedBeginsLateAndLosesNothing(t *testing.T) {
	l := chainedLines(t, 5)
	other := string(encode(Record{Version: version, Kind: Call, User: "other", Previous: "0123"}))
	for name, c := range map[string]struct {
		lines []string
		// line is that of the one problem, or 0.
		line int
	}{
		"shared":       {[]string{l[1], other, l[2]}, 0},
		"out of order": {[]string{l[1], l[3], l[2], l[4]}, 0},
		"removed":      {[]string{l[1], other, l[3], l[4]}, 3},
		"changed":      {[]string{l[1], strings.Replace(l[2], "skill2", "x", 1), l[3]}, 2},
		"unchained":    {[]string{l[1], `{"v":1,"kind":"call"}` + "\n"}, 2},
	} {
		v, err := VerifyCopy(Path(logOf(t, c.lines...)), "")
		if err != nil || v.OK != (c.line == 0) || !v.OK && (len(v.Problems) != 1 || v.Problems[0].Line != c.line) {
			t.Errorf("%s: %+v, %v", name, v, err)
		}
	}
}
