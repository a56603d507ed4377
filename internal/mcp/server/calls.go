package server

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/agent"
	"cordon/internal/approval"
	"cordon/internal/mcp/client"
)

// calls runs the tool calls of one connection. Each has a goroutine of its own,
// because a call that asks a question may outlast the request that started it.
type calls struct {
	ctx     context.Context
	stop    context.CancelFunc
	warn    func(string)
	running sync.WaitGroup
	waiting waiting
}

// call is one run of a tool.
type call struct {
	tool      string
	cancel    context.CancelFunc
	questions chan *question
	done      chan struct{}
	reply     *client.Result      // of another server
	result    *mcp.CallToolResult // set before done is closed
}

// question is asked once and answered at most once.
type question struct {
	form   *mcp.ElicitParams
	answer chan *mcp.ElicitResult // closed if nobody can answer
}

type callKey struct{}

func newCalls(ctx context.Context, warn func(string)) *calls {
	ctx, stop := context.WithCancel(ctx)
	return &calls{ctx: ctx, stop: stop, warn: warn}
}

// close kills every call, and waits until each is in the audit log.
func (cs *calls) close() {
	cs.stop()
	cs.running.Wait()
}

// Approve is the gate's Person.
func (cs *calls) Approve(ctx context.Context, asked approval.Question) (approval.Choice, error) {
	answer, err := ask(ctx, form(asked))
	if err != nil {
		return approval.No, err
	}
	return chosen(asked, answer), nil
}

// Fill passes another server's form on, under that server's name.
func (cs *calls) Fill(ctx context.Context, asked approval.Form) (answers approval.Answers, err error) {
	answer, err := ask(ctx, serversForm(asked))
	if err != nil || answer.Action != "accept" {
		return nil, err
	}
	answers = approval.Answers{}
	for name, value := range answer.Content {
		answers[name], _ = json.Marshal(value) // it was read as JSON
	}
	return answers, nil
}

// ask hands a form to the request that attends the call in ctx.
func ask(ctx context.Context, form *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	c, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		return nil, approval.ErrNobodyToAsk
	}
	q := &question{form, make(chan *mcp.ElicitResult, 1)}
	select {
	case c.questions <- q:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case answer, ok := <-q.answer:
		if !ok {
			return nil, approval.ErrNobodyToAsk
		}
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// keepReply notes another server's result for the call in ctx.
func keepReply(ctx context.Context, reply *client.Result) { ctx.Value(callKey{}).(*call).reply = reply }

func (cs *calls) handler(tool agent.Tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if request.Params.RequestState == "" {
			return cs.attend(ctx, request, cs.start(tool, request.Params.Arguments)), nil
		}
		c, q := cs.waiting.take(request.Params.RequestState, tool.Name)
		if c == nil {
			return toolResult("", errNotWaiting), nil
		}
		answer, ok := request.Params.InputResponses[answerField].(*mcp.ElicitResult)
		if !ok {
			return cs.waiting.ask(c, q), nil
		}
		q.answer <- answer
		return cs.attend(ctx, request, c), nil
	}
}

func (cs *calls) start(tool agent.Tool, arguments json.RawMessage) *call {
	ctx, cancel := context.WithCancel(cs.ctx)
	c := &call{tool: tool.Name, cancel: cancel, questions: make(chan *question), done: make(chan struct{})}
	cs.running.Go(func() {
		defer close(c.done)
		defer cancel()
		output, err := tool.Run(context.WithValue(ctx, callKey{}, c), arguments)
		if c.reply != nil && len(output) <= maxResultBytes {
			c.result = relayed(c.reply, output)
		} else {
			c.result = toolResult(output, err)
		}
	})
	return c
}

// attend follows a call until it ends, or has a question that must end the
// request. Meanwhile, cancelling the request kills the call.
func (cs *calls) attend(ctx context.Context, request *mcp.CallToolRequest, c *call) *mcp.CallToolResult {
	defer context.AfterFunc(ctx, c.cancel)()
	stopReporting := reportProgress(ctx, request)
	defer stopReporting()
	for {
		select {
		case <-c.done:
			return c.result
		case q := <-c.questions:
			switch {
			case !showsForms(request.ClientCapabilities()):
				close(q.answer)
			case asksByRetry(request.Session):
				return cs.waiting.ask(c, q)
			default:
				cs.elicit(ctx, request.Session, q)
			}
		}
	}
}

func (cs *calls) elicit(ctx context.Context, session *mcp.ServerSession, q *question) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(cs.ctx, cancel)() // a signal does not reach a request's context
	answer, err := session.Elicit(ctx, q.form)
	switch {
	case ctx.Err() != nil: // the call is being killed, which ends its wait
	case err != nil:
		cs.warn("the client gave no answer to a question: " + err.Error())
		close(q.answer)
	default:
		q.answer <- answer
	}
}
