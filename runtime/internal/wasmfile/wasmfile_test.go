package wasmfile

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"pgregory.net/rapid"
)

// parts are the sections of a small command. A test replaces some of them.
type parts map[byte]string

func (changed parts) assemble() []byte {
	all := parts{
		sectionType:     "\x01\x60\x00\x00",
		sectionFunction: "\x01\x00",
		sectionExport:   "\x01\x06_start\x00\x00",
		sectionCode:     code("\x00\x0b"),
	}
	b := []byte(header)
	for _, id := range sectionOrder {
		content, ok := changed[id]
		if !ok {
			content = all[id]
		}
		if content != "" {
			b = appendSized(append(b, id), []byte(content))
		}
	}
	return b
}

func code(body string) string { return string(appendSized([]byte{1}, []byte(body))) }
func number(n uint32) string  { return string(appendNumber(nil, n)) }

func provided(module, _ string) bool { return module == "host" }

var refusals = map[string]parts{
	"declares 100001 types":            {sectionType: number(maxTypes + 1)},
	"declares 1001 parameters":         {sectionType: "\x01\x60" + number(maxParams+1)},
	"declares 1001 imports":            {sectionImport: number(maxImports + 1)},
	"declares 1000001 functions":       {sectionFunction: number(maxFunctions + 1)},
	"declares 9 tables":                {sectionTable: number(maxTables + 1)},
	"declares 2 memories":              {sectionMemory: "\x02\x00\x00\x00\x00"},
	"declares 100001 globals":          {sectionGlobal: number(maxGlobals + 1)},
	"declares 100001 exports":          {sectionExport: number(maxExports + 1)},
	"declares 200001 element segments": {sectionElement: number(maxSegments + 1)},
	"declares 200001 data segments":    {sectionData: number(maxSegments + 1)},
	"declares 300000 data segments":    {sectionDataCount: number(300_000)},
	"declares 1048577 table elements":  {sectionElement: "\x01\x01\x00" + number(MaxTableEntries+1)},
	"a table of 1048577 entries":       {sectionTable: "\x01\x70\x00" + number(MaxTableEntries+1)},
	"declares 50001 locals":            {sectionCode: code("\x01" + number(maxLocals+1) + "\x7f\x0b")},
	"limit of 20000000 locals":         {sectionCode: number(401) + strings.Repeat(code("\x01" + number(maxLocals) + "\x7f\x0b")[1:], 401)},
	"declares 1000001 branch targets":  {sectionCode: code("\x00\x0e" + number(maxBranchTargets+1))},
	"declares 90 types in 0 bytes":     {sectionType: number(90)},
	"is truncated":                     {sectionData: "\x01\x01" + number(1<<31)},
	"does not fit 32 bits":             {sectionType: "\xff\xff\xff\xff\x7f"},
	"longer than its contents":         {sectionFunction: "\x01\x00\x00"},
	"shared or 64-bit":                 {sectionMemory: "\x01\x03\x01\x01"},
	"instruction 0xfe":                 {sectionCode: code("\x00\xfe\x03\x00\x0b")},
	`imports "other.f"`:                {sectionImport: "\x01\x05other\x01f\x00\x00"},
	`imports "host.m"`:                 {sectionImport: "\x01\x04host\x01m\x02\x00\x01"},
	"are reserved":                     {sectionExport: "\x01\x08cordon:x\x00\x00"},
	"exports neither":                  {sectionExport: ""},
	"not a function that it defines":   {sectionExport: "\x01\x06_start\x00\x09"},
	"wrong type":                       {sectionType: "\x01\x60\x01\x7f\x00"},
	// These name the globals that would be added.
	"uses global 0": {sectionCode: code("\x00\x41\x7f\x24\x00\x0b")},
	"uses global 1": {sectionExport: "\x02\x06_start\x00\x00\x01g\x03\x01"},
}

