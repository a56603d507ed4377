package embedding

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/dev/berttest"
)

func TestChineseNeedsAModelThatReadsIt(t *testing.T) {
	var bilingual []string
	for i, question := range quizQuestions {
		bilingual = append(bilingual, strings.Join(strings.Split(question+quizAnswers[i], ""), " "))
	}
	for _, meanings := range [][]string{bilingual, {"rain 雨"}} {
		options := Options{Folder: t.TempDir()}
		berttest.Write(t, options.Folder, meanings...)
		var err error
		if options.Digest, err = New(options).Install(t.Context()); err != nil {
			t.Fatal(err)
		}
		for request, want := range map[string]bool{"下雨 today": len(meanings) > 1, "will it rain in 北京": true} {
			got, err := New(options).Similarity(t.Context(), request, map[string][]string{"weather": {"天气", "rain"}})
			if err != nil || (got != nil) != want {
				t.Errorf("%q with %d meanings: got %v, %v", request, len(meanings), got, err)
			}
		}
	}
}

func TestABadDownloadLeavesNothing(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 404":            http.NotFound,
		"redirects more than": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) },
		"is over 64 KiB":      func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<20)) },
		"invalid character":   func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
	} {
		cache := t.TempDir()
		_, err := New(Options{Hub: serve(t, handler), Model: "m", Revision: "main", CacheDir: cache}).Install(t.Context())
		left, _ := os.ReadDir(filepath.Join(cache, "models"))
		if err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("want %q, got %v, and %v is left", want, err, left)
		}
	}
}

func TestARedirectMayNotLeaveHTTPS(t *testing.T) {
	to := func(address string) *http.Request {
		request, err := http.NewRequest(http.MethodGet, address, nil)
		if err != nil {
			t.Fatal(err)
		}
		return request
	}
	via := []*http.Request{to("https://hub.invalid/m")}
	if checkRedirect(to("http://files.invalid/m"), via) == nil || checkRedirect(to("https://files.invalid/m"), via) != nil {
		t.Error("only the redirect to http must be refused")
	}
}
