// Package indextest is a Python and an npm package index on loopback, for tests.
package indextest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
)

// Index serves Python's packages below /simple and npm's below /npm.
type Index struct {
	URL string

	mu       sync.Mutex
	pages    map[string][]byte
	versions map[string]map[string]npmVersion
	password string
	requests int
}

type npmVersion struct {
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	Dependencies map[string]string `json:"dependencies,omitempty"`
	Scripts      map[string]string `json:"scripts,omitempty"`
	Dist         map[string]string `json:"dist,omitempty"`
}

// Start returns an empty index, which ends with the test.
func Start(t testing.TB) *Index {
	x := &Index{pages: map[string][]byte{}, versions: map[string]map[string]npmVersion{}}
	server := httptest.NewServer(http.HandlerFunc(x.serve))
	t.Cleanup(server.Close)
	x.URL = server.URL
	return x
}

func (x *Index) serve(w http.ResponseWriter, r *http.Request) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.requests++
	_, password, _ := r.BasicAuth()
	page, found := x.pages[path.Clean(r.URL.Path)]
	switch {
	case password != x.password && r.Header.Get("Authorization") != "Bearer "+x.password:
		w.WriteHeader(http.StatusUnauthorized)
	case !found:
		w.WriteHeader(http.StatusNotFound)
	default:
		_, _ = w.Write(page)
	}
}

// Require makes the index answer only to this password, or bearer token.
func (x *Index) Require(password string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.password = password
}

// Requests counts those so far.
func (x *Index) Requests() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.requests
}

func (x *Index) publishPython(name, file string, data []byte) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.pages["/files/"+file] = data
	var page strings.Builder
	page.WriteString("<!DOCTYPE html>\n")
	for address, data := range x.pages {
		if strings.HasPrefix(address, "/files/"+name+"-") {
			fmt.Fprintf(&page, "<a href=\"%s#sha256=%x\">%s</a>\n", address, sha256.Sum256(data), path.Base(address))
		}
	}
	x.pages["/simple/"+name] = []byte(page.String())
}

// Wheel publishes a Python module for the platform, such as "any", in place of any of that version.
func (x *Index) Wheel(name, version, platform, code string, requires ...string) {
	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name, version)
	for _, requirement := range requires {
		metadata += "Requires-Dist: " + requirement + "\n"
	}
	info := name + "-" + version + ".dist-info/"
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, file := range [][2]string{
		{name + ".py", code}, {info + "METADATA", metadata}, {info + "RECORD", name + ".py,,\n"},
		{info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-" + platform + "\n"},
	} {
		w, _ := archive.Create(file[0])
		_, _ = io.WriteString(w, file[1])
	}
	_ = archive.Close()
	x.publishPython(name, fmt.Sprintf("%s-%s-py3-none-%s.whl", name, version, platform), data.Bytes())
}

// Source publishes a Python package whose build runs code as its backend.
func (x *Index) Source(name, version, code string) {
	x.publishPython(name, name+"-"+version+".tar.gz", tarball(name+"-"+version, map[string]string{
		"pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n", "backend.py": code,
	}))
}

// NPM publishes a Node module, whose install script fails if it is run.
func (x *Index) NPM(name, version, code string, dependencies map[string]string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	about := npmVersion{Name: name, Version: version, Dependencies: dependencies, Scripts: map[string]string{"postinstall": "exit 1"}}
	manifest, _ := json.Marshal(about)
	data := tarball("package", map[string]string{"package.json": string(manifest), "index.js": code})
	address, sum := fmt.Sprintf("/npm/%s/-/%s-%s.tgz", name, name, version), sha512.Sum512(data)
	about.Dist = map[string]string{"tarball": x.URL + address, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	if x.versions[name] == nil {
		x.versions[name] = map[string]npmVersion{}
	}
	x.versions[name][version] = about
	versions, _ := json.Marshal(x.versions[name])
	x.pages[address] = data
	x.pages["/npm/"+name] = fmt.Appendf(nil, `{"name":%q,"dist-tags":{"latest":%q},"versions":%s}`, name, version, versions)
}

func tarball(folder string, files map[string]string) []byte {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	archive := tar.NewWriter(zipped)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: 0o644, Size: int64(len(text))})
		_, _ = io.WriteString(archive, text)
	}
	_ = archive.Close()
	_ = zipped.Close()
	return data.Bytes()
}
