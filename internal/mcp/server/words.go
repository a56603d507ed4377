package server

// Claude Code splits what follows a prompt's name at spaces, gives one word to
// each argument that the prompt declares, and drops the rest. So for that client
// a prompt declares an argument for each further word: "2", "3" and so on.

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	splittingClient = "claude-code"
	maxWords        = 100
)

func declareWords(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		list, isList := result.(*mcp.ListPromptsResult)
		if err != nil || !isList || !splitsWords(request) {
			return result, err
		}
		for i, prompt := range list.Prompts {
			if len(prompt.Arguments) != 1 || prompt.Arguments[0].Name != promptArgument { // another server's
				continue
			}
			own := *prompt // the server's is shared
			own.Arguments = slices.Clone(own.Arguments)
			for n := 2; n <= maxWords+1; n++ { // one more, to tell when words were dropped
				own.Arguments = append(own.Arguments, &mcp.PromptArgument{Name: strconv.Itoa(n)})
			}
			list.Prompts[i] = &own
		}
		return list, nil
	}
}

func splitsWords(request mcp.Request) bool {
	listing, ok := request.(*mcp.ListPromptsRequest)
	return ok && listing.ClientInfo() != nil && listing.ClientInfo().Name == splittingClient
}

// joinWords returns the text that was typed after a prompt's name.
func joinWords(arguments map[string]string) (string, error) {
	words := []string{arguments[promptArgument]}
	for name, word := range arguments {
		n, err := strconv.Atoi(name)
		switch {
		case name == promptArgument:
		case err != nil || n < 2:
			return "", fmt.Errorf("there is no argument %q; put all the text in %q", name, promptArgument)
		case n > maxWords:
			return "", fmt.Errorf("this client passes on only %d words; put a longer text in a file, and name that", maxWords)
		default:
			words = append(words, make([]string, max(0, n-len(words)))...)
			words[n-1] = word
		}
	}
	return strings.Join(words, " "), nil
}
