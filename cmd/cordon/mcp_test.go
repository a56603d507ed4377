package main

// These tests drive the real program with the Go SDK's client. Scripts get:
//
//	mcp [FLAG…]            start `cordon mcp` here, with a client that cannot ask
//	[!] call TOOL JSON     call a tool and put its text on stdout; ! expects an error result
//	tools                  put the tools on stdout, one a line, with their hints
//	prompts                put the prompts on stdout, one a line
//	[!] prompt NAME [ARGUMENT=TEXT]   put a prompt's text, or the error, on stdout

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/dev/ptytest"
	"cordon/internal/dev/testenv"
)

const (
	mcpHandshake = "2025-11-25" // the server sends questions as requests
	mcpRetries   = "2026-07-28" // they are results, and the client calls again
	mcpPatience  = 3 * time.Minute
)

// mcpClient is a connection to a running `cordon mcp`.
type mcpClient struct {
	*mcp.ClientSession
	t   testing.TB
	cmd *exec.Cmd

	mu      sync.Mutex
	answers []*mcp.ElicitResult
	asked   []*mcp.ElicitParams
}

// connect starts cmd. The program must exit with status 0 when the client leaves.
func (c *mcpClient) connect(version string, options *mcp.ClientOptions) *mcpClient {
	c.t.Helper()
	if c.cmd.Stderr == nil {
		c.cmd.Stderr = c.t.Output()
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(c.t.Context(),
		&mcp.CommandTransport{Command: c.cmd, TerminateDuration: mcpPatience}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		c.t.Fatal(err)
	} else if got := session.InitializeResult().ProtocolVersion; got != version {
		c.t.Fatalf("negotiated %s, want %s", got, version)
	}
	c.ClientSession = session
	return c
}

func (c *mcpClient) leave() {
	if err := c.Close(); err != nil {
		c.t.Errorf("after stdin was closed: %v", err)
	}
}

func (c *mcpClient) answer(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked = append(c.asked, request.Params)
	if len(c.asked) > len(c.answers) {
		return nil, errors.New("no answer is left")
	}
	return c.answers[len(c.asked)-1], nil
}

func accept(label string) *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"answer": label}}
}

func (c *mcpClient) send(params *mcp.CallToolParams) *mcp.CallToolResult {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), mcpPatience)
	defer cancel()
	result, err := c.CallTool(ctx, params)
	if err != nil {
		c.t.Fatal(err)
	}
	return result
}

func toolCall(tool, arguments string) *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
}

func resultText(result *mcp.CallToolResult) (text string) {
	for _, content := range result.Content {
		if image, ok := content.(*mcp.ImageContent); ok {
			return fmt.Sprintf("%s of %d bytes", image.MIMEType, len(image.Data))
		}
		text += content.(*mcp.TextContent).Text
	}
	return text
}

// expect makes a call that must ask one question for each answer, and returns
// them. want is matched against its text, which follows "ok: " or "error: ".
func (c *mcpClient) expect(want, tool, arguments string, answers ...*mcp.ElicitResult) []*mcp.ElicitParams {
	c.t.Helper()
	c.mu.Lock()
	c.answers, c.asked = answers, nil
	c.mu.Unlock()
	result := c.send(toolCall(tool, arguments))
	c.mu.Lock()
	defer c.mu.Unlock()
	got := map[bool]string{false: "ok: ", true: "error: "}[result.IsError] + resultText(result)
	if !regexp.MustCompile("(?s)^"+want).MatchString(got) || len(c.asked) != len(answers) {
		c.t.Fatalf("%s %s: after %d questions, %q; want %d and %q", tool, arguments, len(c.asked), got, len(answers), want)
	}
	return c.asked
}

// mcpProject is a user with a workspace. The configuration is the user's own.
type mcpProject struct {
	t   *testing.T
	dir string
	env []string
}

func newMCPProject(t *testing.T, configuration string) mcpProject {
	home := t.TempDir()
	env, err := homeVariables(home)
	if err != nil {
		t.Fatal(err)
	}
	mcpProject{t: t, dir: home}.write(".config/cordon/agent.hcl", configuration)
	return mcpProject{t, t.TempDir(), append(env, "PATH="+os.Getenv("PATH"))}
}

