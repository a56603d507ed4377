// Package hcledit writes HCL: it changes an agent.hcl and keeps its comments,
// and it words the grant that would allow a denied thing.
package hcledit

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"cordon/internal/base/hclfile"
	"cordon/internal/base/textfile"
)

// Rewrite replaces a file's text, whole or not at all, with what change makes
// of it. A file that is absent counts as empty. The file keeps its mode and its
// CRLF line ends, a link to it stays a link, and it is saved as UTF-8.
//
// Call it inside [config.Config.Edit] to keep a project's trust.
func Rewrite(file string, change func(text []byte) ([]byte, error)) error {
	text, err := textfile.Read(file, hclfile.MaxSize)
	absent := errors.Is(err, fs.ErrNotExist)
	if err != nil && !absent {
		return err
	}
	if err := hclfile.CheckSyntax(file, text); err != nil {
		return err
	}
	changed, err := change([]byte(text))
	if err != nil || string(changed) == text {
		return err
	}
	if absent {
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		return textfile.Replace(file, changed, 0o644)
	}
	if file, err = filepath.EvalSymlinks(file); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	saved, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if bytes.Contains(saved, []byte("\r\n")) {
		changed = bytes.ReplaceAll(changed, []byte("\n"), []byte("\r\n"))
	}
	return textfile.Replace(file, changed, info.Mode().Perm())
}

// Format lays out text, which has passed [hclfile.CheckSyntax], in the standard way.
func Format(text []byte) []byte {
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(bytes.Clone(text), '\n')
	}
	return hclwrite.Format(text)
}

const fileName = "agent.hcl"

func parse(text []byte) (*hclwrite.File, error) {
	decoded := textfile.Decode(text)
	// hclwrite has no limit on nesting.
	if err := hclfile.CheckSyntax(fileName, decoded); err != nil {
		return nil, err
	}
	file, diags := hclwrite.ParseConfig(Format([]byte(decoded)), fileName, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return file, nil
}

// appendBlock adds block to the file, after a blank line.
func appendBlock(file *hclwrite.File, block *hclwrite.Block) {
	if text := file.Bytes(); len(text) > 0 && !bytes.HasSuffix(text, []byte("\n\n")) {
		file.Body().AppendNewline()
	}
	file.Body().AppendBlock(block)
}

// finish refuses a result that could not be read again.
func finish(file *hclwrite.File, w *writer) ([]byte, error) {
	if w.err != nil {
		return nil, w.err
	}
	text := file.Bytes()
	if err := hclfile.CheckSyntax(fileName, string(text)); err != nil {
		return nil, err
	}
	return text, nil
}

// unfold spreads a block that is written on one line over three, since only
// then can hclwrite add to it. It leaves a text that does not parse alone.
func unfold(text []byte, kind, label string) []byte {
	text = []byte(textfile.Decode(text))
	body, _ := hclfile.Parse(fileName, text)
	if body == nil {
		return text
	}
	for _, block := range body.Blocks {
		if block.Type != kind || !slices.Equal(block.Labels, []string{label}) {
			continue
		}
		from, to := block.OpenBraceRange.End, block.CloseBraceRange.Start
		oneLine := from.Line == to.Line
		for _, attribute := range block.Body.Attributes {
			oneLine = oneLine || attribute.SrcRange.Start.Line == from.Line
		}
		if !oneLine {
			return text
		}
		inside := bytes.TrimSpace(text[from.Byte:to.Byte])
		if len(inside) > 0 {
			inside = slices.Concat(inside, []byte("\n"))
		}
		return slices.Concat(text[:from.Byte], []byte("\n"), inside, text[to.Byte:])
	}
	return text
}
