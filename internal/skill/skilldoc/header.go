package skilldoc

import (
	"bytes"
	"path/filepath"

	"cordon/internal/base/frontmatter"
	"cordon/internal/base/textfile"
)

// startBytes holds nearly every header: the format allows a description 1,024 characters.
const startBytes = 4 << 10

// loadHeader is loadFile without the body. Whatever the file's start does not
// settle, every fault included, is left to loadFile.
func loadHeader(dir, name string) (doc Doc, err error) {
	path := filepath.Join(dir, name)
	var buffer [startBytes]byte // stays on the stack, as headerOf copies
	header, err := frontmatter.Parse(textfile.Decode(headerOf(readStart(path, buffer[:]))))
	if err == nil && header.Text("description") != "" {
		doc, err = describeFolder(dir, path, header)
	} else {
		doc, err = loadFile(dir, name)
	}
	doc.Body, doc.bodyUnread = "", true
	return doc, err
}

// headerOf copies start up to the first "---" after its first line, or returns nil.
func headerOf(start []byte) []byte {
	_, rest, more := bytes.Cut(start, []byte("\n"))
	for more {
		var line []byte
		line, rest, more = bytes.Cut(rest, []byte("\n"))
		if more && (string(line) == "---" || string(line) == "---\r") {
			return append([]byte(nil), start[:len(start)-len(rest)]...)
		}
	}
	return nil
}
