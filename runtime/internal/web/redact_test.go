package web

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

func TestWideTextIsRedacted(t *testing.T) {
	utf16 := []encoding.Encoding{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	all := append(utf16, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM))
	for _, test := range []struct {
		secret, echo string
		encodings    []encoding.Encoding
	}{
		{token, token, all}, {token, strings.ToUpper(url.QueryEscape(token)), all}, {"a-b-c", "a-b-c", all},
		{token, base64.StdEncoding.EncodeToString([]byte(token)), all}, {"pässwörd-密码", "pässwörd-密码", utf16},
	} {
		for _, e := range test.encodings {
			wide, _ := e.NewEncoder().Bytes([]byte("中 " + test.echo + " 文"))
			got, _ := e.NewDecoder().Bytes(newRedactor(map[string]string{"s": test.secret}).bytes(wide))
			if string(got) != "中 [redacted] 文" {
				t.Errorf("%s in %v became %q", test.echo, e, got)
			}
		}
	}
}

// pieces gives its data out in reads of one size.
type pieces struct {
	data []byte
	size int
}

func (p *pieces) Read(to []byte) (int, error) {
	if len(p.data) == 0 {
		return 0, io.EOF
	}
	n := copy(to, p.data[:min(len(p.data), p.size)])
	p.data = p.data[n:]
	return n, nil
}

func TestStreamIsRedactedAsAWholeIs(t *testing.T) {
	r := newRedactor(map[string]string{"a": token, "b": "other-Secret9"})
	unsifted := *r
	unsifted.sieve = nil
	parts := rapid.SampledFrom([]string{
		token + ".", url.QueryEscape(token) + " ", "OTHER%2dSECRET9;", string(widen(token, 1)) + "\x00 ", token[:9],
		"\n", "x", "\x00\xff", strings.Repeat("-", r.longest-7),
	})
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(strings.Join(rapid.SliceOfN(parts, 0, 12).Draw(t, "parts"), ""))
		size := rapid.SampledFrom([]int{3, 17, 100, 999}).Draw(t, "size")
		got, err := io.ReadAll(r.reader(&pieces{data, size}))
		if want := unsifted.bytes(data); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestBrokenStreamKeepsBackThePartOfASecret(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("line\n"+token[:12]), iotest.ErrReader(io.ErrUnexpectedEOF))
	if got, err := io.ReadAll(newRedactor(map[string]string{"a": token}).reader(broken)); string(got) != "line\n" || err == nil {
		t.Errorf("got %q, %v", got, err)
	}
}
