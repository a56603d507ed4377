package edit

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"cordon/wasm-skills/internal/skillio"
	"cordon/wasm-skills/sdk"
)

const nameTheEncoding = "name its encoding, such as --encoding windows-1252 or --encoding gbk"

// namedEncoding leaves the bytes as they are for UTF-8, and for no name.
func namedEncoding(name string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(name)
	switch {
	case name == "" || named == unicode.UTF8:
		return encoding.Nop, nil
	case err != nil:
		return nil, sdk.Usagef("unknown encoding %q; use a name such as windows-1252, gbk, shift_jis or utf-16le", name)
	}
	return named, nil
}

// markedEncoding returns what a byte-order mark announces, or nil. The mark stays in the text.
func markedEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte(byteOrderMark)):
		return encoding.Nop
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// editIn makes a change to data, and keeps every byte that the change does not touch.
func editIn(encodingName string, data []byte, edit change) (after []byte, summary string, err error) {
	form := markedEncoding(data)
	if form == nil {
		if form, err = namedEncoding(encodingName); err != nil {
			return nil, "", err
		}
	}
	before, _ := form.NewDecoder().Bytes(data) // what it cannot read fails the next test
	if again, err := form.NewEncoder().Bytes(before); err != nil || !bytes.Equal(again, data) {
		return nil, "", errors.New("it has bytes that this encoding would not keep; check --encoding")
	}
	if skillio.IsBinary(before) {
		return nil, "", errors.New("it is binary; if it is text, " + nameTheEncoding)
	}
	text, hasMark := bytes.CutPrefix(before, []byte(byteOrderMark))
	changed, summary, err := edit(string(text))
	if line := skillio.InvalidLine(string(text)); line > 0 && encodingName == "" {
		if err != nil {
			err = fmt.Errorf("%w\nIt is not UTF-8 at line %d: to match more than ASCII, %s", err, line, nameTheEncoding)
		} else if addsUTF8(string(text), changed) {
			err = fmt.Errorf("it is not UTF-8 at line %d, and the new text is; %s", line, nameTheEncoding)
		}
	}
	if err != nil {
		return nil, "", err
	}
	if hasMark {
		changed = byteOrderMark + changed
	}
	if after, err = form.NewEncoder().Bytes([]byte(changed)); err != nil {
		return nil, "", fmt.Errorf("the new text has a character that %s lacks", encodingName)
	}
	return after, summary, nil
}

// addsUTF8 reports whether after has a character beyond ASCII more often than before has.
func addsUTF8(before, after string) bool {
	spare := map[rune]int{}
	for _, r := range strings.ToValidUTF8(before, "") {
		if r >= utf8.RuneSelf {
			spare[r]++
		}
	}
	for _, r := range strings.ToValidUTF8(after, "") {
		if r >= utf8.RuneSelf {
			if spare[r]--; spare[r] < 0 {
				return true
			}
		}
	}
	return false
}
