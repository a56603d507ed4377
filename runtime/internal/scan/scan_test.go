package scan

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"cordon/runtime/internal/call"
	. "cordon/runtime/internal/vfs/vfstest"
	"cordon/runtime/rights"
	"cordon/wasm-skills/sdk"
)

func TestMain(m *testing.M) {
	// The command line can still choose another seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var readAll = rights.Grant{Read: Rules("**")}

// ask speaks in the SDK's own types, and gives each result as a line, then "more".
func ask[Request any](service call.Service, request Request) (results []string, err error) {
	header, _ := json.Marshal(request)
	if header, _, err = service(context.Background(), header, nil); err != nil {
		return nil, err
	}
	var reply struct {
		Entries []sdk.Entry
		Lines   []sdk.Line
		More    bool
	}
	err = json.Unmarshal(header, &reply)
	for _, e := range reply.Entries {
		if e.Dir {
			results = append(results, e.Path+"/")
		} else {
			results = append(results, fmt.Sprint(e.Path, " ", e.Size))
		}
	}
	for _, l := range reply.Lines {
		results = append(results, fmt.Sprint(l.Path, ":", l.Number, map[bool]string{true: ":", false: "-"}[l.Match], l.Text))
	}
	if reply.More {
		results = append(results, "more")
	}
	return results, err
}

func wantWalk(t T, c *Call, request sdk.WalkRequest, want ...string) {
	t.Helper()
	if got, err := ask(Walk(c.FS, Surroundings{}), request); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%+v gives %q (%v), want %q", request, got, err, want)
	}
}

func wantSearch(t T, c *Call, request sdk.SearchRequest, want ...string) {
	t.Helper()
	if got, err := ask(Search(c.FS, Surroundings{}), request); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%+v gives %.600q (%v), want %.600q", request, got, err, want)
	}
}

func TestWalk(t *testing.T) {
	c := Start(t, Tree{"b.go": "12", "a/x.go": "1", "a/d/y.md": "", "a.txt": "", ".git/HEAD": "", "l": "-> a", "m": "-> b.go"}.Make(t), readAll)
	wantWalk(t, c, sdk.WalkRequest{All: true}, "a/", "a/d/", "a/d/y.md 0", "a/x.go 1", "a.txt 0", "b.go 2", "l/", "m 2")
	wantWalk(t, c, sdk.WalkRequest{Path: "./a/", Depth: 1}, "a/d/", "a/x.go 1")
	wantWalk(t, c, sdk.WalkRequest{Path: "/l", Depth: 1}, "/l/d/", "/l/x.go 1")
	wantWalk(t, c, sdk.WalkRequest{Path: "b.go"}, "b.go 2")
	wantWalk(t, c, sdk.WalkRequest{Globs: []string{"*.go"}}, "a/x.go 1", "b.go 2")
	wantWalk(t, c, sdk.WalkRequest{Path: "a", Globs: []string{"d/*.{md,go}"}}, "a/d/y.md 0")
	wantWalk(t, c, sdk.WalkRequest{Offset: 1, Limit: 2}, "a/d/", "a/d/y.md 0", "more")
	wantWalk(t, c, sdk.WalkRequest{Offset: 6, Limit: 2}, "l/", "m 2")
	if read := c.Done(rights.Read); read != nil {
		t.Errorf("listing read %q", read)
	}
}

