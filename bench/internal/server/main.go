// Command server is the MCP server that the benchmarks call, on stdio.
package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/dev/mcptest"
)

func main() {
	if err := mcptest.New().Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
