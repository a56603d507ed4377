package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Refusal is an error in the server's own words. Its Status is 0 if it came within a stream.
type Refusal struct {
	Status int
	Header http.Header
	Body   string
}

func (r *Refusal) Error() string { return fmt.Sprintf("HTTP %d", r.Status) }

// Rejected reports whether err is a server's complaint about the request that has all the words.
func Rejected(err error, words ...string) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && (refusal.code() == http.StatusBadRequest || refusal.code() == http.StatusNotFound) && refusal.says(words...)
}

func (r *Refusal) says(words ...string) bool {
	for _, word := range words {
		if !strings.Contains(strings.ToLower(r.Body), word) {
			return false
		}
	}
	return true
}

// An errorBody has the fields of the shapes that servers use: {"error":{"message":…}}, {"error":…},
// {"message":…} and {"detail":…}.
type errorBody struct {
	Error, Code           json.RawMessage
	Type, Message, Detail string
	Metadata              struct { // OpenRouter's account of the server behind it
		Raw      json.RawMessage
		Provider string `json:"provider_name"`
	}
}

// parseError returns the innermost error object. What does not fit the shapes is left empty.
func parseError(text string) errorBody {
	var list []errorBody // Gemini's
	var body errorBody
	_ = json.Unmarshal([]byte(text), &list)
	_ = json.Unmarshal([]byte(text), &body)
	if len(list) > 0 {
		body = list[0]
	}
	if strings.HasPrefix(string(body.Error), "{") {
		inner := body.Error
		body = errorBody{}
		_ = json.Unmarshal(inner, &body)
	}
	return body
}

// unquoted returns the text of a JSON string, and any other value as it was written.
func unquoted(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func (b errorBody) text() string { return cmp.Or(b.Message, b.Detail, unquoted(b.Error)) }

// message is what the server said. A web page says nothing.
func (r *Refusal) message() string {
	if strings.HasPrefix(r.Body, "<") {
		return ""
	}
	body := parseError(r.Body)
	said := cmp.Or(body.text(), r.Body)
	if raw := unquoted(body.Metadata.Raw); raw != "" {
		said += fmt.Sprintf(" (%s: %s)", cmp.Or(body.Metadata.Provider, "the provider"), cmp.Or(parseError(raw).text(), raw))
	}
	return said
}

// code is the HTTP status, or for an error that came under 200, the status that it stands for.
func (r *Refusal) code() int {
	if r.Status != 0 && r.Status != http.StatusOK {
		return r.Status
	}
	body := parseError(r.Body)
	if status, err := strconv.Atoi(unquoted(body.Code)); err == nil && status >= 400 && status < 600 {
		return status
	}
	for _, name := range []string{unquoted(body.Code), body.Type} {
		switch name {
		case "rate_limit_error", "rate_limit_exceeded":
			return http.StatusTooManyRequests
		case "overloaded_error", "server_is_overloaded", "api_error", "server_error":
			return http.StatusServiceUnavailable
		}
	}
	return r.Status
}

// isPassing reports whether the same request may succeed later.
func (r *Refusal) isPassing() bool {
	code := r.code()
	return (code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code >= 500) && !r.isOverflow()
}

// retryAfter returns the wait that the server asks for, or -1.
func (r *Refusal) retryAfter() time.Duration {
	if ms, err := strconv.ParseFloat(r.Header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, 1e9) * float64(time.Millisecond))
	}
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date))
	}
	return -1
}

// No status or code marks a context overflow on every server, so it is known by its wording.
var (
	overflowWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|request_too_large|prompt is too long|` +
			`maximum (context|model) length|exceeds? .{0,30}context (length|size|window|limit)|exceeds the maximum number of tokens`)
	})
	limitWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"n_ctx":\s*(\d+)|(?:context|model) length (?:is|of) (\d+)|(\d+) maximum|tokens allowed \(?(\d+)`)
	})
)

func (r *Refusal) isOverflow() bool {
	return r.code() != http.StatusTooManyRequests && overflowWords().MatchString(r.Body)
}

func (r *Refusal) contextLimit() int {
	match := limitWords().FindStringSubmatch(r.Body)
	if match == nil {
		return 0
	}
	limit, _ := strconv.ParseInt(cmp.Or(match[1:]...), 10, 32)
	return int(limit)
}

// isAboutContent reports whether a filter stopped the prompt before the model saw it.
func (r *Refusal) isAboutContent() bool {
	code := unquoted(parseError(r.Body).Code)
	return code == "content_filter" || code == "invalid_prompt" || r.says("flagged_input")
}
