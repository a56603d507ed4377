// Package agent runs one turn of a model: it asks, runs the tools that the model calls, and asks
// again until there is an answer. It grants nothing; what a tool may do is its Run's concern.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"cordon/internal/agent/conversation"
	"cordon/internal/model"
)

// The limits of a turn that sets none.
const (
	defaultMaxSteps      = 50
	defaultMaxTokens     = 4_000_000
	DefaultContextTokens = 128_000
)

// A Tool is a skill that the model may call.
type Tool struct {
	Name        string // the skill's name; the model sees toolname.Of(Name)
	Description string
	Schema      json.RawMessage // nil for no parameters
	ReadOnly    bool            // may run at the same time as other read-only calls
	Trusted     bool            // its output, on success, is instructions and is not marked as data
	Pinned      bool            // offered even when most tools have to be found first

	// Run gets a JSON object, which it must check against the schema, and must return soon after
	// ctx is done. The model is given the output, and the error too if there is one. Output
	// that is a picture's file is shown as a picture.
	Run func(ctx context.Context, args json.RawMessage) (string, error)
}

// Data goes to the model with the prompt, marked as untrusted and cut to fit.
type Data struct {
	Source string // a skill's name, or "stdin"
	Title  string // what the person called it, if anything
	Text   string
}

// A Turn needs a Provider and a Conversation; the rest is optional. Its callbacks are called from
// the goroutine that called Run.
type Turn struct {
	Provider     model.Provider
	Conversation *conversation.Conversation
	Instructions string // follows the base prompt
	Reminder     string // follows the prompt, unless the conversation has it already
	Data         []Data

	Tools      []Tool                      // nothing else can be called
	Candidates []string                    // skills that the router suggests, best first
	Find       func(query string) []string // ranks skills for the model's own search

	MaxSteps      int // replies of the model
	MaxTokens     int // input and output, summed over the turn's requests
	ContextTokens int // the model's context window

	NoPictures bool // the model takes none
	FixedTools bool // the model's thinking holds only while it is offered the same tools

	OnText    func(text string)    // each piece of each reply
	OnRequest func() (done func()) // brackets each request to the model
	OnNotice  func(message string) // something was cut or summarised
}

// A LimitError ends a turn that ran into a limit. The conversation can go on after it.
type LimitError struct {
	Limit   string // "steps", "tokens", "reply" or "context"
	Message string
}

func (e *LimitError) Error() string { return e.Message }

// run is the state of one Turn.Run.
type run struct {
	Turn
	prompt   string
	promptAt int // the index of the prompt in the conversation
	tools    *toolbox
	steps    int
	spent    int
	outer    *run // the turn whose tool started this one, or nil

	warnedOfCut bool
}

// Run sends prompt and returns the text of the model's last reply. However it ends, every call in
// the conversation has a result, so another Run, with any context and provider, can follow.
func (t Turn) Run(ctx context.Context, prompt string) (answer string, err error) {
	r := t.newRun(prompt)
	ctx = r.enter(ctx)
	if err := r.begin(); err != nil {
		return "", err
	}
	for {
		if err := r.takeStep(); err != nil {
			return "", err
		}
		reply, err := r.step(ctx)
		if err != nil {
			return "", r.withdrawIfRefused(err)
		}
		message := reply.Message
		r.tidyCalls(message.Calls)
		if message.Text != "" || len(message.Calls) > 0 { // providers refuse an empty message
			if err := r.Conversation.Append(message); err != nil {
				return "", err
			}
		}
		if reply.Truncated {
			return message.Text, &LimitError{"reply", "the model's reply was cut by its token limit, and no call in it was run; raise max_tokens in the model block, or ask for less at once"}
		}
		if len(message.Calls) == 0 {
			if strings.TrimSpace(message.Text) == "" {
				r.notify("the model ended its turn without an answer")
			}
			return message.Text, nil
		}
		if err := r.runCalls(ctx, message.Calls); err != nil {
			return "", err
		}
	}
}

func (t Turn) newRun(prompt string) *run {
	t.MaxSteps = cmp.Or(t.MaxSteps, defaultMaxSteps)
	t.MaxTokens = cmp.Or(t.MaxTokens, defaultMaxTokens)
	t.ContextTokens = cmp.Or(t.ContextTokens, DefaultContextTokens)
	return &run{Turn: t, prompt: prompt}
}

func (r *run) begin() (err error) {
	if strings.TrimSpace(r.prompt) == "" && len(r.Data) == 0 {
		return errors.New("there is nothing to send to the model")
	}
	if r.tools, err = newToolbox(r.Tools, r.Candidates, r.Conversation.Messages()); err != nil {
		return err
	}
	_, relayTaken := r.tools.byName[relay.Name]
	r.tools.fixed = r.FixedTools && !relayTaken
	if len(r.prompt) > r.room() {
		return r.tooLong("the prompt")
	}
	if len(r.Instructions) > r.instructionBytes() {
		r.notify(fmt.Sprintf("the instructions have %d bytes; the model's context has room for %d", len(r.Instructions), r.instructionBytes()))
	}
	if err := r.sendPictures(); err != nil {
		return err
	}
	if err := r.Conversation.Append(model.Message{Role: model.User, Text: r.userText()}); err != nil {
		return err
	}
	r.promptAt = len(r.Conversation.Messages()) - 1
	return nil
}

// step gets one reply. If the server finds the request too long, the window was smaller than we
// were told, or our estimate too low: it is narrowed for the rest of the turn and we try once more.
func (r *run) step(ctx context.Context) (model.Reply, error) {
	reply, err := r.fitAndAsk(ctx)
	var overflow *model.ContextError
	if !errors.As(err, &overflow) {
		return reply, err
	}
	sent := min(tokens(requestBytes(r.request())), r.ContextTokens)
	r.ContextTokens = sent * 2 / 3
	if overflow.Limit > 0 && overflow.Limit < sent {
		r.ContextTokens = overflow.Limit
	}
	r.notify(fmt.Sprintf("the request was too long for the model, so this turn goes on with %d tokens of context; set context_tokens in the model block", r.ContextTokens))
	reply, err = r.fitAndAsk(ctx)
	if errors.As(err, &overflow) {
		err = &LimitError{"context", overflow.Message + "; set context_tokens in the model block to the model's real context size"}
	}
	return reply, err
}

func (r *run) fitAndAsk(ctx context.Context) (model.Reply, error) {
	if messageBytes(r.Conversation.Messages()...) > r.room() {
		if err := r.compact(ctx); err != nil {
			return model.Reply{}, err
		}
	}
	return r.ask(ctx, r.request(), r.OnText)
}

func (r *run) request() model.Request {
	return model.Request{System: r.system(), Messages: r.Conversation.Messages(), Tools: r.tools.offer(r.toolBytes())}
}

// ask makes one request and accounts for it.
func (r *run) ask(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	if err := r.checkTokens(); err != nil {
		return model.Reply{}, err
	}
	if r.OnRequest != nil {
		defer r.OnRequest()()
	}
	reply, err := r.Provider.Stream(ctx, request, onText)
	if err != nil {
		return model.Reply{}, err
	}
	r.noteLosses(request, reply)
	usage := reply.Usage
	if usage.Input <= 0 || usage.Output < 0 {
		usage = model.Usage{Input: tokens(requestBytes(request)), Output: tokens(messageBytes(reply.Message)), Estimated: true}
	}
	return reply, r.spend(usage)
}

func (r *run) notify(message string) {
	if r.OnNotice != nil {
		r.OnNotice(message)
	}
}
