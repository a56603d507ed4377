package conversation

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"cordon/internal/model"
)

const workspace = "/home/me/shop"

func user(text string) model.Message { return model.Message{Role: model.User, Text: text} }
func result(id string) model.Message { return model.Message{Role: model.Result, CallID: id} }

func calling(ids ...string) model.Message {
	message := model.Message{Role: model.Assistant}
	for _, id := range ids {
		message.Calls = append(message.Calls, model.Call{ID: id, Name: "f", Arguments: "{}"})
	}
	return message
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want an error with %q", err, words)
	}
}

func latest(t *testing.T, state string) *Conversation {
	t.Helper()
	c, err := Latest(state, workspace)
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func wantSame(t *testing.T, got, want *Conversation) {
	t.Helper()
	if !reflect.DeepEqual(got.Messages(), want.Messages()) || !reflect.DeepEqual(got.Reads(), want.Reads()) || got.Usage() != want.Usage() {
		t.Errorf("got  %+v %v %v\nwant %+v %v %v", got.Messages(), got.Reads(), got.Usage(), want.Messages(), want.Reads(), want.Usage())
	}
}

func TestEverythingSurvivesCompactionAndResuming(t *testing.T) {
	state := t.TempDir()
	c := New(state, workspace)
	must(t,
		c.MarkRead("early", "before the first message"),
		c.Append(user("a\r\nb \u2028 \x00 <文>")), c.Append(calling("a")), c.MarkRead("late", "one"), c.MarkRead("late", "two"), c.Append(result("a")),
		c.AddUsage(model.Usage{Input: 5, Cached: 2, Output: 1}), c.Append(user("c\r\n\ufeff")),
		c.Compact([]model.Message{user("notes")}, 1), c.Close())
	resumed := latest(t, state)
	wantSame(t, resumed, c)
	if want := []Read{{Rule: "early", File: "before the first message"}, {Rule: "late", File: "one"}}; !reflect.DeepEqual(resumed.Reads(), want) || len(resumed.Messages()) != 2 || resumed.ID() != c.ID() {
		t.Errorf("reads %v; messages %v", resumed.Reads(), resumed.Messages())
	}
	must(t, resumed.Append(user("more")), resumed.Close())
	wantSame(t, latest(t, state), resumed)
	wantError(t, resumed.Append(user("too late")), "closed")
}

func TestCallsStayWithTheirResults(t *testing.T) {
	c := Unsaved()
	must(t, c.Append(user("go")), c.Append(calling("a", "b")))
	wantError(t, c.Append(result("b")), "not the next call")
	must(t, c.Append(result("a")), c.Append(user("stop")))
	if closed := c.Messages()[3]; closed.CallID != "b" || !closed.Failed {
		t.Errorf("the open call got %+v", closed)
	}
	head := []model.Message{user("notes")}
	wantError(t, c.Compact(head, 2), "parts a call from its result")
	wantError(t, c.Compact(head, 9), "does not match")
	wantError(t, c.Compact(head, -1), "does not match")
	wantError(t, c.Compact([]model.Message{calling("c")}, 1), "other than user messages")
	wantError(t, c.Append(model.Message{Role: model.User, Calls: calling("c").Calls}), "not the model's")
	wantError(t, c.Append(model.Message{Role: "system"}), "unknown role")
	if len(c.Messages()) != 5 {
		t.Errorf("a refused change took effect: %+v", c.Messages())
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	state := filepath.Join(t.TempDir(), "state")
	c := New(state, workspace)
	must(t, c.Append(user("hi")), c.Close())
	check := func() {
		files := 0
		must(t, filepath.Walk(state, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			files++
			return err
		}))
		if files < 4 {
			t.Errorf("only %d files and folders", files)
		}
	}
	check()
	must(t, os.Truncate(c.log.path, c.log.size-1))
	latest(t, state) // rewrites the file to mend it
	check()
}

func TestNothingIsWrittenWhenUnsavedOrUnused(t *testing.T) {
	state := t.TempDir()
	t.Chdir(state)
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "TMPDIR"} {
		t.Setenv(name, state)
	}
	unsaved, unused := Unsaved(), New(state, workspace)
	must(t, unsaved.Append(user("hi")), unsaved.MarkRead("rule", "a"), unsaved.Close(), unused.MarkRead("rule", "a"), unused.Close())
	if entries, err := os.ReadDir(state); err != nil || len(entries) > 0 || len(unsaved.Reads()) != 1 {
		t.Errorf("files %v, %v; reads %v", entries, err, unsaved.Reads())
	}
}

func TestFailedSaveIsReportedAndMadeUp(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	must(t, os.WriteFile(state, nil, 0o600)) // where the folder should be
	c := New(state, workspace)
	wantError(t, c.Append(user("hi")), "save_conversations = false")
	wantError(t, c.MarkRead("rule", "a"), "cannot save")
	wantError(t, c.MarkRead("rule", "a"), "cannot save")
	must(t, os.Remove(state), c.MarkRead("rule", "a"), c.Close())
	wantSame(t, latest(t, state), c)
	if len(c.Reads()) != 1 || len(c.Messages()) != 1 {
		t.Errorf("reads %v; messages %v", c.Reads(), c.Messages())
	}
}

func TestReadsFromCallsSideBySide(t *testing.T) {
	state := t.TempDir()
	c := New(state, workspace)
	must(t, c.Append(user("hi")))
	var group sync.WaitGroup
	for i := range 40 {
		group.Go(func() {
			if err := c.MarkRead(fmt.Sprint(i%4), "file"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	must(t, c.Close())
	if reads := latest(t, state).Reads(); len(reads) != 4 {
		t.Errorf("reads %v", reads)
	}
}
