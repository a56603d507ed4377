package embedding

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// server embeds a text as its numbers of a and of b, and answers in reverse order.
type server struct {
	url      string
	mu       sync.Mutex
	received []string
	padding  int    // further dimensions
	failOn   string // a text that gets HTTP 500
}

func newServer(t *testing.T) *server {
	s := &server{}
	s.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var request fetchRequest
		err := json.NewDecoder(r.Body).Decode(&request)
		if err != nil || r.URL.Path != "/v1/embeddings" || request.Model == "" || slices.Contains(request.Input, s.failOn) {
			http.Error(w, "no", http.StatusInternalServerError)
			return
		}
		s.received = append(s.received, request.Input...)
		var items []string
		for i, text := range slices.Backward(request.Input) {
			items = append(items, fmt.Sprintf(`{"index":%d,"embedding":[%d,%d%s]}`, i, strings.Count(text, "a"), strings.Count(text, "b"), strings.Repeat(",0", s.padding)))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(items, ","))
	})
	return s
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL + "/v1"
}

func (s *server) set(padding int, failOn string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.padding, s.failOn, s.received = padding, failOn, nil
}

// ask uses a new client, checks the cosines and returns the texts that were sent.
func (s *server) ask(t *testing.T, options Options, texts map[string]string) []string {
	t.Helper()
	got, err := New(options).Similarity(t.Context(), "a request", withoutExamples(texts))
	if err != nil || len(got) != len(texts) {
		t.Fatalf("got %v, %v", got, err)
	}
	for name, text := range texts {
		a, b := float64(strings.Count(text, "a")), float64(strings.Count(text, "b"))
		if want := a / max(math.Hypot(a, b), 1); !(math.Abs(got[name]-want) < 1e-6) {
			t.Errorf("%s: got %v, want %v", name, got[name], want)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sent := s.received[1:]
	s.received = nil
	return sent
}

func cacheFile(t *testing.T, options Options) string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(options.CacheDir, "embeddings", "*"))
	if len(files) != 1 {
		t.Fatalf("cache files: %q", files)
	}
	return files[0]
}

func overwrite(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestCache(t *testing.T) {
	s := newServer(t)
	options := Options{BaseURL: s.url + "/", Model: "m", CacheDir: t.TempDir()}
	texts := map[string]string{"one": "aa", "two": "ab", "twin": "ab", "zero": "z"}
	expect := func(when string, want int) {
		t.Helper()
		if sent := s.ask(t, options, texts); len(sent) != want {
			t.Errorf("%s: sent %q, want %d texts", when, sent, want)
		}
	}
	expect("at first", 3)
	expect("after a restart", 0)
	texts["one"] = "abb"
	expect("after an edit", 1)

	path := cacheFile(t, options)
	data, _ := os.ReadFile(path)
	if key := keyOf("a request"); bytes.Contains(data, key[:]) {
		t.Error("the request was cached")
	}
	key := keyOf("ab")
	data[bytes.Index(data, key[:])+len(key)] ^= 1
	overwrite(t, path, append(data, "cut short"...))
	expect("with a damaged record", 1)
	overwrite(t, path, []byte("rubbish"))
	expect("with a damaged file", 3)
	s.set(1, "")
	expect("with other dimensions", 3)
	options.Model = "other"
	expect("with another model", 3)
	options.CacheDir = path
	expect("with a cache that cannot be written", 3)
}

func TestCacheVersions(t *testing.T) {
	s := newServer(t)
	options, texts := Options{BaseURL: s.url, Model: "m", CacheDir: t.TempDir()}, map[string]string{"one": "aab"}
	s.ask(t, options, texts)
	sample, err := os.ReadFile("testdata/version-1.bin")
	if err != nil {
		t.Fatal(err)
	}
	texts["two"] = "abbb"
	overwrite(t, cacheFile(t, options), sample)
	if sent := s.ask(t, options, texts); len(sent) != 0 {
		t.Errorf("sent %q", sent)
	}
	overwrite(t, cacheFile(t, options), []byte("cordon-embeddings 2 2\n"))
	if _, err := New(options).Similarity(t.Context(), "a", withoutExamples(texts)); err == nil || !strings.Contains(err.Error(), "newer Cordon") {
		t.Errorf("got %v", err)
	}
}

func TestAFailureKeepsWhatWasFetched(t *testing.T) {
	s := newServer(t)
	options, texts := Options{BaseURL: s.url, Model: "m", CacheDir: t.TempDir()}, map[string]string{"z": "last"}
	for i := range batchSize {
		texts[fmt.Sprint(i)] = fmt.Sprint("a", i)
	}
	s.set(0, "last")
	if got, err := New(options).Similarity(t.Context(), "a", withoutExamples(texts)); got != nil || err == nil {
		t.Fatalf("got %v, %v", got, err)
	}
	s.set(0, "")
	if sent := s.ask(t, options, texts); !slices.Equal(sent, []string{"last"}) {
		t.Errorf("sent %q", sent)
	}
}

func TestBadReplies(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{401, "", "check KEY_VARIABLE"},
		{500, "bad key s3cret\x1b[2J", `HTTP 500: "bad key [redacted]\x1b[2J"`},
		{307, "", "HTTP 307"},
		{200, "<html>", "not one vector for each text"},
		{200, `{"data":[]}`, "not one vector for each text"},
		{200, `{"data":[{"index":7,"embedding":[1]}]}`, "numbers its vectors wrongly"},
		{200, `{"data":[{"embedding":[]}]}`, "dimensions"},
		{200, strings.Repeat(" ", maxReplyBytes+1), "over 32 MiB"},
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization"); got != "Bearer s3cret" {
				t.Errorf("Authorization: %q", got)
			}
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		client := New(Options{BaseURL: url, Model: "m", APIKey: "s3cret", APIKeyEnv: "KEY_VARIABLE", Timeout: time.Minute})
		if _, err := client.Similarity(t.Context(), "a", map[string][]string{"x": {"a"}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestVectorsOfDifferentLengths(t *testing.T) {
	replies := make(chan string, 2)
	replies <- "1,2"
	replies <- "1"
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data":[{"embedding":[%s]}]}`, <-replies)
	})
	if _, err := New(Options{BaseURL: url}).Similarity(t.Context(), "a", map[string][]string{"x": {"a"}}); err == nil || !strings.Contains(err.Error(), "different lengths") {
		t.Errorf("got %v", err)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	_, err := New(Options{BaseURL: url, Timeout: 20 * time.Millisecond}).Similarity(t.Context(), "a", map[string][]string{"x": {"a"}})
	if err == nil || !strings.Contains(err.Error(), "check that the server") {
		t.Errorf("got %v", err)
	}
}

func withoutExamples(texts map[string]string) map[string][]string {
	lists := map[string][]string{}
	for name, text := range texts {
		lists[name] = []string{text}
	}
	return lists
}

func TestADescriptionCountsAsTwoExamples(t *testing.T) {
	got, err := New(Options{BaseURL: newServer(t).url, Model: "m"}).Similarity(t.Context(), "a", map[string][]string{"x": {"aaaa", "b", "bbb"}})
	if err != nil || math.Abs(got["x"]-1/math.Sqrt2) > 1e-6 {
		t.Errorf("got %v, %v", got, err)
	}
}
