package bert

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// File is one of the files that make a model.
type File struct {
	// Name is relative to the model's folder, with slashes.
	Name     string
	MaxBytes int64
}

// Files are all that is read of a model, in the order of its digest.
var Files = []File{
	{"1_Pooling/config.json", 64 << 10},
	{"config.json", 64 << 10},
	{"model.safetensors", 512 << 20},
	{"tokenizer.json", 32 << 20},
}

// Contents are a model's files, not yet parsed.
type Contents struct{ pooling, config, weights, tokenizer []byte }

// Read takes the files into memory, so that the bytes which are hashed are those which are used.
func Read(dir string) (Contents, error) {
	data := make([][]byte, len(Files))
	for i, file := range Files {
		var err error
		data[i], err = file.read(dir)
		if err != nil {
			return Contents{}, err
		}
	}
	return Contents{pooling: data[0], config: data[1], weights: data[2], tokenizer: data[3]}, nil
}

func (f File) read(dir string) ([]byte, error) {
	path := filepath.Join(dir, filepath.FromSlash(f.Name))
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a FIFO would wait for a writer
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > f.MaxBytes:
		return nil, f.TooLarge()
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, errors.Join(err, file.Close())
}

// TooLarge is the error for a file past its limit.
func (f File) TooLarge() error {
	return fmt.Errorf("%s is over %d KiB; choose a smaller model", f.Name, f.MaxBytes>>10)
}

// Digest is the SHA-256 of what sha256sum prints for the files.
func (c Contents) Digest() string {
	var listing []byte
	for i, data := range [][]byte{c.pooling, c.config, c.weights, c.tokenizer} {
		listing = fmt.Appendf(listing, "%x  %s\n", sha256.Sum256(data), Files[i].Name)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(listing))
}
