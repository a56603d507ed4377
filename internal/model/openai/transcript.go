package openai

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"sync"

	"cordon/internal/model"
)

// A transcript keeps the JSON of the messages that were last sent. Each request repeats the one
// before it, and encoding that again would make a conversation's cost grow with its square.
type transcript struct {
	mu       sync.Mutex
	messages []model.Message
	// encoded only grows or is replaced, since a request may still be reading it.
	encoded []byte
}

// chatJSON returns a request of the Chat Completions API, in pieces.
func (p *provider) chatJSON(request model.Request) (net.Buffers, error) {
	var system []message
	if request.System != "" {
		system = append(system, message{Role: "system", Content: content{text: request.System}})
	}
	start, startErr := appendEach([]byte(`{"messages":[`), system)
	earlier, latest, err := p.sent.encode(request.Messages)
	rest, restErr := json.Marshal(p.body(request))
	if err := errors.Join(startErr, err, restErr); err != nil {
		return nil, err
	}
	if len(latest) == 0 {
		start = bytes.TrimSuffix(start, []byte(","))
	}
	return net.Buffers{start, earlier, slices.Concat(bytes.TrimSuffix(latest, []byte(",")), []byte("],"), rest[1:])}, nil
}

// encode returns the JSON of messages in two parts, of which the second has at least the last one.
// The first ends with a reply, as what follows a reply has no say in how it is written.
func (t *transcript) encode(messages []model.Message) (earlier, latest []byte, err error) {
	end := max(0, len(messages)-1)
	for end > 0 && messages[end-1].Role != model.Assistant {
		end--
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.begins(messages[:end]) {
		t.messages, t.encoded = nil, nil
	}
	added := messages[len(t.messages):end]
	if earlier, err = appendEach(t.encoded, encodeAll(added)); err != nil {
		return nil, nil, err
	}
	t.messages, t.encoded = append(t.messages, added...), earlier
	latest, err = appendEach(nil, encodeAll(messages[end:]))
	return earlier, latest, err
}

// begins reports whether messages begin with all that t has.
func (t *transcript) begins(messages []model.Message) bool {
	if len(t.messages) > len(messages) {
		return false
	}
	for i := range t.messages {
		a, b := &t.messages[i], &messages[i]
		sameWords := a.Role == b.Role && a.Text == b.Text && a.CallID == b.CallID && a.Picture == b.Picture
		if !sameWords || !bytes.Equal(a.Native, b.Native) || !slices.EqualFunc(a.Calls, b.Calls, sameCall) {
			return false
		}
	}
	return true
}

func sameCall(a, b model.Call) bool {
	return a.ID == b.ID && a.Name == b.Name && a.Arguments == b.Arguments && bytes.Equal(a.Native, b.Native)
}

// appendEach adds the JSON of each message, and a comma after it.
func appendEach(list []byte, messages []message) ([]byte, error) {
	for _, m := range messages {
		encoded, err := json.Marshal(m)
		if err != nil {
			return nil, err
		}
		list = append(append(list, encoded...), ',')
	}
	return list, nil
}
