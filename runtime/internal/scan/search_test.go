package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cordon/internal/dev/testenv"
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/vfs"
	. "cordon/runtime/internal/vfs/vfstest"
	"cordon/runtime/rights"
	"cordon/wasm-skills/sdk"
)

func TestSearch(t *testing.T) {
	c := Start(t, Tree{"a": "1\nhit a.c\n3\n4\n5\nHIT\nhit abc", "b.go": "hit\n"}.Make(t), readAll)
	wantSearch(t, c, sdk.SearchRequest{Pattern: "a.c"}, "a:2:hit a.c", "a:7:hit abc")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "a.c", Literal: true}, "a:2:hit a.c")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "^hit$", IgnoreCase: true}, "a:6:HIT", "b.go:1:hit")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "hit", Globs: []string{"*.go"}}, "b.go:1:hit")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "hit", Path: "a", Context: 1}, "a:1-1", "a:2:hit a.c", "a:3-3", "a:6-HIT", "a:7:hit abc")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "hit", Offset: 1, Limit: 1}, "a:7:hit abc", "more")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "hit", Offset: 2, Limit: 1}, "b.go:1:hit")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, saved := range []string{"a\né\n", "a\r\né\r\n", "\ufeffa\né", "\xff\xfea\x00\r\x00\n\x00\xe9\x00", "\xfe\xff\x00a\x00\n\x00\xe9"} {
		wantSearch(t, Start(t, Tree{"f": saved}.Make(t), readAll), sdk.SearchRequest{Pattern: "^(a|é)$"}, "f:1:a", "f:2:é")
	}
}

func TestLongLines(t *testing.T) {
	for _, before := range []int{blockBytes - 2, 3 * blockBytes, maxLineBytes - 2, 2*maxLineBytes + 5} {
		c := Start(t, Tree{"f": strings.Repeat("x", before) + "hit" + strings.Repeat("é", 1000) + "\nhit"}.Make(t), readAll)
		wantSearch(t, c, sdk.SearchRequest{Pattern: "hit"}, "f:1:…"+strings.Repeat("x", 125)+"hit"+strings.Repeat("é", 186)+"…", "f:2:hit")
		wantSearch(t, c, sdk.SearchRequest{Pattern: "x"}, "f:1:"+strings.Repeat("x", 500)+"…")
	}
}

func TestAFullReplyEndsThePage(t *testing.T) {
	const lines = maxReplyBytes / 400
	c := Start(t, Tree{"f": strings.Repeat(strings.Repeat("x", 450)+"\n", lines)}.Make(t), readAll)
	first, err := ask(Search(c.FS, Surroundings{}), sdk.SearchRequest{Pattern: "x"})
	Must(t, err)
	rest, err := ask(Search(c.FS, Surroundings{}), sdk.SearchRequest{Pattern: "x", Offset: len(first) - 1})
	if first[len(first)-1] != "more" || len(first)-1+len(rest) != lines {
		t.Errorf("pages of %d and %d (%v)", len(first), len(rest), err)
	}
}

// canceller cancels a moment after the first read.
type canceller struct {
	call.Supervisor
	cancel func()
}

func (c canceller) Observe(call.Event) { time.AfterFunc(20*time.Millisecond, c.cancel) }

