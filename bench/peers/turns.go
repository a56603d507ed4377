package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

const (
	fewTurns = 200
	// maxTurnRounds keeps the comparison short. Processor time varies little.
	maxTurnRounds = 5
	turnAnswer    = "It is the same as it was before."
)

// turns holds one saved conversation with a server that answers at once, and counts only Cordon's time.
func (b *bench) turns() ([]row, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%q},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", turnAnswer)
	}))
	defer server.Close()
	home, err := scratch.NewHome(filepath.Join(b.dir, "turns"), fmt.Sprintf("model \"main\" {\n  id = \"m\"\n  base_url = %q\n}\n", server.URL))
	if err != nil {
		return nil, err
	}
	r := row{work: "2,000 turns of one conversation, processor time", cordon: b.converse(home, 10*fewTurns), peer: b.converse(home, fewTurns), atMost: 12}
	return []row{r}, timing.Race(min(b.rounds, maxTurnRounds), r.cordon, r.peer)
}

func (b *bench) converse(home *scratch.Home, turns int) *timing.Contender {
	var lines strings.Builder
	for i := range turns {
		fmt.Fprintf(&lines, "and what became of thing number %d?\n", i)
	}
	var spent time.Duration
	call := scratch.Expect(strings.Repeat(turnAnswer+"\n", turns), func() (string, error) {
		cmd := exec.Command(b.program("cordon"), "--policy", home.Policy)
		cmd.Dir, cmd.Env, cmd.Stdin = home.Workspace, home.Env(), strings.NewReader(lines.String())
		out, err := output(cmd)
		if err == nil {
			spent += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
		return out, err
	})
	return &timing.Contender{Name: fmt.Sprintf("%d turns", turns), Call: call, Spent: func() time.Duration { return spent }}
}
