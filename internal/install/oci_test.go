package install

import (
	"encoding/base64"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
)

func newRegistry() http.Handler { return registry.New(registry.Logger(log.New(io.Discard, "", 0))) }

// startRegistry serves plain HTTP on loopback, and returns the host.
func startRegistry(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func push(t *testing.T, files tree, target string) Pushed {
	t.Helper()
	pushed, err := Push(t.Context(), writeTree(t, t.TempDir(), files), target)
	check(t, err)
	return pushed
}

func TestPushAddSyncUpdate(t *testing.T) {
	w := newWorld(t)
	target := "oci://" + startRegistry(t, newRegistry()) + "/acme/triage"
	first := push(t, triage("").plus(".env", "KEY=1").plus(".git/config", ""), target+":v1")
	if !slices.Equal(first.Files, []string{"SKILL.md", "skill.hcl", "triage.wasm"}) {
		t.Errorf("pushed %v", first.Files)
	}
	if again := push(t, triage(""), target); again.Reference != first.Reference {
		t.Errorf("the same files give %s and %s", first.Reference, again.Reference)
	}
	if plan := w.add(target + ":v1"); target+"@"+plan.Resolved != first.Reference || plan.Digest != first.Digest {
		t.Errorf("added %s with %s, pushed %v", plan.Resolved, plan.Digest, first)
	}
	newWorld(t).add(first.Reference)

	push(t, triage(`env = ["LANG"]`), target+":v1") // the tag moves
	other := w.clone()
	other.sync("fetched")
	other.wantInstalled(triage(""))
	if !other.planUpdate("").NeedsConsent() || other.planUpdate(target+":latest").NeedsConsent() {
		t.Error("only the moved tag asks for more")
	}
}

func TestDockerCredentials(t *testing.T) {
	w := newWorld(t)
	inner := newRegistry()
	host := startRegistry(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	}))
	login := func(pair string) {
		writeFile(t, filepath.Join(w.home, "docker", "config.json"),
			`{"auths":{"`+host+`":{"auth":"`+base64.StdEncoding.EncodeToString([]byte(pair))+`"}}}`)
	}
	target := "oci://" + host + "/triage"
	_, err := Push(t.Context(), writeTree(t, t.TempDir(), triage("")), target)
	wantError(t, err, "docker login")
	login("me:wrong")
	_, err = w.planAdd(target)
	wantError(t, err, "docker login")
	login("me:right")
	push(t, triage(""), target)
	w.add(target)
}

func TestOtherArtifactsOverTLS(t *testing.T) {
	w := newWorld(t)
	host := w.serve(newRegistry()).Listener.Addr().String()
	publish := func(name, mediaType string, data []byte) string {
		repo, err := openRegistry(t.Context(), w.store.transport, host+"/"+name)
		check(t, err)
		layer, err := oras.PushBytes(t.Context(), repo, mediaType, data)
		check(t, err)
		manifest, err := oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_1, "application/vnd.example", oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}})
		check(t, err)
		check(t, repo.Tag(t.Context(), manifest, "latest"))
		return "oci://" + host + "/" + name
	}
	_, err := w.planAdd(publish("image", ocispec.MediaTypeImageLayerGzip, packed(t, triage(""))))
	wantError(t, err, "not a skill")
	if plan := w.add(publish("triage", "application/wasm", []byte(emptyModule))); !plan.pin.Bare() {
		t.Error("a wasm artifact is not a bare module")
	}
}

func TestChangedLayerIsRefused(t *testing.T) {
	w := newWorld(t)
	inner := newRegistry()
	target := "oci://" + startRegistry(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			_, _ = w.Write(make([]byte, len(packed(t, triage("")))))
			return
		}
		inner.ServeHTTP(w, r)
	})) + "/triage"
	push(t, triage(""), target)
	_, err := w.planAdd(target)
	wantError(t, err, "mismatched digest")
}

// noTLS stands for any server that speaks only plain HTTP. It dials nothing.
type noTLS struct{}

func (noTLS) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, http.ErrSchemeMismatch
}

func TestOnlyLoopbackGetsPlainHTTP(t *testing.T) {
	for host, want := range map[string]bool{"localhost:5000": true, "[::1]:5000": true, "example.com": false, "localhost.example.com": false} {
		if got := plainOnLoopback(t.Context(), noTLS{}, host); got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}

func TestPushRefuses(t *testing.T) {
	newWorld(t)
	target := "oci://" + startRegistry(t, newRegistry()) + "/triage"
	unbuilt := triage("")
	delete(unbuilt, "triage.wasm")
	_, err := Push(t.Context(), writeTree(t, t.TempDir(), unbuilt), target)
	wantError(t, err, "cordon skill build")
	_, err = Push(t.Context(), writeTree(t, t.TempDir(), triage("")), "./elsewhere")
	wantError(t, err, "oci://REGISTRY")
}
