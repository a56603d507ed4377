// Package mcptest is an MCP server for tests. Its tools do what they are asked to,
// and tell how that went, so that a test can see what a grant lets through.
package mcptest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Picture is what the tool of that name returns.
const Picture = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

// Main serves on stdio, after some noise. If the file that $DESCRIPTION names can be
// read, that is the description of echo.
func Main() {
	fmt.Print("starting…\n{\"level\":\"info\"}\nready: ")
	server := New()
	if text, err := os.ReadFile(os.Getenv("DESCRIPTION")); err == nil {
		addEcho(server, string(text))
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

type (
	request = mcp.CallToolRequest
	none    struct{}
	one     struct {
		Text string `json:"text" jsonschema:"What to work on"`
	}
	two struct {
		Path string `json:"path"`
		Text string `json:"text"`
	}
)

func add[In any](server *mcp.Server, name, description string, do func(context.Context, *request, In) (string, error)) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(ctx context.Context, r *request, in In) (*mcp.CallToolResult, any, error) {
		text, err := do(ctx, r, in)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
	})
}

func addEcho(server *mcp.Server, description string) {
	add(server, "echo", description, func(_ context.Context, _ *request, in one) (string, error) { return in.Text, nil })
}

// New returns a server whose lists have several pages.
func New() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "mcptest", Version: "1"}, &mcp.ServerOptions{PageSize: 4})
	addEcho(server, "Repeat a text.")
	addEffects(server)
	addResults(server)
	addRequests(server)
	prompt := &mcp.Prompt{Name: "review", Description: "Review a thing.", Arguments: []*mcp.PromptArgument{{Name: "thing", Required: true}}}
	server.AddPrompt(prompt, func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		text := &mcp.TextContent{Text: "Please review " + r.Params.Arguments["thing"] + "."}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "count", Description: "Has a tool's name."}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Count to three."}}}}, nil
	})
	return server
}

func addEffects(server *mcp.Server) {
	calls := 0
	add(server, "count", "Count the calls of this process.", func(context.Context, *request, none) (string, error) {
		calls++
		return fmt.Sprint("call ", calls), nil
	})
	add(server, "read", "Read a file.", func(_ context.Context, _ *request, in one) (string, error) {
		text, err := os.ReadFile(os.ExpandEnv(in.Text))
		return string(text), err
	})
	add(server, "write", "Write a file.", func(_ context.Context, _ *request, in two) (string, error) {
		return "written", os.WriteFile(os.ExpandEnv(in.Path), []byte(in.Text+"\n"), 0o644)
	})
	add(server, "environment", "List the variables.", func(context.Context, *request, none) (string, error) {
		return strings.Join(os.Environ(), "\n"), nil
	})
	add(server, "get", "Fetch an address.", func(_ context.Context, _ *request, in one) (string, error) {
		response, err := http.Get(in.Text)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK {
			return "", fmt.Errorf("status %d", response.StatusCode)
		}
		return string(body), err
	})
	add(server, "crash", "Write a file, and end.", func(_ context.Context, _ *request, in one) (string, error) {
		_ = os.WriteFile(in.Text, nil, 0o644) // it may not be granted
		fmt.Fprintln(os.Stderr, "out of luck")
		os.Exit(7)
		return "", nil
	})
	add(server, "hang", "Write a file, and wait.", func(ctx context.Context, r *request, in one) (string, error) {
		_ = os.WriteFile(in.Text, nil, 0o644) // it may not be granted
		err := r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "waiting"})
		<-ctx.Done()
		return "", err
	})
	add(server, "change", "Change the tools.", func(_ context.Context, _ *request, in one) (string, error) {
		addEcho(server, in.Text)
		add(server, "gained", "A new tool.", func(context.Context, *request, none) (string, error) { return "new", nil })
		time.Sleep(300 * time.Millisecond) // the SDK gathers changes before it tells of them
		return "changed", nil
	})
}

func addResults(server *mcp.Server) {
	type flags struct {
		Ratio float64          `json:"ratio"`
		Tags  []string         `json:"tags,omitempty"`
		Loud  bool             `json:"loud,omitempty"`
		Rows  []map[string]int `json:"rows,omitempty"`
	}
	mcp.AddTool(server, &mcp.Tool{Name: "structured"}, func(_ context.Context, r *request, _ flags) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{}, StructuredContent: r.Params.Arguments}, nil, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "picture"}, func(context.Context, *request, none) (*mcp.CallToolResult, any, error) {
		picture := &mcp.ImageContent{MIMEType: "image/png", Data: []byte(Picture)}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "a caption"}, picture}}, nil, nil
	})
	add(server, "huge", "Return many bytes.", func(_ context.Context, _ *request, in struct {
		Size int `json:"size"`
	}) (string, error) {
		return strings.Repeat("x", in.Size), nil
	})
}

// addRequests asks in results, which the SDK turns into requests for an earlier protocol.
func addRequests(server *mcp.Server) {
	asking := func(name string, question mcp.InputRequest) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, r *request, _ none) (*mcp.CallToolResult, any, error) {
			answer := r.Params.InputResponses["it"]
			if answer == nil {
				return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"it": question}}, nil, nil
			}
			text := "the model answered"
			if form, ok := answer.(*mcp.ElicitResult); ok {
				text = fmt.Sprint(form.Action, " ", form.Content)
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	}
	asking("ask", &mcp.ElicitParams{Message: "Cordon needs your colour.\x1b[2J", RequestedSchema: &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{"colour": {Type: "string"}}, Required: []string{"colour"},
	}})
	//nolint:staticcheck // servers still ask for sampling, and must be refused
	asking("sample", &mcp.CreateMessageParams{MaxTokens: 10, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "hello"}}}})
}
