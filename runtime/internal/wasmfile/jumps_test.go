package wasmfile

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"pgregory.net/rapid"
)

// constant is an i32.const of less than 8192.
func constant(n int) string { return string([]byte{opI32Const, byte(n) | 0x80, byte(n >> 7)}) }

const (
	head, table, set = "\x03\x40\x02\x40\x02\x40", "\x20\x00\x0e\x02\x00\x01\x00\x0b", "\x41\x01\x21\x00\x0c"
	goJump           = head + table + set + "\x01\x0b\x0b\x0b"
)

func TestAForwardJumpSkipsTheDispatcher(t *testing.T) {
	got := appendThreaded(nil, []byte(goJump))
	if want := head + "\x20\x00\x41\x00\x46\x0d\x00" + table + set + "\x00\x0b\x0b\x0b"; string(got) != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

// anyDispatcher draws a function of PC, whose result tells which way it went. Local 1 holds
// that, and local 2 counts its steps. Some of its jumps only look like Go's.
func anyDispatcher(r *rapid.T) (body string, values int) {
	blocks := rapid.IntRange(1, 6).Draw(r, "blocks")
	targets := rapid.SliceOfN(rapid.ByteRange(0, byte(blocks-1)), 1, 8).Draw(r, "targets")
	targets = append(bytes.Repeat([]byte{0}, rapid.SampledFrom([]int{0, 62, 126}).Draw(r, "unused")), targets...)
	body = "\x01\x03\x7f\x03\x40" + strings.Repeat("\x02\x40", blocks) + "\x20\x00\x0e" + number(uint32(len(targets))) + string(targets) + "\x00"
	for block := range blocks {
		body += "\x0b\x20\x01" + constant(31) + "\x6c" + constant(block+1) + "\x6a\x20\x00\x6a\x21\x01"
		body += "\x20\x02\x41\x01\x6a\x22\x02\x41\x30\x4b\x04\x40\x20\x01\x0f\x0b"
		for range rapid.IntRange(0, 2).Draw(r, "jumps") {
			nesting := rapid.IntRange(0, 2).Draw(r, "nesting")
			loop := blocks - 1 - block + nesting
			pc := rapid.OneOf(rapid.Map(rapid.IntRange(max(0, len(targets)-8), len(targets)), constant), rapid.Just("\x41\x40")).Draw(r, "pc")
			local := rapid.SampledFrom([]string{"\x00", "\x00", "\x00", "\x03"}).Draw(r, "local")
			label := rapid.OneOf(rapid.Just(loop), rapid.Just(loop), rapid.IntRange(0, loop)).Draw(r, "label")
			body += strings.Repeat("\x20\x01"+constant(rapid.IntRange(1, 7).Draw(r, "bits"))+"\x71\x04\x40", nesting)
			body += pc + "\x21" + local + "\x0c" + number(uint32(label)) + strings.Repeat("\x0b", nesting)
		}
	}
	return body + "\x0b\x20\x01\x0b", len(targets)
}

func TestShorterJumpsGoTheSameWay(t *testing.T) {
	ctx := context.Background()
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(ctx)
	rapid.Check(t, func(r *rapid.T) {
		for range 10 {
			body, values := anyDispatcher(r)
			binary := parts{sectionType: "\x01\x60\x01\x7f\x01\x7f", sectionExport: "\x01\x01f\x00\x00", sectionCode: code(body)}.assemble()
			prepared, err := PrepareLibrary(binary, provided)
			if err != nil {
				r.Fatal(err)
			}
			results := func(binary []byte) (all []byte) {
				instance, err := engine.Instantiate(ctx, binary)
				if err != nil {
					r.Fatal(err)
				}
				defer instance.Close(ctx)
				for pc := range values + 1 {
					result, err := instance.ExportedFunction("f").Call(ctx, uint64(pc))
					if err != nil {
						r.Fatal(err)
					}
					all = appendNumber(all, uint32(result[0]))
				}
				return all
			}
			if !bytes.Equal(results(prepared.Code), results(binary)) {
				r.Fatalf("%x went another way as %x", binary, prepared.Code)
			}
		}
	})
}
