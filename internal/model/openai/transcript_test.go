package openai

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"cordon/internal/model"
)

func TestATranscriptGivesWhatEncodingAfreshWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	roles := []model.Role{model.User, model.Assistant, model.Result}
	edits := []func(*model.Message, string){
		func(m *model.Message, text string) { m.Text = text },
		func(m *model.Message, text string) { m.CallID = text },
		func(m *model.Message, text string) { m.Native = fmt.Appendf(nil, `{"reasoning":%q}`, text) },
		func(m *model.Message, text string) { m.Calls = []model.Call{{Arguments: text}} },
		func(m *model.Message, text string) { m.Picture = &model.Picture{Data: []byte(text)} },
		func(m *model.Message, _ string) { m.Role = roles[random.IntN(len(roles))] },
	}
	p := New(model.Endpoint{ID: "m"}).(*provider)
	var messages []model.Message
	for step := range 2000 {
		messages = slices.Clone(messages)
		switch random.IntN(8) {
		case 0:
			messages = messages[:random.IntN(len(messages)+1)]
		case 1, 2, 3, 4:
			messages = append(messages, model.Message{Role: roles[random.IntN(len(roles))]})
		default:
			if len(messages) > 0 {
				edits[random.IntN(len(edits))](&messages[random.IntN(len(messages))], fmt.Sprint(step))
			}
		}
		request, want := model.Request{Messages: messages}, []message{}
		if step%2 == 0 {
			request.System, want = "s", []message{{Role: "system", Content: content{text: "s"}}}
		}
		pieces, err := p.chatJSON(request)
		var got struct{ Messages json.RawMessage }
		if err != nil || json.Unmarshal(bytes.Join(pieces, nil), &got) != nil {
			t.Fatalf("step %d: %s, %v", step, bytes.Join(pieces, nil), err)
		}
		if afresh, _ := json.Marshal(append(want, encodeAll(messages)...)); !bytes.Equal(got.Messages, afresh) {
			t.Fatalf("step %d: got %s\nwant %s", step, got.Messages, afresh)
		}
	}
}
