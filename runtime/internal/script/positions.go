package script

import (
	"encoding/base64"
	"fmt"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"
)

// positions gives a script's source map, or nil. It is read when an error first needs it.
type positions func() *sourcemap.Consumer

// cutSourceMap takes off the comment with which a bundle ends. The map is inside
// the script so that one digest covers both.
func cutSourceMap(source string) (string, positions) {
	const marker = "\n//# sourceMappingURL=data:application/json;base64,"
	at := strings.LastIndex(source, marker)
	if at < 0 {
		return source, func() *sourcemap.Consumer { return nil }
	}
	encoded, rest, _ := strings.Cut(source[at+len(marker):], "\n")
	if rest == "" {
		source = source[:at]
	}
	return source, sync.OnceValue(func() *sourcemap.Consumer {
		// Without a usable map, positions stay those of the script.
		text, _ := base64.StdEncoding.DecodeString(encoded)
		consumer, _ := sourcemap.Parse("", text)
		return consumer
	})
}

// locate names a place in the script called name as its author knows it. Both count from 1.
func (p positions) locate(name string, line, column int) string {
	if consumer := p(); consumer != nil {
		if file, _, fileLine, fileColumn, found := consumer.Source(line, column-1); found && file != "" {
			name, line, column = file, fileLine, fileColumn+1
		}
	}
	return fmt.Sprintf("%s:%d:%d", name, line, column)
}
