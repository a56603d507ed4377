package conversation

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"cordon/internal/model"
)

func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/version1.jsonl")
	must(t, err)
	return string(text)
}

func put(t *testing.T, state, id, text string) string {
	path := filePath(state, workspace, id)
	must(t, os.MkdirAll(folder(state, workspace), 0o700), os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestVersion1(t *testing.T) {
	const origin = "openai http://localhost/v1 m"
	want := &Conversation{
		messages: []model.Message{
			user("Notes"),
			{
				Role: model.Assistant, Text: "Acme. 再查一下。", Origin: origin, Native: json.RawMessage(`{"reasoning":"hm"}`),
				Calls: []model.Call{{ID: "b", Name: "web_fetch", Arguments: "{}", Native: json.RawMessage(`{"signature":"S"}`)}},
			},
			{Role: model.Result, Text: "denied", CallID: "b", Failed: true},
		},
		usage: model.Usage{Input: 300, Cached: 100, Output: 30, Estimated: true},
		reads: []Read{{Rule: "keep-home", File: "customers/1.txt"}},
	}
	for name, text := range map[string]string{
		"as written":      sample(t),
		"from an editor":  "\ufeff" + strings.TrimSpace(strings.ReplaceAll(sample(t), "\n", "\r\n\r\n")),
		"after power cut": sample(t) + "\x00\x00\x00",
	} {
		t.Run(name, func(t *testing.T) {
			state := t.TempDir()
			put(t, state, "abc", text)
			if list, err := List(state, workspace); err != nil || list[0].Title != "Who is our first customer?" {
				t.Errorf("list %v, %v", list, err)
			}
			c := latest(t, state)
			wantSame(t, c, want)
			must(t, c.Append(user("more")), c.Close())
			wantSame(t, latest(t, state), c)
		})
	}
}

// A change here would hide every saved conversation.
func TestFolderName(t *testing.T) {
	if got := folder("", "shop"); !strings.HasSuffix(got, "8d9001d32c6a703d") {
		t.Errorf("got %s", got)
	}
}

func TestFileThatCannotBeTrustedIsRefusedAndKept(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"version":1`, `"version":2`, "upgrade Cordon"},
		{`"version":1,`, ``, "format version"},
		{`{"read":{`, `{"read":`, "abc.jsonl:5 is damaged"},
		{`{"read":`, `{"reed":`, "abc.jsonl:5 is damaged"},
		{`"call_id":"a"`, `"call_id":"z"`, "abc.jsonl:6 is damaged"},
		{`"keep":2`, `"keep":1`, "abc.jsonl:10 is damaged"},
	} {
		state, text := t.TempDir(), strings.Replace(sample(t), c.old, c.new, 1)+`{"torn`
		path := put(t, state, "abc", text)
		for range 2 { // the first attempt must not keep the lock
			_, err := Latest(state, workspace)
			wantError(t, err, c.want)
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%s: the file was changed", c.want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	state := t.TempDir()
	must(t, os.Truncate(put(t, state, "abc", sample(t)), maxFileBytes+1))
	_, err := Latest(state, workspace)
	wantError(t, err, "limit of 256 MiB")
	c := New(state, workspace)
	c.log.size = maxFileBytes
	wantError(t, c.Append(user("hi")), "limit of 256 MiB")
}

func TestFileCutAnywhereOpens(t *testing.T) {
	text, state := sample(t), t.TempDir()
	first := strings.Index(text, "\n")
	for end := first; end <= len(text); end++ {
		if near := text[end-2 : min(end+2, len(text))]; end%23 != 0 && !strings.ContainsAny(near, "\n\ufffd") {
			continue // line ends, split characters and a few others; each repair syncs the disk
		}
		put(t, state, "abc", text[:end])
		c := latest(t, state)
		if marked := strings.Contains(text[:end], `"file":"customers/1.txt"}}`); marked != (len(c.Reads()) == 1) || len(c.openCalls()) > 0 {
			t.Errorf("cut at %d: reads %v, open calls %v", end, c.Reads(), c.openCalls())
		}
		must(t, c.Append(user("more")), c.Close())
		again := latest(t, state)
		wantSame(t, again, c)
		must(t, again.Close())
	}
}

const childState = "CONVERSATION_TEST_STATE"

// TestMain lets the test binary play another Cordon, in the middle of a call.
func TestMain(m *testing.M) {
	state := os.Getenv(childState)
	if state == "" {
		os.Exit(m.Run())
	}
	c := New(state, workspace)
	fmt.Println(errors.Join(c.Append(user("go")), c.Append(calling("a", "b")), c.Append(result("a")), c.MarkRead("rule", "secret")))
	_, _ = io.Copy(io.Discard, os.Stdin)
	c.Close()
}

func TestAnotherProcessHoldsItUntilKilled(t *testing.T) {
	state := t.TempDir()
	self, err := os.Executable()
	must(t, err)
	child := exec.CommandContext(t.Context(), self)
	child.Env = append(os.Environ(), childState+"="+state)
	stdin, inErr := child.StdinPipe()
	stdout, outErr := child.StdoutPipe()
	must(t, inErr, outErr, child.Start())
	defer stdin.Close()
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the other process said %q, %v", line, err)
	}

	if _, err := Latest(state, workspace); !errors.Is(err, ErrBusy) {
		t.Errorf("while it is open elsewhere: %v", err)
	}
	list, err := List(state, workspace)
	own := New(state, workspace)
	must(t, err, own.Append(user("mine")), own.Close(), child.Process.Kill())
	_ = child.Wait()

	c, err := Open(state, workspace, list[0].ID)
	for wait := 0; errors.Is(err, ErrBusy) && wait < 100; wait++ { // Windows frees the lock a little later
		time.Sleep(100 * time.Millisecond)
		c, err = Open(state, workspace, list[0].ID)
	}
	must(t, err)
	defer c.Close()
	messages := c.Messages()
	if last := messages[len(messages)-1]; len(messages) != 4 || last.CallID != "b" || !strings.Contains(last.Text, "may or may not") || len(c.Reads()) != 1 {
		t.Errorf("messages %+v; reads %v", messages, c.Reads())
	}
}

func TestFindingAConversation(t *testing.T) {
	state := t.TempDir()
	for i, id := range []string{"ab1", "cd3", "ab2"} {
		when := time.Unix(int64(1e9+i), 0)
		must(t, os.Chtimes(put(t, state, id, strings.Replace(sample(t), "Who", strings.Repeat("文", 99), 1)), when, when))
	}
	list, err := List(state, workspace)
	if err != nil || len(list) != 3 || list[1].ID != "cd3" || list[1].Title != strings.Repeat("文", 59)+"…" || latest(t, state).ID() != "ab2" {
		t.Errorf("list %v, %v", list, err)
	}
	c, err := Open(state, workspace+"/", "C")
	must(t, err)
	must(t, c.Close())
	_, err = Open(state, workspace, "ab")
	wantError(t, err, "ab2, ab1")
	for _, id := range []string{"", "zz", "./cd3"} {
		if _, err := Open(state, workspace, id); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q: %v", id, err)
		}
	}
	if _, err := Latest(state, "/elsewhere"); !errors.Is(err, ErrNotFound) {
		t.Errorf("another workspace: %v", err)
	}
}

// Whatever a file holds, one that opens gives messages that could have been appended one by one.
func FuzzReplay(f *testing.F) {
	f.Add(sample(f))
	f.Add(sample(f)[:400])
	f.Add(`{"version":1}` + "\n" + `{"compact":{"head":[{"role":"result"}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		c := &Conversation{log: &log{}}
		if c.replay(withoutTornLine(text)) != nil {
			return
		}
		c.log = nil
		must(t, c.Append(user("more")))
		again := Unsaved()
		for _, message := range c.Messages() {
			must(t, again.apply(record{Message: &message}))
		}
	})
}