func (p mcpProject) write(name, text string) {
	name = filepath.Join(p.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		p.t.Fatal(err)
	}
}

// holds takes a missing file for an empty one.
func (p mcpProject) holds(name, want string) {
	p.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(p.dir, name)); string(got) != want {
		p.t.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func (p mcpProject) command(args ...string) *exec.Cmd {
	cmd := exec.Command("cordon", args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p mcpProject) audit() string {
	out, err := p.command("audit", "--json").Output()
	if err != nil {
		p.t.Fatal(err)
	}
	return string(out)
}

// connect gives a client that shows forms. adjust may change that.
func (p mcpProject) connect(version string, adjust ...func(*mcp.ClientOptions)) *mcpClient {
	c := &mcpClient{t: p.t, cmd: p.command("mcp")}
	options := &mcp.ClientOptions{ElicitationHandler: c.answer}
	for _, change := range adjust {
		change(options)
	}
	c.connect(version, options)
	p.t.Cleanup(c.leave)
	return c
}

func byHand(o *mcp.ClientOptions) { o.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true} }

func inBothStyles(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range []string{mcpHandshake, mcpRetries} {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}

func await[T any](t *testing.T, what string, event <-chan T) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(mcpPatience):
		t.Fatal("gave up waiting for " + what)
	}
}

func fetchGrant(url string) string {
	return fmt.Sprintf("skill \"web.fetch\" {\n grant {\n ask = [\"http\"]\n http \"%s/**\" {}\n }\n limits { time = \"1h\" }\n}\n", url)
}

func TestMCPAsksInEveryProtocolVersion(t *testing.T) {
	for _, version := range mcp.SupportedProtocolVersions() {
		t.Run(version, func(t *testing.T) {
			p := newMCPProject(t, "")
			p.write("a.txt", "old\n")
			c := p.connect(version)
			const write = `{"path":"a.txt","content":"new\u001b[2J\n"}`
			for _, refusal := range []*mcp.ElicitResult{
				accept("No"), {Action: "accept"}, {Action: "cancel"}, {Action: "decline", Content: accept("Yes, once").Content},
			} {
				c.expect("error: .*the user said no", "file_write", write, refusal)
				p.holds("a.txt", "old\n")
			}
			message := c.expect("ok: ", "file_write", write, accept("Yes, once"))[0].Message
			p.holds("a.txt", "new\x1b[2J\n")
			for _, want := range []string{"file.write wants to change a.txt (asked by the MCP client)", "\n| -old\n| +new\\x1b[2J\n"} {
				if !strings.Contains(message, want) {
					t.Errorf("no %q in:\n%s", want, message)
				}
			}
		})
	}
}

func TestMCPAnswersLastAsLongAsTheySay(t *testing.T) {
	inBothStyles(t, func(t *testing.T, version string) {
		p := newMCPProject(t, "")
		c := p.connect(version)
		c.expect("ok: ", "file_write", `{"path":"a","content":"1"}`, accept("Yes, once"))
		c.expect("ok: ", "file_write", `{"path":"a","content":"2"}`, accept("Yes, for this connection"))
		c.expect("ok: ", "file_write", `{"path":"a","content":"3"}`)
		c.expect("ok: ", "file_write", `{"path":"b","content":"1"}`, accept("Yes, always"))
		c = p.connect(version)
		c.expect("error: ", "file_write", `{"path":"a","content":"4"}`, accept("No"))
		c.expect("ok: ", "file_write", `{"path":"b","content":"2"}`)
		p.holds("a", "3")
		p.holds("b", "2")
	})
}

func TestMCPQuestionIsADenialWithoutForms(t *testing.T) {
	inBothStyles(t, func(t *testing.T, version string) {
		p := newMCPProject(t, "")
		for _, adjust := range []func(*mcp.ClientOptions){
			func(o *mcp.ClientOptions) { o.ElicitationHandler = nil },
			func(o *mcp.ClientOptions) {
				o.Capabilities = &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}}}
			},
		} {
			p.connect(version, adjust).expect("error: .*nobody to ask", "file_write", `{"path":"a","content":"1"}`)
		}
		if version == mcpHandshake { // later, a client whose form fails just does not call again
			if result := p.connect(version).send(toolCall("file_write", `{"path":"a","content":"1"}`)); !strings.Contains(resultText(result), "nobody to ask") {
				t.Errorf("after a form that failed: %s", resultText(result))
			}
		}
		p.holds("a", "")
	})
}

