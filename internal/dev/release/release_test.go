package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

var testDate = time.Date(2026, 3, 4, 5, 6, 8, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallRelease builds for this machine a module of Cordon's shape, whose program
// only prints its version: the real one takes minutes to compile with -trimpath.
func smallRelease(t *testing.T) release {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"go.mod":                                {Data: []byte("module cordon\n")},
		"cmd/cordon/main.go":                    {Data: []byte("package main\nimport \"cordon/internal/cli\"\nfunc main() { cli.Main() }\n")},
		"internal/cli/cli.go":                   {Data: []byte("package cli\nvar release string\nfunc Main() { print(release) }\n")},
		"wasm-skills/internal/cmd/core/main.go": {Data: []byte("package main\nfunc main() {}\n")},
		"README.md":                             {Data: []byte("the readme"), Mode: 0o700},
		"docs/deep/page.md":                     {Data: []byte("a page")},
		"docs/.page.md.swp":                     {},
	})
	if err != nil {
		t.Fatal(err)
	}
	return release{root, "v1.2.3", testDate, []target{{runtime.GOOS, runtime.GOARCH}}}
}

func unpack(name string, data []byte) fs.FS {
	if strings.HasSuffix(name, ".zip") {
		return must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	}
	files, archive := fstest.MapFS{}, tar.NewReader(must(gzip.NewReader(bytes.NewReader(data))))
	for header, err := archive.Next(); !errors.Is(err, io.EOF); header, err = archive.Next() {
		files[must(header, err).Name] = &fstest.MapFile{Data: must(io.ReadAll(archive)), Mode: fs.FileMode(header.Mode), ModTime: header.ModTime}
	}
	return files
}

func TestArchiveContent(t *testing.T) {
	r := smallRelease(t)
	shared := must(r.sharedFiles(t.TempDir()))
	for system, want := range map[string]struct{ extension, program string }{"darwin": {".tar.gz", "cordon"}, "windows": {".zip", "cordon.exe"}} {
		folder := "cordon_v1.2.3_" + system + "_arm64"
		name, data, err := r.pack(target{system, "arm64"}, []byte("the program"), shared)
		if err != nil || name != folder+want.extension {
			t.Fatal(name, err)
		}
		files := must(fs.Sub(unpack(name, data), folder))
		for path, text := range map[string]string{
			want.program: "the program", "README.md": "the readme", "docs/deep/page.md": "a page",
			"completions/cordon.bash": "complete -o default", "completions/_cordon": "#compdef cordon",
			"completions/cordon.fish": "complete -c cordon", "completions/cordon.ps1": "Register-ArgumentCompleter",
			"man/man1/cordon.1": `"Mar 2026" "Cordon v1.2.3"`, "man/man1/cordon-mcp.1": "--agent", "man/man1/cordon-skill-add.1": "--accept",
		} {
			mode := fs.FileMode(0o644)
			if path == want.program {
				mode = 0o755
			}
			info := must(fs.Stat(files, path))
			if !bytes.Contains(must(fs.ReadFile(files, path)), []byte(text)) || info.Mode() != mode || !info.ModTime().Equal(testDate) {
				t.Errorf("%s in %s: %v, %v; want %q", path, name, info.Mode(), info.ModTime(), text)
			}
		}
		if _, err := fs.Stat(files, "docs/.page.md.swp"); err == nil {
			t.Errorf("%s holds a hidden file", name)
		}
	}
}

