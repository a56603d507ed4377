package openai

import (
	"testing"

	"cordon/internal/model"
	"cordon/internal/model/internal/wire"
)

func TestCachingIsAskedForOnlyWhereItMustBe(t *testing.T) {
	for _, c := range []struct {
		host, id string
		want     bool
	}{
		{"openrouter.ai", "anthropic/claude", true},
		{"openrouter.ai", "qwen/qwen3", false},
		{"localhost", "anthropic/claude", false},
	} {
		p := provider{host: c.host, server: &wire.Server{Endpoint: model.Endpoint{ID: c.id}}}
		if got := p.body(model.Request{}).CacheControl != nil; got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