func TestMCPAsksTwiceInOneCallAndRepeatsNothing(t *testing.T) {
	inBothStyles(t, func(t *testing.T, version string) {
		visits := make(chan string, 10)
		last := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			visits <- "last"
			fmt.Fprint(w, "the page")
		}))
		defer last.Close()
		first := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			visits <- "first"
			http.Redirect(w, r, last.URL+"/b", http.StatusFound)
		}))
		defer first.Close()
		p := newMCPProject(t, strings.Replace(fetchGrant(first.URL), " http ", ` http "`+last.URL+"/**\" {}\n http ", 1))
		p.write("private.txt", "private")
		c := p.connect(version)
		asked := c.expect("ok: .*the page", "web_fetch", `{"url":"`+first.URL+`/a?q=1"}`, accept("Yes, once"), accept("Yes, for this connection"))
		if !strings.Contains(asked[0].Message, "| GET "+first.URL+"/a?q=1\n") || !strings.Contains(asked[1].Message, "| GET "+last.URL+"/b\n") || len(visits) != 2 {
			t.Fatalf("%d visits after:\n%s\n%s", len(visits), asked[0].Message, asked[1].Message)
		}

		// A read sets off the default flow rule, which the earlier answer does not cover.
		c.expect("ok: .*private", "file_read", `{"path":"private.txt"}`)
		flow := c.expect("error: ", "web_fetch", `{"url":"`+last.URL+`/b"}`, accept("No"))[0]
		if form, _ := json.Marshal(flow.RequestedSchema); !strings.Contains(flow.Message, "has read private.txt") || strings.Contains(string(form), "always") || len(visits) != 2 {
			t.Fatalf("%d visits after:\n%s\n%s", len(visits), flow.Message, form)
		}
	})
}

func TestMCPAnswerCountsOnlyForItsOwnQuestion(t *testing.T) {
	p := newMCPProject(t, "")
	c := p.connect(mcpRetries, byHand)
	retry := func(tool, path, state, label string) *mcp.CallToolResult {
		params := toolCall(tool, `{"path":"`+path+`","content":"text"}`)
		params.RequestState = state
		if label != "" {
			params.InputResponses = mcp.InputResponseMap{"answer": accept(label)}
		}
		return c.send(params)
	}
	refused := func(what string, result *mcp.CallToolResult) {
		t.Helper()
		if !result.IsError || !strings.Contains(resultText(result), "no call is waiting") {
			t.Fatalf("%s: %+v", what, result)
		}
	}
	first := retry("file_write", "a", "", "Yes, once") // an answer before the question
	refused("an unknown state", retry("file_write", "a", "unknown", "Yes, once"))
	refused("another tool", retry("file_edit", "a", first.RequestState, "Yes, once"))
	second := retry("file_write", "a", first.RequestState, "") // no answer
	if !first.NeedsInput() || !second.NeedsInput() {
		t.Fatalf("not asked: %+v, %+v", first, second)
	}
	p.holds("a", "")
	retry("file_write", "b", second.RequestState, "Yes, once")
	p.holds("a", "text")
	refused("a second use", retry("file_write", "b", second.RequestState, "Yes, once"))
	p.holds("b", "")

	// "Always" is not among the choices for this file.
	retry("file_write", "AGENTS.md", retry("file_write", "AGENTS.md", "", "").RequestState, "Yes, always")
	p.holds("AGENTS.md", "")

	// Leaving with a question open must neither hang nor apply it.
	retry("file_write", "c", "", "")
	c.leave()
	p.holds("c", "")
	if log := p.audit(); strings.Count(log, `"exit":130`) != 1 {
		t.Errorf("the abandoned call is not in the log:\n%s", log)
	}
}

