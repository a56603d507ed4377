//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"cordon/internal/dev/modeltest"
	"cordon/internal/dev/ptytest"
)

func TestTerminalCtrlCDuringAReply(t *testing.T) {
	d := newDesk(t, "text Let me think\nhang\n---\ntext Still here.")
	s := d.open()
	s.enter("first question")
	s.Expect("Let me think")
	s.Send(ptytest.CtrlC)
	s.done("Cancelled.")
	s.Send("half a line" + ptytest.CtrlC)
	s.done("half a line^C")
	s.enter("second question")
	s.done("Still here.")
	d.wantSent("first question", "second question")
	s.leave()
}

// stallInAToolCall returns once the model's call is waiting for a server.
func stallInAToolCall(d *desk) sitting {
	arrived := make(chan struct{}, 1)
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	}))
	d.t.Cleanup(site.Close)
	d.configure(fmt.Sprintf("skill \"web.fetch\" {\n grant {\n ask = [\"http\"]\n http %q {}\n }\n}\n", site.URL+"/**"))
	d.model.Add(
		modeltest.Reply{Text: "Fetching it.", Calls: []modeltest.Call{{Name: "web_fetch", Arguments: fmt.Sprintf(`{"url": %q}`, site.URL)}}},
		modeltest.Reply{Text: "Still here."},
	)
	s := d.open()
	s.enter("get the page")
	s.answer(sayYes)
	s.Expect("Yes, once\n")
	s.Expect(" web.fetch ") // the spinner
	select {
	case <-arrived:
	case <-time.After(time.Minute):
		d.t.Fatalf("no request came:\n%s", s.Screen())
	}
	return s
}

func TestTerminalCtrlCDuringAToolCall(t *testing.T) {
	d := newDesk(t, "")
	s := stallInAToolCall(d)
	s.Send(ptytest.CtrlC)
	s.Expect("(cancelled)")
	s.done("Cancelled.")
	s.enter("never mind")
	s.done("Still here.") // the server refuses a call that has no result
	d.wantSent("get the page", `"role":"tool"`, "never mind")
	s.leave()
}

func TestTerminalContinuesAfterAKill(t *testing.T) {
	d := newDesk(t, "")
	s := stallInAToolCall(d)
	d.check(s.command.Process.Kill())
	s.exits(-1)

	s = d.open("--continue")
	s.ExpectScreen("Its last turn did not finish. The last reply was:\nFetching it.")
	s.enter("go on")
	s.done("Still here.")
	d.wantSent("get the page", `"role":"tool"`, "go on")
	s.leave()
}

func TestTerminalResumes(t *testing.T) {
	d := newDesk(t, "text They are red.\n---\ntext They are green.\n---\ntext Sweet.")
	for _, topic := range []string{"apples", "pears"} {
		d.start("-p", "tell me of "+topic).exits(0)
	}
	s := d.start("--resume")
	s.answer("/apples"+ptytest.Enter, "tell me of pears", "tell me of apples")
	s.done("They are red.")
	s.enter("and their taste?")
	s.done("Sweet.")
	s.leave()
	d.wantSent("tell me of apples", "They are red.", "and their taste?")
	if strings.Contains(d.model.Requests()[2], "tell me of pears") {
		t.Error("the model was sent the other conversation")
	}

	id := regexp.MustCompile(`Resumed conversation (\w+)`).FindStringSubmatch(s.Screen())[1]
	s = d.open("--resume", id[:6])
	s.ExpectScreen(id + ". The last reply was:\nSweet.")
	s.leave()

	s = d.start("--resume")
	s.answer(ptytest.CtrlC)
	s.exits(130)
}