func TestRefusalsNameTheCause(t *testing.T) {
	for cause, module := range refusals {
		if _, err := Prepare(module.assemble(), provided); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if CheckSize(make([]byte, MaxSize+1)) == nil {
		t.Error("a module over the size limit passed")
	}
}

var full = parts{
	sectionImport:    "\x01\x04host\x01f\x00\x00",
	sectionTable:     "\x01\x70\x00\x01",
	sectionMemory:    "\x01\x00\x01",
	sectionGlobal:    "\x01\x7e\x01\x42\x05\x0b",
	sectionExport:    "\x01\x06_start\x00\x01",
	sectionStart:     "\x01",
	sectionElement:   "\x01\x00\x41\x00\x0b\x01\x01",
	sectionDataCount: "\x01",
	sectionCode:      code("\x01\x02\x7f" + "\x41\x01\x40\x00\x1a" + "\x02\x40\x41\x00\x0e\x01\x00\x00\x0b" + "\xd0\x70\x41\x01\xfc\x0f\x00\x1a" + "\x23\x00\x24\x00\x0b"),
	sectionData:      "\x01\x00\x41\x00\x0b\x02hi",
}

func TestEveryTruncationIsRefusedOrComplete(t *testing.T) {
	binary := full.assemble()
	if _, err := Prepare(binary, provided); err != nil {
		t.Fatal(err)
	}
	for size := range len(binary) {
		if prepared, err := Prepare(binary[:size], provided); err == nil && validate(prepared.Code) == nil {
			t.Errorf("the first %d bytes passed", size)
		}
	}
}

func validate(binary []byte) error {
	ctx := context.Background()
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(ctx)
	_, err := engine.CompileModule(ctx, binary)
	return err
}

// FuzzPrepare checks that rewriting neither breaks a module nor grows it much.
func FuzzPrepare(f *testing.F) {
	f.Add(parts{}.assemble())
	f.Add(full.assemble())
	f.Add(parts{sectionCode: code("\x01\x01\x7f" + goJump)}.assemble())
	f.Add(parts{sectionMemory: "\x01\x00\x01", sectionData: "\x02\x00\x41\x00\x0b\x02hi\x00\x41\x08\x0b\x01!"}.assemble())
	for _, module := range refusals {
		if binary := module.assemble(); len(binary) < 200 {
			f.Add(binary)
		}
	}
	f.Fuzz(func(t *testing.T, binary []byte) {
		prepared, err := Prepare(binary, provided)
		if err != nil {
			return
		}
		if len(prepared.Code) > 16*len(binary)+200 {
			t.Errorf("%d bytes became %d", len(binary), len(prepared.Code))
		}
		// Custom sections are never checked, so wazero must not see them.
		m := new(module)
		m.split(&reader{rest: binary[len(header):], err: &err})
		if validate(m.encode()) != nil {
			return
		}
		for _, rewritten := range [][]byte{prepared.Code, prepared.Outline} {
			if err := validate(rewritten); err != nil {
				t.Errorf("a valid module was broken: %v", err)
			}
		}
	})
}

func TestJoiningDataKeepsTheMemory(t *testing.T) {
	ctx := context.Background()
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(ctx)
	// firstMemory is nil if a segment is out of bounds.
	firstMemory := func(binary []byte) []byte {
		instance, err := engine.InstantiateWithConfig(ctx, binary, wazero.NewModuleConfig())
		if err != nil {
			return nil
		}
		defer instance.Close(ctx)
		memory, _ := instance.Memory().Read(0, 1<<16)
		return memory
	}
	shrunk := 0
	rapid.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOfN(rapid.SampledFrom([]int{-5, -40, 0, 1, 2, 3, 4, 60, 300, 32700}), 0, 8).Draw(t, "steps")
		data, at := []byte{byte(len(steps))}, 0
		for _, step := range steps {
			at += step
			if at < 0 {
				data = append(data, 0, opI32Const, byte(max(at, -64))&0x7f)
			} else {
				data = appendAddress(append(data, 0, opI32Const), uint32(at))
			}
			content := rapid.SliceOfN(rapid.Byte(), 0, 6).Draw(t, "content")
			data, at = appendSized(append(data, opEnd), content), at+len(content)
		}
		binary := parts{sectionMemory: "\x01\x00\x01", sectionData: string(data)}.assemble()
		prepared, err := Prepare(binary, provided)
		if err != nil || !bytes.Equal(firstMemory(prepared.Code), firstMemory(binary)) {
			t.Fatalf("the memory differs, or %v", err)
		}
		if !bytes.HasSuffix(prepared.Code, data) {
			shrunk++
		}
	})
	if shrunk == 0 {
		t.Error("no segments were ever joined")
	}
}

func TestSegmentsThatCodeNamesAreNotJoined(t *testing.T) {
	const data = "\x02\x00\x41\x00\x0b\x01a\x00\x41\x02\x0b\x01b"
	for body, joined := range map[string]bool{"": true, "\xfc\x09\x01": false, "\x41\x00\x41\x00\x41\x00\xfc\x08\x01\x00": false} {
		prepared, err := Prepare(parts{sectionMemory: "\x01\x00\x01", sectionDataCount: "\x02", sectionCode: code("\x00" + body + "\x0b"), sectionData: data}.assemble(), provided)
		if err != nil || validate(prepared.Code) != nil || bytes.HasSuffix(prepared.Code, []byte("a\x00b")) != joined {
			t.Errorf("with the code %q: got %q, %v", body, prepared.Code, err)
		}
	}
}