// silentServer tells when a request has come, and when its sender has hung up.
func silentServer(t *testing.T) (url string, came, went chan bool) {
	came, went = make(chan bool, 1), make(chan bool, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		came <- true
		<-r.Context().Done()
		went <- true
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL, came, went
}

func TestMCPCancellingKillsTheCall(t *testing.T) {
	inBothStyles(t, func(t *testing.T, version string) {
		url, came, went := silentServer(t)
		p := newMCPProject(t, fetchGrant(url))
		c := p.connect(version)
		c.answers = []*mcp.ElicitResult{accept("Yes, once")}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() { _, _ = c.CallTool(ctx, toolCall("web_fetch", `{"url":"`+url+`/"}`)) }()
		await(t, "the request", came)
		c.expect("ok: ", "file_list", `{}`) // beside it
		cancel()
		await(t, "the call to be killed", went)
		c.expect("ok: ", "file_list", `{}`)
		c.leave()
		if log := p.audit(); !regexp.MustCompile(`"skill":"web.fetch".*"asker":"mcp".*"exit":130`).MatchString(log) {
			t.Errorf("the cancelled call is not in the log:\n%s", log)
		}
	})
}

func TestMCPCancellingWithdrawsTheQuestion(t *testing.T) {
	p := newMCPProject(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	withdrawn := make(chan bool, 1)
	c := p.connect(mcpHandshake, func(o *mcp.ClientOptions) {
		o.ElicitationHandler = func(form context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			cancel()
			<-form.Done()
			withdrawn <- true
			return accept("Yes, once"), nil
		}
	})
	_, _ = c.CallTool(ctx, toolCall("file_write", `{"path":"a","content":"1"}`))
	await(t, "the form to close", withdrawn)
	c.leave()
	p.holds("a", "")
}

// descendants lists the /proc folders of the processes below pid.
func descendants(pid string) (found []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			found = append(append(found, "/proc/"+child), descendants(child)...)
		}
	}
	return found
}

func TestMCPLeavingEndsWorkersAndJobs(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("processes are listed through /proc")
	}
	testenv.Require(t, "sleep")
	c := newMCPProject(t, "").connect(mcpRetries)
	c.expect("ok: ", "proc_jobs", `{"action":"start","command":["sleep","600"]}`)
	var below []string
	eventually := func(what string, holds func(commands string) bool, list func()) {
		var commands []byte
		for deadline := time.Now().Add(mcpPatience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			list()
			commands = nil
			for _, process := range below {
				line, _ := os.ReadFile(process + "/cmdline") // empty once it is dead
				commands = append(commands, line...)
			}
			if holds(string(commands)) {
				return
			}
		}
		t.Fatalf("gave up waiting for %s: %q", what, commands)
	}
	eventually("the job", func(commands string) bool { return strings.Contains(commands, "sleep\x00600") },
		func() { below = descendants(fmt.Sprint(c.cmd.Process.Pid)) })
	c.leave()
	eventually("their end", func(commands string) bool { return commands == "" }, func() {})
}

// The SDK's client cannot offer a version that it does not know, nor leave mid-call.
func TestMCPOnTheWire(t *testing.T) {
	endings := map[string]int{"stdin": 0, "signal": 130, "nonsense": 1}
	if runtime.GOOS == "windows" {
		delete(endings, "signal")
	}
	for ending, status := range endings {
		t.Run(ending, func(t *testing.T) {
			p := newMCPProject(t, "")
			p.write(".cordon/commands/broken.md", "---\nplaceholders: nowhere\n---\nA warning must stay off stdout.")
			cmd := p.command("--json", "mcp")
			var stderr strings.Builder
			cmd.Stderr = &stderr
			stdin, _ := cmd.StdinPipe()
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			defer time.AfterFunc(mcpPatience, func() { _ = cmd.Process.Kill() }).Stop()
			lines := bufio.NewReader(stdout)
			exchange := func(message, want string) {
				t.Helper()
				fmt.Fprintln(stdin, message)
				if line, _ := lines.ReadString('\n'); !json.Valid([]byte(line)) || !strings.Contains(line, want) {
					t.Errorf("got %q, want %s", line, want)
				}
			}
			exchange(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2099-01-01","capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}`,
				`"protocolVersion":"`+mcpHandshake)
			fmt.Fprintln(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
			exchange(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"file_list"}}`, `"result"`)
			exchange(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"file_write","arguments":{"path":"a","content":"1"}}}`,
				`"id":1,"method":"elicitation/create"`)
			switch ending {
			case "stdin":
				stdin.Close()
			case "signal":
				_ = cmd.Process.Signal(syscall.SIGTERM)
			default:
				fmt.Fprintln(stdin, "hello")
			}
			rest, _ := io.ReadAll(lines)
			for line := range strings.Lines(string(rest)) {
				if !strings.HasPrefix(line, `{"jsonrpc":"2.0"`) {
					t.Errorf("on stdout: %q", line)
				}
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status || !strings.Contains(stderr.String(), "broken.md") {
				t.Errorf("%v, want status %d and a warning:\n%s", err, status, &stderr)
			}
			p.holds("a", "")
		})
	}
}