func TestScansStayWithinTheGrant(t *testing.T) {
	top := Tree{
		"ws/src/a": "key a", "ws/src/none": "", "ws/src/image": "\x00key", "ws/src/.env": "key e", "ws/src/keys/id": "key i", "ws/other": "key o",
		"outside/x": "key x", "ws/src/out": "-> ../../outside", "ws/src/alias": "-> .env", "ws/.gitignore": "a\n",
	}.Make(t)
	c := Start(t, top+"/ws", rights.Grant{Read: Rules("src/**"), Deny: Rules("**/.env", "src/keys")})
	wantWalk(t, c, sdk.WalkRequest{}, "src/", "src/a 5", "src/image 4", "src/none 0")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "key"}, "src/a:1:key a")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "key", Path: "src"}, "src/a:1:key a")
	if denied := c.Denied(); denied != nil {
		t.Errorf("passing files over reported %q as denied", denied)
	}
	for _, path := range []string{"other", "src/.env", "src/keys", "src/out", "src/alias", "missing"} {
		_, walkErr := ask(Walk(c.FS, Surroundings{}), sdk.WalkRequest{Path: path})
		_, searchErr := ask(Search(c.FS, Surroundings{}), sdk.SearchRequest{Path: path, Pattern: "key"})
		for _, err := range []error{walkErr, searchErr} {
			if denial, ok := errors.AsType[*call.DeniedError](err); !ok || !slices.Contains(c.Denied(), denial.Decision.Target) {
				t.Errorf("%s gives %v", path, err)
			}
		}
	}
	if got, err := ask(Search(c.FS, Surroundings{}), sdk.SearchRequest{Path: "../outside", Pattern: "key"}); err == nil {
		t.Errorf("above the workspace it found %q", got)
	}
}

func TestFilesWithoutAMatchCountAsRead(t *testing.T) {
	dir := Tree{".gitignore": "ignored\n", "ignored": "", "d/text": "t", "d/image": "\x00", "alias": "-> d"}.Make(t)
	for path, want := range map[string][]string{
		".":      {".gitignore", "d/image", "d/text"},
		"d/text": {"d/text"},
		"alias":  {".gitignore", "alias/image", "alias/text", "d/image", "d/text"},
	} {
		c := Start(t, dir, readAll)
		wantSearch(t, c, sdk.SearchRequest{Path: path, Pattern: "absent"})
		if got := c.Done(rights.Read); !slices.Equal(got, want) {
			t.Errorf("searching %s reported %q, want %q", path, got, want)
		}
	}
}

func TestScansSeeStagedWrites(t *testing.T) {
	c := Start(t, Tree{"edited": "x old", "gone": "x"}.Make(t), rights.Grant{Write: Rules("**")})
	OK(t, c.Unlink("gone"))
	OK(t, c.Mkdir("d", 0o777))
	for _, name := range []string{"edited", "d/new", ".cordon/tmp/t"} {
		OK(t, c.WriteFile(name, "x new"))
	}
	wantWalk(t, c, sdk.WalkRequest{}, "d/", "d/new 5", "edited 5")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "x"}, "d/new:1:x new", "edited:1:x new")
	wantSearch(t, c, sdk.SearchRequest{Pattern: "x", Path: "/.cordon/tmp"}, "/.cordon/tmp/t:1:x new")
}

func TestBadRequests(t *testing.T) {
	c := Start(t, Tree{"big/.gitignore": strings.Repeat("x\n", maxIgnoreBytes)}.Make(t), readAll)
	for request, want := range map[string]string{
		`[`:                              "not valid",
		`{"pattern":""}`:                 "empty",
		`{"pattern":"("}`:                "missing closing )",
		`{"pattern":"x","path":"typo"}`:  "typo: no such file",
		`{"pattern":"x","offset":-1}`:    "negative",
		`{"pattern":"x","context":1000}`: "between 0 and 100",
		`{"pattern":"x","globs":["["]}`:  "not closed",
		`{"pattern":"x","path":"big"}`:   "big/.gitignore: larger than",

		`{"pattern":"x","globs":["` + strings.Repeat("{,}", 50) + `"]}`: "alternatives",
		`{"pattern":"x","globs":["` + strings.Repeat("x", 2000) + `"]}`: "use fewer",
		`{"pattern":"` + strings.Repeat(".{1000}", 100) + `"}`:          "repeats too much",
		`{"pattern":"` + strings.Repeat("x", 5000) + `"}`:               "at most",
		strings.Repeat(" ", maxRequestBytes+1):                          "at most",
	} {
		if _, _, err := Search(c.FS, Surroundings{})(t.Context(), []byte(request), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gives %v, want %q", request, err, want)
		}
	}
}
