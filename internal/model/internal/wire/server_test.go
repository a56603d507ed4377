package wire

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"cordon/internal/model"
)

func TestPlainHTTPNeverGoesToAProxy(t *testing.T) {
	choose := tunnelOnly(http.ProxyURL(&url.URL{Host: "proxy.invalid"}))
	for scheme, want := range map[string]bool{"http": false, "https": true} {
		if proxy, _ := choose(&http.Request{URL: &url.URL{Scheme: scheme}}); (proxy != nil) != want {
			t.Errorf("%s: proxy %v", scheme, proxy)
		}
	}
}

func TestOwnServerMayBeSilentForLonger(t *testing.T) {
	for address, want := range map[string]time.Duration{"http://127.0.0.1:8080/v1": time.Hour, "": 5 * time.Minute} {
		if got := NewServer("openai", model.Endpoint{BaseURL: address}, "https://api.example.com").StallTimeout; got != want {
			t.Errorf("%q may be silent for %v", address, got)
		}
	}
}

func TestWaitBeforeARetry(t *testing.T) {
	for _, c := range []struct {
		header  string
		attempt int
		want    time.Duration
	}{
		{"7", 1, 7 * time.Second},
		{"1.5", 3, 1500 * time.Millisecond},
		{"", 1, 500 * time.Millisecond},
		{"soon", 2, time.Second},
		{"-4", 3, 2 * time.Second},
		{"NaN", 3, 2 * time.Second},
	} {
		refusal := &Refusal{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {c.header}}}
		if wait, again := retryDelay(refusal, c.attempt); !again || wait != c.want {
			t.Errorf("%+v: got %v, %v", c, wait, again)
		}
	}
}
