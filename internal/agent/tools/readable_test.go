package tools

import (
	"strings"
	"testing"
)

func TestReadable(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	for _, c := range []struct {
		name, stdout string
		alone        bool
		want         string
	}{
		{"picture", png, true, png},
		{"part of a picture", png, false, "(16 bytes of binary data, of type image/png, are not shown)\n"},
		{"UTF-16", "\xff\xfe\xe9\x00\n\x00", false, "é\n"},
		{"UTF-16, big end first", "\xfe\xff\x00\xe9", false, "é"},
		{"Windows-1252", "caf\xe9", true, "caf\xe9"},
		{"names parted by NUL", "a.go\x00b.go\x00", true, "a.go\x00b.go\x00"},
		{"text that begins like a picture", "GIF89a is a format", true, "GIF89a is a format"},
		{"zeros", strings.Repeat("\x00", 9000), true, "(9000 bytes of binary data, of type application/octet-stream, are not shown)\n"},
		{"archive", "PK\x03\x04\x14\x00name", true, "(10 bytes of binary data, of type application/zip, are not shown)\n"},
	} {
		if got := readable(c.stdout, c.alone); got != c.want {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
