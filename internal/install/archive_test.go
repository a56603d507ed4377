package install

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/skill/bundle"
)

// tarOf packs headers. Each file holds zeros; one that is too large is cut short.
func tarOf(t testing.TB, headers ...tar.Header) []byte {
	var out bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)
	for _, header := range headers {
		check(t, archive.WriteHeader(&header))
		if header.Size <= bundle.MaxSize {
			_, err := archive.Write(make([]byte, header.Size))
			check(t, err)
		}
	}
	_ = archive.Close()
	check(t, zipped.Close())
	return out.Bytes()
}

func zipOf(t testing.TB, prefix string, mode fs.FileMode, files tree) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, data := range files {
		header := &zip.FileHeader{Name: prefix + name, Method: zip.Deflate}
		header.SetMode(mode)
		file, err := archive.CreateHeader(header)
		check(t, err)
		_, err = file.Write(data)
		check(t, err)
	}
	check(t, archive.Close())
	return out.Bytes()
}

func packed(t testing.TB, files tree) []byte {
	data, err := tarball(bundle.Bundle{Files: bundle.Files(files)})
	check(t, err)
	return data
}

func unpackFiles(data []byte) (bundle.Files, error) {
	root, err := unpack(data)
	if err != nil {
		return nil, err
	}
	b, err := root.Collect(".")
	return b.Files, err
}

func under(folder string, files tree) tree {
	moved := tree{}
	for name, data := range files {
		moved[folder+name] = data
	}
	return moved
}

func TestArchivesAsPeopleMakeThem(t *testing.T) {
	files := triage("")
	for name, data := range map[string][]byte{
		"flat tar":       packed(t, files),
		"tar of .":       packed(t, under("./", files)),
		"tar of a clone": packed(t, under("triage-1.0/", files.plus(".git/config", "x"))),
		"flat zip":       zipOf(t, "", 0o644, files),
		"PowerShell zip": zipOf(t, `triage\`, 0o644, files),
		"Finder zip":     zipOf(t, "", 0o644, under("triage/", files.plus(".DS_Store", "x")).plus("__MACOSX/triage/._SKILL.md", "x")),
	} {
		if got, err := unpackFiles(data); err != nil || !maps.Equal(got.Digests(), files.digests()) {
			t.Errorf("%s: got %v, %v", name, got.Digests(), err)
		}
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	file := func(name string) tar.Header { return tar.Header{Name: name, Size: 1} }
	many := make([]tar.Header, bundle.MaxEntries+1)
	for i := range many {
		many[i] = tar.Header{Name: fmt.Sprint(i)}
	}
	var understated bytes.Buffer
	archive := zip.NewWriter(&understated)
	raw, err := archive.CreateRaw(&zip.FileHeader{Name: "a", UncompressedSize64: 1, CompressedSize64: 1000})
	check(t, err)
	_, _ = raw.Write(make([]byte, 1000))
	check(t, archive.Close())
	whole := packed(t, triage(""))

	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"parent":           {tarOf(t, file("a/../../b")), "not a plain path"},
		"absolute":         {tarOf(t, file("/b")), "not a plain path"},
		"drive":            {tarOf(t, file("C:b")), "not a plain path"},
		"trailing dot":     {tarOf(t, file("skill.hcl.")), "not a plain path"},
		"escape sequence":  {tarOf(t, file("a\x1b[2J")), "not a plain path"},
		"long path":        {tarOf(t, file(strings.Repeat("a/", 300)+"a")), "longer than"},
		"zip parent":       {zipOf(t, `..\`, 0o644, triage("")), "not a plain path"},
		"symlink":          {tarOf(t, tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}), "is a link"},
		"hard link":        {tarOf(t, file("b"), tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}), "is a link"},
		"FIFO":             {tarOf(t, tar.Header{Name: "a", Typeflag: tar.TypeFifo}), "special file"},
		"zip symlink":      {zipOf(t, "", fs.ModeSymlink, triage("")), "is a link"},
		"twice":            {tarOf(t, file("a"), file("a")), "same name"},
		"letter case":      {tarOf(t, file("skill.hcl"), file("Skill.HCL")), "same name"},
		"long s":           {tarOf(t, file("skill.md"), file("ſkill.md")), "same name"},
		"accents":          {tarOf(t, file("\u00e9"), file("e\u0301")), "same name"},
		"file and folder":  {tarOf(t, file("a"), file("a/b")), "same name"},
		"huge file":        {tarOf(t, tar.Header{Name: "a", Size: 1 << 40}), "larger than"},
		"huge in sum":      {tarOf(t, file("a"), tar.Header{Name: "b", Size: bundle.MaxSize}), "larger than"},
		"many files":       {tarOf(t, many...), "more than 10000"},
		"understated size": {understated.Bytes(), `reading "a"`},
		"cut short":        {whole[:len(whole)-4], "damaged"},
		"web page":         {[]byte("<!doctype html>"), "not a .tar.gz"},
	} {
		if _, err := unpackFiles(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(packed(f, triage("")))
	f.Add(zipOf(f, "a/", 0o644, triage("")))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, _ := unpackFiles(data)
		for name := range files {
			if !filepath.IsLocal(name) {
				t.Fatalf("%q leads outside", name)
			}
		}
	})
}
