package frontmatter

import (
	"errors"
	"fmt"

	"cordon/internal/base/hostpath"
)

// FileError is a command's or a skill's file or folder that could not be used.
type FileError struct {
	Path string
	// Line is 0 when the fault is not at a line.
	Line    int
	Message string
}

func (e FileError) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}

// InFile lays err at path, unless it is a FileError already.
func InFile(path string, err error) FileError {
	if placed, ok := errors.AsType[FileError](err); ok {
		return placed
	}
	if atLine, ok := errors.AsType[*Error](err); ok {
		return FileError{path, atLine.Line, atLine.Message}
	}
	return FileError{Path: path, Message: hostpath.Cause(err).Error()}
}
