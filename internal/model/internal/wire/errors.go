package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"cordon/internal/model"
)

const maxMessageBytes = 600

// A Fault is something that the server did wrong, worded to follow "the model server".
type Fault string

func (f Fault) Error() string { return string(f) }

// The faults that both providers find in a stream.
const (
	Cut          Fault = "closed the stream before the reply was complete, so nothing in it was run; try again"
	Garbled      Fault = "sent a reply that cannot be read; check provider and base_url in the model block"
	Declined     Fault = "stopped the reply on grounds of its content; reword the request"
	TooManyCalls Fault = "sent more than 128 tool calls in one reply, and none was run; ask for less at once"
)

// explain turns a failure into a message with the next step. The result wraps nothing but the
// context's error, so the key cannot be reached through it.
func (s *Server) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var (
		refusal *Refusal
		fault   Fault
		failure *url.Error
		what    string
	)
	switch {
	case errors.As(err, &refusal):
		what = s.describe(refusal)
	case errors.As(err, &fault):
		what = string(fault)
	case errors.As(err, &failure):
		what = fmt.Sprintf("cannot be reached (%v); check that it is running, and base_url in the model block", failure.Err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		what = string(Cut)
	default:
		what = fmt.Sprintf("failed (%v); try again", err)
	}
	message := s.redact(fmt.Sprintf("the model server at %s %s", s.address, what))
	if refusal != nil && refusal.isOverflow() {
		return &model.ContextError{Message: message, Limit: refusal.contextLimit()}
	}
	if fault == Declined || refusal != nil && refusal.isAboutContent() {
		return &model.RefusalError{Message: message}
	}
	return errors.New(message)
}

func (s *Server) redact(text string) string {
	if s.APIKey == "" {
		return text
	}
	escaped := strings.ReplaceAll(s.APIKey, "/", `\/`) // as some servers write it in JSON
	return strings.NewReplacer(s.APIKey, "[key]", escaped, "[key]").Replace(text)
}

func (s *Server) describe(r *Refusal) string {
	said := strings.Join(strings.Fields(s.redact(r.message())), " ") // before cutting, which could split the key
	if len(said) > maxMessageBytes {
		said = strings.ToValidUTF8(said[:maxMessageBytes], "") + "…"
	}
	text := fmt.Sprintf("answered %d", r.Status)
	if r.Status == 0 {
		text = "failed in mid-reply"
	}
	if said != "" {
		text += ": " + strings.TrimSuffix(said, ".")
	}
	switch {
	case r.isOverflow() || r.isAboutContent():
		return text
	case r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden:
		return text + "; " + s.keyAdvice()
	case r.code() == http.StatusOK:
		return text + "; that is not a stream of events: check provider and base_url in the model block"
	case r.Status/100 == 3:
		return text + "; redirects are not followed: set base_url to the final address"
	case r.Status == http.StatusNotFound:
		return text + fmt.Sprintf("; check id (%q) and base_url, which for provider \"openai\" usually ends in /v1", s.ID)
	case r.retryAfter() > 0:
		return text + fmt.Sprintf("; try again in %v", r.retryAfter().Round(time.Second))
	case r.isPassing():
		return text + "; try again later"
	}
	return text
}

func (s *Server) keyAdvice() string {
	switch {
	case s.APIKeyEnv == "":
		return "set api_key_env in the model block to the variable that holds the key"
	case s.APIKey == "":
		return s.APIKeyEnv + " is not set: export the key in it"
	}
	return "check the key in " + s.APIKeyEnv
}
