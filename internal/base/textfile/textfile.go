// Package textfile reads text as people save it, and replaces files whole.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with LF line ends. A byte-order mark is obeyed
// and dropped.
func Decode(data []byte) string {
	// The decoders replace what they cannot read, so there is no error.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// ReadFrom decodes all of r, which may hold at most limit bytes.
func ReadFrom(r io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("larger than the limit of %s", humanize.IBytes(uint64(limit)))
	}
	return Decode(data), nil
}

// Read decodes the regular file at path. Its errors are of type *fs.PathError.
func Read(path string, limit int64) (string, error) {
	// Opening a FIFO would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := ReadFrom(file, limit)
	if err != nil {
		return "", &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return text, nil
}

// Replace writes data to path so that a reader, even after a crash, finds all
// of the old content or all of the new. The folder must exist.
func Replace(path string, data []byte, perm fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(perm), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