func TestCancelling(t *testing.T) {
	// Uncancelled, this one line takes minutes.
	dir := Tree{"f": strings.Repeat("a", maxLineBytes-1)}.Make(t)
	request, _ := json.Marshal(sdk.SearchRequest{Pattern: strings.Repeat("[ab]{1000}", 9) + "[cd]"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	files, err := vfs.New(vfs.Options{Rights: &rights.Rights{Workspace: dir, Grant: readAll}, Supervisor: canceller{cancel: cancel}})
	Must(t, err)
	defer files.Close()
	for _, service := range []call.Service{Search(files, Surroundings{}), Walk(files, Surroundings{})} {
		if _, _, err := service(ctx, request, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

// Whatever the batches, blocks and needles do, a search finds what the regexp
// finds in each line.
func TestSearchAgreesWithPlainMatching(t *testing.T) {
	words := strings.Fields("a b ab K k \u212a ſ S é É @ ` 中")
	someLine := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, 5), func(w []string) string { return strings.Join(w, "") })
	somePattern := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(append(strings.Fields(`| | * ? + . ^ $ \b (?i) (ab|k) (a|) b{0,2} [a-k]`), words...)), 1, 5),
		func(w []string) string { return strings.Join(w, "") })
	rapid.Check(t, func(t *rapid.T) {
		request := sdk.SearchRequest{
			Pattern: somePattern.Draw(t, "pattern"), IgnoreCase: rapid.Bool().Draw(t, "ignore case"),
			Offset: rapid.IntRange(0, 5).Draw(t, "offset"), Limit: rapid.IntRange(1, 300).Draw(t, "limit"),
		}
		if _, err := regexp.Compile(request.Pattern); err != nil {
			request.Pattern = regexp.QuoteMeta(request.Pattern)
		}
		plain := regexp.MustCompile(map[bool]string{true: "(?i)"}[request.IgnoreCase] + request.Pattern)
		tree, want := Tree{}, []string{}
		padding := rapid.SampledFrom([]int{0, blockBytes/2 - 3, blockBytes}).Draw(t, "padding")
		for i := range rapid.SampledFrom([]int{1, 3, 2*batchFiles + 1}).Draw(t, "files") {
			name, text := fmt.Sprintf("%d/%02d", i/10, i), strings.Repeat("-\n", padding)
			for _, line := range rapid.SliceOfN(someLine, 0, 6).Draw(t, "lines") {
				text += line + "\n"
			}
			tree[name], padding = text, 0
			for n, line := range strings.Split(text, "\n")[:strings.Count(text, "\n")] {
				if plain.MatchString(line) {
					want = append(want, fmt.Sprint(name, ":", n+1, ":", line))
				}
			}
		}
		want = want[min(request.Offset, len(want)):]
		if len(want) > request.Limit {
			want = append(want[:request.Limit], "more")
		}
		wantSearch(t, Start(t, tree.Make(t), readAll), request, want...)
	})
}

func FuzzNeedlesMissNoMatch(f *testing.F) {
	f.Add("(?i)desk|x+y", "DEſ\u212a")
	f.Add(`a\x{fffd}b`, "a\xffb")
	f.Add(`(?i:Ab)@c{0,2}`, "aB@")
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := compile(source, false, false)
		if err == nil && p.regexp.MatchString(text) && !p.couldMatch([]byte(text), new([]byte)) {
			t.Errorf("%q matches %q, but none of %q does", source, text, p.needles)
		}
	})
}

// BenchmarkSearch looks through Go's own sources, and reports its time as a
// multiple of grep's.
func BenchmarkSearch(b *testing.B) {
	testenv.Require(b, "grep")
	root, err := exec.Command("go", "env", "GOROOT").Output()
	Must(b, err)
	dir, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(root)), "src"))
	Must(b, err)
	for _, test := range []struct{ name, flags, pattern string }{
		{"literal", "-rnF", "ErrUnexpectedEOF"}, {"common-letters", "-rnF", "interest"},
		{"any-case", "-rnFi", "deadline"}, {"regexp", "-rnE", `func \w+Reader\(`},
	} {
		b.Run(test.name, func(b *testing.B) {
			request := sdk.SearchRequest{Pattern: test.pattern, IgnoreCase: strings.Contains(test.flags, "i")}
			var peer time.Duration
			for b.Loop() {
				grant := rights.Grant{Read: Rules("**"), Deny: Rules("**/.env", "**/.env.*", "**/*.pem", "**/*.key", "**/id_rsa*", "**/.ssh", "**/.aws")}
				_, err := ask(Search(Start(b, dir, grant).FS, Surroundings{}), request)
				Must(b, err)
				b.StopTimer()
				start := time.Now()
				_, err = exec.Command("grep", test.flags, test.pattern, dir).Output()
				Must(b, err)
				peer += time.Since(start)
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(peer), "x-grep")
		})
	}
}
