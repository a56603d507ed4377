package install

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"cordon/internal/skill/bundle"
)

const wasmMagic = "\x00asm"

// unpack reads a download by what it is, not by what its URL calls it.
func unpack(data []byte) (*bundle.Node, error) {
	var err error
	b := bundle.NewBuilder()
	switch {
	case bytes.HasPrefix(data, []byte(wasmMagic)):
		err = b.Add(bundle.BareFile, 0, int64(len(data)), bytes.NewReader(data))
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		err = addTarball(b, data)
	case bytes.HasPrefix(data, []byte("PK")):
		err = addZip(b, data)
	default:
		err = errors.New("it is not a .tar.gz, .zip or .wasm file; for a git repository, put git+ before the URL")
	}
	if err != nil {
		return nil, err
	}
	return withoutWrapper(b.Tree()), nil
}

func addTarball(b *bundle.Builder, data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	// Headers expand too, and the tar reader takes any number of them in one step.
	limited := &io.LimitedReader{R: unzipped, N: 2 * bundle.MaxSize}
	archive := tar.NewReader(limited)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			if _, err = io.Copy(io.Discard, limited); err == nil && limited.N > 0 { // the checksum comes last
				return nil
			}
		}
		if limited.N == 0 {
			return bundle.ErrTooLarge
		} else if err != nil {
			return fmt.Errorf("the archive is damaged: %w", err)
		}
		mode := fs.ModeIrregular // FileInfo would call a hard link a plain file
		size, content := header.Size, io.Reader(archive)
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeReg:
			mode = fs.FileMode(header.Mode).Perm()
		case tar.TypeSymlink:
			mode, size, content = fs.ModeSymlink, int64(len(header.Linkname)), strings.NewReader(header.Linkname)
		case tar.TypeDir:
			mode = fs.ModeDir
		}
		if err := b.Add(header.Name, mode, size, content); err != nil {
			return err
		}
	}
}

func addZip(b *bundle.Builder, data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	for _, file := range archive.File {
		r, err := file.Open()
		if err != nil {
			return fmt.Errorf("reading %q: %w", file.Name, err)
		}
		// Windows PowerShell writes backslashes.
		name, mode := strings.ReplaceAll(file.Name, `\`, "/"), file.Mode()
		if strings.HasSuffix(name, "/") {
			mode = fs.ModeDir
		}
		if err = b.Add(name, mode, int64(file.UncompressedSize64), r); err == nil {
			if _, err = io.Copy(io.Discard, r); err != nil { // the size and checksum are checked at the end
				err = fmt.Errorf("reading %q: %w", file.Name, err)
			}
		}
		r.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutWrapper removes the single folder in which most archives hold everything.
func withoutWrapper(root *bundle.Node) *bundle.Node {
	entries, _ := root.List() // it is in memory
	for _, only := range entries {
		if len(entries) == 1 && only.Mode.IsDir() {
			return only
		}
	}
	return root
}

// tarball packs files with no times or owners, so the same files give the same bytes.
func tarball(b bundle.Bundle) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		mode := int64(0o644)
		if slices.Contains(b.Executable, name) {
			mode = 0o755
		}
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(b.Files[name]))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(b.Files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}
