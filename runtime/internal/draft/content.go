package draft

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"

	"cordon/runtime/internal/nofollow"
)

// content is a regular file of the host or of the draft. Its zero value is none.
type content struct {
	info fs.FileInfo
	open func() (fs.File, error)
}

func plainFile(path string) (content, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return content{}, err
	}
	return content{info, func() (fs.File, error) { return os.Open(path) }}, nil
}

// hostFile can be read as long as found can.
func hostFile(found nofollow.Entry) content {
	if found.Info == nil || !found.Info.Mode().IsRegular() {
		return content{}
	}
	return content{found.Info, found.Open}
}

func (c content) copyTo(w io.Writer) error {
	file, err := c.open()
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(w, file, c.info.Size())
	return err
}

func (c content) read() ([]byte, error) {
	var data bytes.Buffer
	err := c.copyTo(&data)
	return data.Bytes(), err
}

// sameBytes is false when in doubt.
func (c content) sameBytes(other content) bool {
	if c.info == nil || other.info == nil || c.info.Size() != other.info.Size() {
		return false
	}
	a, b := sha256.New(), sha256.New()
	return c.copyTo(a) == nil && other.copyTo(b) == nil && bytes.Equal(a.Sum(nil), b.Sum(nil))
}

func (c content) equals(other content) bool {
	return c.sameBytes(other) && c.info.Mode() == other.info.Mode()
}
