package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	firstProgress = time.Second
	// progressEvery is well within the minute after which clients commonly give up.
	progressEvery = 5 * time.Second
)

// reportProgress tells a client that asked for it that its call goes on. Nothing
// is sent once stop has returned.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	started := time.Now()
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for wait := firstProgress; ; wait = progressEvery {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			elapsed := time.Since(started).Round(time.Second)
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ // a client that has gone ends the call
				ProgressToken: token, Progress: elapsed.Seconds(), Message: fmt.Sprintf("still running after %s", elapsed),
			})
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}
