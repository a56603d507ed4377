package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"cordon/internal/base/fault"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
)

// download serves whatever it holds at the moment, and counts the requests.
type download struct {
	data atomic.Pointer[[]byte]
	hits atomic.Int32
}

func (d *download) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	d.hits.Add(1)
	_, _ = w.Write(*d.data.Load())
}

func downloadOf(data []byte) *download {
	d := &download{}
	d.data.Store(&data)
	return d
}

func TestDownloadIsPinned(t *testing.T) {
	w := newWorld(t)
	archive := downloadOf(packed(t, triage("")))
	w.add(w.serve(archive).URL + "/triage.tar.gz")
	w.wantInstalled(triage(""))

	archive.data.Store(new(zipOf(t, "again/", 0o644, triage(""))))
	w.clone().sync("fetched") // packed anew, with the same files

	archive.data.Store(new(packed(t, triage("").plus("triage.wasm", emptyModule+"\x00\x02\x01x"))))
	other := w.clone()
	other.wantNoChange(func() {
		_, err := other.store.Sync(t.Context(), other.config(), other.skill())
		wantError(t, err, `"triage.wasm" does not match`)
		if !errors.Is(err, lockfile.ErrUnverified) {
			t.Errorf("%v is not lockfile.ErrUnverified", err)
		}
	})
	if plan := other.planUpdate(""); !plan.NeedsConsent() || !strings.Contains(plan.Report(), "nothing to compare") {
		t.Errorf("an update from a version that is gone needs no consent:\n%s", plan.Report())
	}
}

func TestBareModule(t *testing.T) {
	w := newWorld(t)
	plan := w.add(w.serve(downloadOf([]byte(emptyModule))).URL + "/Triage.wasm")
	wantText(t, plan.Report(), "asks for no rights", "write a grant")
	located, err := w.store.Locate(w.skill())
	check(t, err)
	if readFile(t, located.Path) != emptyModule || located.Digests[bundle.BareFile] != bundle.DigestOf([]byte(emptyModule)) {
		t.Errorf("got %v", located)
	}
}

func TestFailedDownloadChangesNothing(t *testing.T) {
	w := newWorld(t)
	whole := downloadOf(packed(t, triage("")))
	plain := httptest.NewServer(whole)
	defer plain.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	mux := http.NewServeMux()
	mux.Handle("/plain", http.RedirectHandler(plain.URL, http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/huge", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", fmt.Sprint(1<<30)) })
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = io.WriteString(w, emptyModule)
	})
	mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, emptyModule)
		_ = http.NewResponseController(w).Flush()
		interrupt()
		<-r.Context().Done()
	})
	server := w.serve(mux)
	w.wantNoChange(func() {
		for path, want := range map[string]string{"/plain": "not https", "/loop": "more than 10", "/huge": "larger than", "/cut": "unexpected EOF", "/gone": "404"} {
			_, err := w.planAdd(server.URL + path)
			wantError(t, err, want)
		}
		if _, err := w.store.PlanAdd(ctx, w.config(), Addition{Source: server.URL + "/slow", File: w.file}); !errors.Is(err, context.Canceled) {
			t.Errorf("an interrupted download gives %v", err)
		}
	})
	if whole.hits.Load() != 0 {
		t.Error("the redirect to plain HTTP was followed")
	}
}

func TestUnknownCertificateIsRefused(t *testing.T) {
	server := httptest.NewUnstartedServer(downloadOf([]byte(emptyModule)))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for _, source := range []string{server.URL + "/a.wasm", strings.Replace(server.URL, "https", "oci", 1) + "/a"} {
		_, err := newWorld(t).planAdd(source)
		wantError(t, err, "certificate")
	}
}

func TestCeilingComesBeforeAnyRequest(t *testing.T) {
	w := newWorld(t)
	archive := downloadOf(packed(t, triage("")))
	mux := http.NewServeMux()
	mux.Handle("/", archive)
	mux.Handle("/acme/away", http.RedirectHandler("/other/t.tgz", http.StatusFound))
	mux.Handle("/acme/latest", http.RedirectHandler("/acme/t.tgz", http.StatusFound))
	url := w.serve(mux).URL
	w.allowSources(`"` + url + `/acme/**"`)
	for _, source := range []string{
		url + "/other/t.tgz", url + "/acme/away", "git+" + url + "/acme/t", strings.Replace(url, "https", "oci", 1) + "/acme/t",
		writeTree(t, t.TempDir(), triage("")),
	} {
		if _, err := w.planAdd(source); fault.Of(err) != fault.Denied || archive.hits.Load() != 0 {
			t.Fatalf("%s: got %v after %d requests", source, err, archive.hits.Load())
		}
	}
	w.add(url + "/acme/latest")
	_, err := w.store.PlanUpdate(t.Context(), w.config(), w.skill(), url+"/other/t.tgz", w.project)
	if fault.Of(err) != fault.Denied || archive.hits.Load() != 1 {
		t.Fatalf("update: got %v after %d requests", err, archive.hits.Load())
	}
}
