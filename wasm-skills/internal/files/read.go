// Package files is the file.* skills, but for file.edit.
package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

const (
	firstPart    = 16 << 10 // of a file that is then streamed: enough to tell whether it is binary
	usualLimit   = 1 << 20
	pictureLimit = 3_750_000       // the largest that models take; part of one is of no use
	noLimit      = math.MaxInt - 1 // one more byte is read, to see whether anything follows
)

// ReadParams are the params of file.read.
type ReadParams struct {
	Path    string `json:"path"`
	Lines   string `json:"lines"`
	Numbers bool   `json:"numbers"`
	Offset  int64  `json:"offset"`
	Limit   *int   `json:"limit"`
}

// Read is file.read. It holds one page at most, however large the file is.
func Read(c *sdk.Call, p ReadParams) error {
	page := skillio.Page{Offset: p.Offset, Limit: *cmp.Or(p.Limit, new(usualLimit))}
	if err := page.Check(); err != nil {
		return err
	}
	input, err := skillio.Open(c, p.Path)
	if err != nil {
		return err
	}
	defer input.Close()
	if p.Lines != "" || p.Numbers {
		return readLines(c, input, p, page.Limit)
	}
	return readPage(c, input, p, page)
}

func readPage(c *sdk.Call, input io.Reader, p ReadParams, page skillio.Page) error {
	if err := skip(input, p.Offset); err != nil {
		return skillio.Explain(p.Path, err)
	}
	data, err := io.ReadAll(io.LimitReader(input, int64(min(cmp.Or(page.Limit, firstPart), noLimit))+1))
	if err != nil {
		return skillio.Explain(p.Path, err)
	}
	if len(data) == 0 && p.Path == "" && p.Offset == 0 {
		return skillio.ErrNoInput()
	}
	switch name := skillio.Name(p.Path); {
	case isPicture(data) && p.Limit == nil && p.Offset == 0:
		rest, err := io.ReadAll(io.LimitReader(input, int64(pictureLimit+1-len(data))))
		if err != nil {
			return skillio.Explain(p.Path, err)
		}
		if data = append(data, rest...); len(data) <= pictureLimit {
			page.Limit = pictureLimit
		} else {
			c.Notef("%s is a picture of more than the %d bytes that a model takes; make a smaller copy", name, pictureLimit)
		}
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		c.Notef("%s is UTF-16; --lines reads it as text", name)
	case skillio.IsBinary(data) && !isPicture(data):
		c.Notef("%s is binary", name)
	}
	if err := page.PrintRest(c, data); err != nil || page.Limit > 0 {
		return err
	}
	_, err = io.Copy(c.Stdout, input)
	return err
}

func isPicture(data []byte) bool {
	at := func(offset int, signature string) bool {
		return bytes.HasPrefix(data[min(offset, len(data)):], []byte(signature))
	}
	return skillio.IsBinary(data) && (at(0, "\x89PNG") || at(0, "\xff\xd8\xff") || at(0, "GIF8") || at(0, "RIFF") && at(8, "WEBP"))
}

func skip(input io.Reader, n int64) error {
	if n == 0 {
		return nil
	}
	if file, ok := input.(io.Seeker); ok {
		_, err := file.Seek(n, io.SeekStart)
		return err
	}
	_, err := io.Copy(io.Discard, io.LimitReader(input, n))
	return err
}

func readLines(c *sdk.Call, input io.Reader, p ReadParams, limit int) error {
	if p.Offset != 0 {
		return sdk.Usagef("--offset counts bytes; with --lines or --numbers, start at a line: --lines 100-")
	}
	first, last, err := parseRange(p.Lines)
	if err != nil {
		return err
	}
	text, err := textReader(p.Path, input)
	if err != nil {
		return err
	}
	room := min(cmp.Or(limit, noLimit), noLimit)
	var line []byte
	for number := 1; number <= last; number++ {
		line, err = nextLine(text, line[:0], room+1)
		switch {
		case err != nil:
			return skillio.Explain(p.Path, err)
		case len(line) == 0 && number <= first && p.Lines != "":
			return fmt.Errorf("%s has only %s", skillio.Name(p.Path), skillio.Count(number-1, "line"))
		case len(line) == 0:
			return nil
		case number < first:
			continue
		case len(line) > room && number > first:
			c.Notef("cut after line %d; get the rest with --lines %s, or raise --limit", number-1, formatRange(number, last))
			return nil
		}
		if p.Numbers {
			fmt.Fprintf(c.Stdout, "%6d\t", number)
		}
		if len(line) > room {
			_, err := c.Stdout.Write(line[:skillio.RuneStart(line, room)])
			c.Notef("cut inside line %d; raise --limit, or read by bytes with --offset", number)
			return err
		}
		if _, err := c.Stdout.Write(line); err != nil {
			return err
		}
		room -= len(line)
	}
	return nil
}

// textReader decodes input and refuses it if it is binary.
func textReader(path string, input io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(skillio.Decode(input), 16<<10)
	head, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, skillio.Explain(path, err)
	}
	if skillio.IsBinary(head) {
		return nil, skillio.ErrBinary(path)
	}
	return text, nil
}

// nextLine consumes a line and appends at most keep bytes of it, with its
// end, to line. At the end of the input it appends nothing.
func nextLine(text *bufio.Reader, line []byte, keep int) ([]byte, error) {
	for {
		part, err := text.ReadSlice('\n')
		line = append(line, part[:min(len(part), keep-len(line))]...)
		if err == nil || errors.Is(err, io.EOF) {
			return line, nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
}

// parseRange reads "10-20", "10-", "-20" or "10"; ":" and "," may stand for "-".
func parseRange(text string) (first, last int, err error) {
	from, to := text, text
	if i := strings.IndexAny(text, "-:,"); i >= 0 {
		from, to = text[:i], text[i+1:]
	}
	first, last = lineNumber(from, 1), lineNumber(to, math.MaxInt)
	if first < 1 || last < first {
		return 0, 0, sdk.Usagef("--lines %q is not a range; write 10-20, 10- or 10, counting from 1", text)
	}
	return first, last, nil
}

// lineNumber returns 0 if text is no number.
func lineNumber(text string, ifEmpty int) int {
	if text = strings.TrimSpace(text); text == "" {
		return ifEmpty
	}
	n, _ := strconv.Atoi(text)
	return n
}

func formatRange(first, last int) string {
	if last == math.MaxInt {
		return fmt.Sprintf("%d-", first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}