func TestMCPDoesNotAskAboutTrustOnATerminal(t *testing.T) {
	p := newMCPProject(t, "")
	p.write("agent.hcl", `deny = ["x"]`)
	session := ptytest.Start(t, p.command("--yes", "mcp"), ptytest.Size{Cols: 200, Rows: 40})
	session.Expect("is not trusted")
	if code := session.Wait(); code != 3 {
		t.Fatalf("exit %d\n%s", code, session.Screen())
	}
}

func init() {
	var clients sync.Map // *testscript.TestScript → its latest *mcpClient
	scriptCommands["mcp"] = func(ts *testscript.TestScript, _ bool, flags []string) {
		c := &mcpClient{t: serversOf(ts).t, cmd: exec.Command("cordon", append([]string{"mcp"}, flags...)...)}
		c.cmd.Dir = ts.MkAbs(".")
		for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TOKEN"} {
			c.cmd.Env = append(c.cmd.Env, name+"="+ts.Getenv(name))
		}
		clients.Store(ts, c.connect(mcpRetries, nil))
		ts.Defer(c.leave)
	}
	add := func(name string, run func(c *mcpClient, out io.Writer, args []string) error) {
		scriptCommands[name] = func(ts *testscript.TestScript, neg bool, args []string) {
			c, ok := clients.Load(ts)
			if !ok {
				ts.Fatalf("run mcp first")
			}
			out := ts.Stdout()
			err := run(c.(*mcpClient), out, args)
			if (err != nil) != neg {
				ts.Fatalf("unexpected outcome: %v", err)
			} else if neg {
				fmt.Fprintln(out, err)
			}
		}
	}
	add("call", func(c *mcpClient, out io.Writer, args []string) error {
		result, err := c.CallTool(c.t.Context(), toolCall(args[0], strings.Join(args[1:], "")))
		if err != nil {
			return fmt.Errorf("protocol error: %w", err)
		} else if result.IsError {
			return errors.New(resultText(result))
		}
		_, err = io.WriteString(out, resultText(result))
		return err
	})
	add("tools", func(c *mcpClient, out io.Writer, _ []string) error {
		for tool, err := range c.Tools(c.t.Context(), nil) {
			if err != nil {
				return err
			}
			hints := tool.Annotations
			fmt.Fprintf(out, "%s read-only=%t destructive=%t open=%t\n", tool.Name, hints.ReadOnlyHint, *hints.DestructiveHint, *hints.OpenWorldHint)
		}
		return nil
	})
	add("prompts", func(c *mcpClient, out io.Writer, _ []string) error {
		for prompt, err := range c.Prompts(c.t.Context(), nil) {
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%s: %s (%s)\n", prompt.Name, prompt.Description, prompt.Arguments[0].Description)
		}
		return nil
	})
	add("prompt", func(c *mcpClient, out io.Writer, args []string) error {
		params := &mcp.GetPromptParams{Name: args[0], Arguments: map[string]string{}}
		for _, argument := range args[1:] {
			name, text, _ := strings.Cut(argument, "=")
			params.Arguments[name] = text
		}
		result, err := c.GetPrompt(c.t.Context(), params)
		if err == nil {
			fmt.Fprintf(out, "%s: %s\n", result.Messages[0].Role, result.Messages[0].Content.(*mcp.TextContent).Text)
		}
		return err
	})
}
