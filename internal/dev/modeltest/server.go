// Package modeltest is a scripted model server on loopback, for tests only. It speaks both
// providers' wire formats, and refuses the malformed requests that their APIs refuse.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// A Server gives its replies in order, one for each valid request.
type Server struct {
	// URL is the base_url for either provider.
	URL string

	http     *httptest.Server
	mu       sync.Mutex
	replies  []Reply
	requests []string
	problems []string
}

// Start starts a server, which the caller must Close.
func Start(replies ...Reply) *Server {
	s := &Server{replies: slices.Clone(replies)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.handler(checkOpenAI, streamOpenAI))
	mux.HandleFunc("POST /v1/messages", s.handler(checkAnthropic, streamAnthropic))
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server, and any reply that hangs.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Add appends to the script.
func (s *Server) Add(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// Requests returns each request's body as one line of JSON, with sorted keys and with <, > and &
// unescaped, so that a test can search it.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Err reports requests that were refused as malformed or came after the script's end, and replies
// that nobody asked for.
func (s *Server) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	problems := slices.Clone(s.problems)
	if len(s.replies) > 0 {
		problems = append(problems, fmt.Sprintf("%d replies were never requested", len(s.replies)))
	}
	if len(problems) == 0 {
		return nil
	}
	return fmt.Errorf("model server: %s", strings.Join(problems, "; "))
}

func (s *Server) handler(check func(request) error, stream func(events, Reply)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		reply, number := s.next(body, check)
		if reply.Status != 0 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(reply.Status)
			_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"message": reply.Text}})
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		stream(events{w: w, number: number, inputTokens: len(body) / 4}, reply)
		if reply.Hang {
			<-r.Context().Done()
		}
	}
}

func (s *Server) next(body []byte, check func(request) error) (reply Reply, number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, searchable(body))
	number = len(s.requests)
	var parsed request
	err := json.Unmarshal(body, &parsed)
	if err == nil {
		err = check(parsed)
	}
	if err == nil && len(s.replies) == 0 {
		err = fmt.Errorf("the script has no more replies")
	}
	if err != nil {
		s.problems = append(s.problems, fmt.Sprintf("request %d: %v", number, err))
		return Reply{Status: http.StatusBadRequest, Text: err.Error()}, number
	}
	reply, s.replies = s.replies[0], s.replies[1:]
	return reply, number
}

func searchable(body []byte) string {
	var value object
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if json.Unmarshal(body, &value) != nil || encoder.Encode(value) != nil {
		return string(body)
	}
	return strings.TrimSpace(line.String())
}