func TestReleaseIsStampedSummedAndReproducible(t *testing.T) {
	var sums []string
	for _, flags := range []string{"", "-tags=builders_own"} {
		t.Setenv("GOFLAGS", flags)
		out := t.TempDir()
		if err := smallRelease(t).write(out, io.Discard); err != nil { // in another folder each time
			t.Fatal(err)
		}
		listed := string(must(os.ReadFile(filepath.Join(out, checksumFile))))
		name := strings.Fields(listed)[1]
		archive := must(os.ReadFile(filepath.Join(out, name)))
		if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name); listed != want {
			t.Errorf("listed %q, want %q", listed, want)
		}
		sums = append(sums, listed)

		files, program := unpack(name, archive), filepath.Join(out, "cordon.exe")
		if err := os.WriteFile(program, must(fs.ReadFile(files, must(fs.Glob(files, "*/cordon*"))[0])), 0o700); err != nil {
			t.Fatal(err)
		}
		if got := must(exec.Command(program).CombinedOutput()); string(got) != "v1.2.3" {
			t.Errorf("the program's version is %q", got)
		}
		if notices := must(fs.Glob(files, "*/"+noticesFile)); len(notices) != 1 {
			t.Errorf("%s has no notices", name)
		}
		if settings := must(buildinfo.ReadFile(program)).String(); !strings.Contains(settings, "CGO_ENABLED=0") {
			t.Errorf("built with:\n%s", settings)
		}
	}
	if sums[0] != sums[1] {
		t.Errorf("two builds differ: %q", sums)
	}
}

func TestNoticesCoverTheProgramAndWhatItEmbeds(t *testing.T) {
	notices := string(must(release{root: "../../.."}.notices(target{runtime.GOOS, runtime.GOARCH})).data)
	for _, want := range []string{"==== Go: LICENSE", "==== github.com/tetratelabs/wazero ", ": NOTICE ====", "==== github.com/itchyny/gojq ", "Mozilla Public License", "Fabrice Bellard"} {
		if !strings.Contains(notices, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
}

func TestAModuleWithoutALicenceIsNotShipped(t *testing.T) {
	r := smallRelease(t)
	for name, text := range map[string]string{
		"go.mod": "module cordon\nrequire other v0.0.0\nreplace other => ./other\n", "other/go.mod": "module other\n",
		"other/other.go": "package other\n", "cmd/cordon/other.go": "package main\nimport _ \"other\"\n",
	} {
		path := filepath.Join(r.root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := r.notices(r.targets[0]); err == nil || !strings.Contains(err.Error(), "other v0.0.0 has no licence") {
		t.Errorf("got %v", err)
	}
}

func TestFailedBuildLeavesNoChecksums(t *testing.T) {
	r, out := smallRelease(t), t.TempDir()
	sums := filepath.Join(out, checksumFile)
	if err := errors.Join(os.WriteFile(sums, []byte("earlier"), 0o600), os.RemoveAll(filepath.Join(r.root, "cmd"))); err != nil {
		t.Fatal(err)
	}
	err := r.write(out, io.Discard)
	if _, statErr := os.Stat(sums); err == nil || !strings.Contains(err.Error(), "building for "+runtime.GOOS) || statErr == nil {
		t.Errorf("write: %v; checksums: %v", err, statErr)
	}
}

func TestArguments(t *testing.T) {
	t.Setenv("SOURCE_DATE_EPOCH", fmt.Sprint(testDate.Unix()))
	r := must(newRelease("v1", "windows/arm64, linux/amd64,linux/amd64"))
	if fmt.Sprint(r.targets) != "[{linux amd64} {windows arm64}]" || r.date != testDate {
		t.Errorf("got %+v", r)
	}
	for _, bad := range [][3]string{
		{"v1", "linux", "no target"}, {"v1", ",", "is empty"}, {"../v1", "linux/amd64", "may hold only"}, {"v1 beta", "linux/amd64", "may hold only"},
	} {
		if _, err := newRelease(bad[0], bad[1]); err == nil || !strings.Contains(err.Error(), bad[2]) {
			t.Errorf("%q: %v", bad, err)
		}
	}
	t.Setenv("SOURCE_DATE_EPOCH", "today")
	if _, err := newRelease("v1", "linux/amd64"); err == nil {
		t.Error("a date that is no number was taken")
	}
}
