package tools

import (
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"cordon/internal/model"
)

const sniffBytes = 8000

// readable makes a skill's stdout fit for a model: text, a picture's bytes, or one line that says
// what it is. alone says that the call succeeded and has no note, such as that its output was cut.
func readable(stdout string, alone bool) string {
	if alone && model.PictureOf(stdout) != nil {
		return stdout
	}
	if strings.HasPrefix(stdout, "\xff\xfe") || strings.HasPrefix(stdout, "\xfe\xff") {
		stdout, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().String(stdout) // it replaces what it cannot read
	}
	head := stdout[:min(len(stdout), sniffBytes)]
	if kind := http.DetectContentType([]byte(head)); isBinary(head, kind) {
		return fmt.Sprintf("(%d bytes of binary data, of type %s, are not shown)\n", len(stdout), kind)
	}
	return stdout
}

// isBinary lets through text in an old encoding, and lists that are parted by NUL.
func isBinary(head, kind string) bool {
	nuls := strings.Count(head, "\x00")
	invalid := len(head) - len(strings.ToValidUTF8(head, ""))
	if kind == "application/pdf" || kind != "application/octet-stream" && !strings.HasPrefix(kind, "text/") && nuls > 0 {
		return true
	}
	return nuls > 0 && (invalid*50 > len(head) || nuls*5 >= len(head)*2)
}
