package wire

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"cordon/internal/model"
)

const (
	maxAttempts   = 4
	firstBackoff  = 500 * time.Millisecond
	maxRetryAfter = time.Minute
)

// A Dialect is how one provider talks to the server.
type Dialect interface {
	// Send makes one request, whose messages have been through History.
	Send(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error)
	// Adapt changes later requests if err says how to, and reports whether it did.
	Adapt(err error) bool
}

// Ask gets one reply. It waits out a busy server, and does without what the server will not take.
// Nothing is tried again once some of a reply has been shown.
func (s *Server) Ask(ctx context.Context, dialect Dialect, request model.Request, onText func(string)) (model.Reply, error) {
	request.Messages = History(request.Messages, s.Origin)
	var dropped model.Dropped
	shown := false
	show := func(text string) {
		shown = true
		if onText != nil {
			onText(text)
		}
	}
	for attempt := 1; ; {
		reply, err := dialect.Send(ctx, request, show)
		if err == nil {
			reply.Message.Origin, reply.Message.Dropped = s.Origin, dropped
			return reply, nil
		}
		wait, again := retryDelay(err, attempt)
		switch {
		case shown || ctx.Err() != nil:
			return model.Reply{}, s.explain(ctx, err)
		case dialect.Adapt(err):
		// A signature does not hold once what came before it has changed, as after a compaction.
		case Rejected(err, "thinking") && slices.ContainsFunc(request.Messages, hasThinking):
			dropped.Thinking = true
		case mayBeAboutPictures(err) && slices.ContainsFunc(request.Messages, hasPicture):
			dropped.Pictures = true
		case again:
			attempt++
			pause(ctx, wait)
		default:
			return model.Reply{}, s.explain(ctx, err)
		}
		request.Messages = slices.Clone(request.Messages)
		dropped.From(request.Messages)
	}
}

func hasThinking(m model.Message) bool { return m.Native != nil }
func hasPicture(m model.Message) bool  { return m.Picture != nil }

// mayBeAboutPictures is wide, since a server without vision may only fail to parse the request.
// If the cause was another, the next attempt fails too and the pictures are kept.
func mayBeAboutPictures(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return false
	}
	switch refusal.code() {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return !refusal.isOverflow()
	case http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType:
		return true
	case http.StatusNotFound, http.StatusInternalServerError: // OpenRouter; llama.cpp and Ollama
		return refusal.says("image")
	}
	return false
}

func pause(ctx context.Context, wait time.Duration) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}

// retryDelay says whether and when to send the same request again.
func retryDelay(err error, attempt int) (time.Duration, bool) {
	var refusal *Refusal
	var network *net.OpError
	switch {
	case attempt == maxAttempts:
		return 0, false
	case !errors.As(err, &refusal): // a kept connection that had gone stale is worth one more try
		return 0, attempt == 1 && (errors.Is(err, io.EOF) || errors.As(err, &network) && network.Op != "dial")
	case !refusal.isPassing():
		return 0, false
	}
	if wait := refusal.retryAfter(); wait >= 0 {
		return wait, wait <= maxRetryAfter
	}
	return firstBackoff << (attempt - 1), true
}
