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
func unpack(data []byte) (bundle.Files, error) {
	var err error
	b := bundle.NewBuilder()
	switch {
	case bytes.HasPrefix(data, []byte(wasmMagic)):
		return bundle.Files{bundle.BareFile: data}, nil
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
	return withoutWrapper(b.Files), nil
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
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeReg:
			mode = 0
		case tar.TypeDir:
			mode = fs.ModeDir
		}
		if err := b.Add(header.Name, mode, header.Size, archive); err != nil {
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
func withoutWrapper(files bundle.Files) bundle.Files {
	inner, wrapper := bundle.Files{}, ""
	for name, data := range files {
		top, rest, nested := strings.Cut(name, "/")
		if !nested || wrapper != "" && top != wrapper {
			return files
		}
		inner[rest], wrapper = data, top
	}
	return inner
}

// tarball packs files with no times or owners, so the same files give the same bytes.
func tarball(files bundle.Files) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}
