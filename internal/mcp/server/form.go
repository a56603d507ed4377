package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/approval"
	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

const answerField = "answer"

// The labels are the values too: each protocol version titles an enum in its own way.
var labels = [...]string{
	approval.No: "No", approval.Once: "Yes, once", approval.Conversation: "Yes, for this connection", approval.Always: "Yes, always",
}

func offered(a approval.Question) []approval.Choice {
	return append([]approval.Choice{approval.No, approval.Once}, a.Offer...)
}

func showsForms(client *mcp.ClientCapabilities) bool {
	// A client that names no mode dates from when forms were the only one.
	return client != nil && client.Elicitation != nil && (client.Elicitation.Form != nil || client.Elicitation.URL == nil)
}

// form has no default, so a client that accepts it unread has approved nothing.
func form(a approval.Question) *mcp.ElicitParams {
	answer := &jsonschema.Schema{Type: "string", Title: "Allow it?"}
	for _, choice := range offered(a) {
		answer.Enum = append(answer.Enum, labels[choice])
	}
	return &mcp.ElicitParams{Mode: "form", Message: message(a), RequestedSchema: &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{answerField: answer}, Required: []string{answerField},
	}}
}

// serversForm quotes the server's words, so that they cannot pass for Cordon's.
func serversForm(f approval.Form) *mcp.ElicitParams {
	quoted := "| " + strings.ReplaceAll(printable.Text(f.Message), "\n", "\n| ")
	return &mcp.ElicitParams{Mode: "form", Message: prose(f.Heading()) + "\n\n```\n" + quoted + "\n```", RequestedSchema: f.Schema}
}

// chosen takes all but an offered yes for a no.
func chosen(a approval.Question, result *mcp.ElicitResult) approval.Choice {
	label, _ := result.Content[answerField].(string)
	for _, choice := range offered(a) {
		if result.Action == "accept" && label == labels[choice] {
			return choice
		}
	}
	return approval.No
}

// message must read the same whether a client shows it as text or as Markdown.
func message(a approval.Question) string {
	parts := []string{prose(fmt.Sprintf("%s wants to %s (asked by %s).", a.Skill, a.Action, a.AskedBy))}
	for _, note := range a.Notes { // before the diff, which may be long
		parts = append(parts, prose(note))
	}
	var quoted strings.Builder
	// Behind the margin, no line can close the fence or pass for one of ours.
	quote := func(line string) { quoted.WriteString("| " + printable.Line(style.ExpandTabs(line)) + "\n") }
	for _, line := range a.Detail {
		quote(line)
	}
	for line := range strings.Lines(a.Diff) {
		quote(strings.TrimSuffix(line, "\n"))
	}
	parts = append(parts, "```\n"+quoted.String()+"```")
	if slices.Contains(a.Offer, approval.Always) {
		parts = append(parts, prose(`"Always" saves an approval in your own agent.hcl for `+a.Rule+"."))
	}
	return strings.Join(parts, "\n\n")
}

// prose takes a sentence of ours that may mention untrusted names. If they could
// be read as markup, it becomes a code span.
func prose(text string) string {
	text = printable.Line(text)
	if !strings.ContainsAny(text, "\\`*_~[<&$") {
		return text
	}
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += ticks
	}
	return ticks + " " + text + " " + ticks
}
