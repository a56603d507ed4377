// Package excerpt shortens lines for showing.
package excerpt

import (
	"bytes"

	"cordon/wasm-skills/internal/skillio"
)

const maxShown = 500 // bytes, as the host cuts the lines that it finds

// Around cuts a long line down to the part around the byte at.
func Around(line []byte, at int) string {
	if len(line) <= maxShown {
		return string(line)
	}
	start := skillio.RuneStart(line, max(0, at-maxShown/4))
	end := skillio.RuneStart(line, min(len(line), start+maxShown))
	var text bytes.Buffer
	if start > 0 {
		text.WriteString("…")
	}
	text.Write(line[start:end])
	if end < len(line) {
		text.WriteString("…")
	}
	return text.String()
}
