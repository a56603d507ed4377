// Package wasmfile checks a WebAssembly binary before the compiler sees it, and
// rewrites it so that a worker can limit, reset and quickly load it.
//
// It does not check types: the compiler does. It refuses what would cost the
// compiler far more than the file's size, in time proportional to that size.
package wasmfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// Limits on a module.
const (
	MaxSize         = 128 << 20
	MaxTableEntries = 1 << 20 // in each table, at the start or by growing

	maxTypes         = 100_000
	maxParams        = 1_000
	maxImports       = 1_000
	maxFunctions     = 1_000_000
	maxTables        = 8
	maxGlobals       = 100_000
	maxExports       = 100_000
	maxSegments      = 200_000
	maxLocals        = 50_000
	maxAllLocals     = 20_000_000
	maxBranchTargets = 1_000_000
	maxMemoryPages   = 1 << 16
)

// The entry points of a guest.
const (
	CommandEntry = "_start"
	ReactorEntry = "cordon_run"
	ReactorInit  = "_initialize"
)

// The exports that [Prepare] adds.
const (
	// StartFunction replaces the start section, so that instantiating runs no code.
	StartFunction = reserved + "start"
	// MemoryGrown and TableGrown are i32 globals that are -1 after the trap
	// with which a prepared module stops when it grows past our limits.
	MemoryGrown = reserved + "memory"
	TableGrown  = reserved + "table"
	// StatePrefix followed by 0, 1, … names every mutable global. They are
	// exported only if, with the memory, they are all that the module can change.
	StatePrefix = reserved + "state:"

	reserved = "cordon:"
)

const (
	header = "\x00asm\x01\x00\x00\x00"

	typeI32       = 0x7f
	typeV128      = 0x7b
	typeFuncref   = 0x70
	typeExternref = 0x6f

	kindFunction = 0
	kindGlobal   = 3
)

const (
	sectionCustom = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag
)

var sectionOrder = [...]byte{
	sectionType, sectionImport, sectionFunction, sectionTable, sectionMemory, sectionGlobal,
	sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
}

// Prepared is a checked module, without its custom sections.
type Prepared struct {
	// Code is what to compile.
	Code []byte
	// Outline is Code with every function body emptied. Beside Code's machine
	// code it is all that is needed to run, and far quicker to decode.
	Outline []byte
}

type signature struct{ params, results []byte }

// module is what has been learnt of a binary so far.
type module struct {
	sections  [sectionDataCount + 1][]byte
	types     []signature
	functions []uint32 // the type of each, imports first
	globals   uint32
	mutable   []uint32 // the globals that can change
	start     *uint32
	bodies    uint32
	library   bool

	// A memory or table is open-ended if our limit comes before its own.
	openMemory bool
	openTables []bool
	// hiddenState is set if code can change something that a worker cannot restore.
	hiddenState bool
	// namesSegments is set if code refers to a data segment by its number.
	namesSegments bool
}

// Prepare checks and rewrites binary. provided says whether the host has a
// function. An error reads on from "the module is refused: ".
func Prepare(binary []byte, provided func(module, name string) bool) (Prepared, error) {
	return new(module).prepare(binary, provided)
}

// PrepareLibrary is [Prepare] for a module that has no entry point.
func PrepareLibrary(binary []byte, provided func(module, name string) bool) (Prepared, error) {
	return (&module{library: true}).prepare(binary, provided)
}

func (m *module) prepare(binary []byte, provided func(module, name string) bool) (Prepared, error) {
	if err := checkHeader(binary); err != nil {
		return Prepared{}, err
	}
	var err error
	file := &reader{rest: binary[len(header):], err: &err}
	m.split(file)
	for _, id := range sectionOrder {
		if m.sections[id] == nil {
			continue
		}
		r := file.part(m.sections[id])
		m.read(id, r, provided)
		if r.more() {
			r.fail("section %d is longer than its contents", id)
		}
		if err != nil {
			break
		}
	}
	if m.sections[sectionExport] == nil {
		file.fail("%w", errNoEntry)
	}
	if err != nil {
		return Prepared{}, err
	}
	return m.rewrite(), nil
}

// CheckSize refuses a binary of more than [MaxSize] bytes.
func CheckSize(binary []byte) error {
	if len(binary) > MaxSize {
		return fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)
	}
	return nil
}

func checkHeader(binary []byte) error {
	switch {
	case !bytes.HasPrefix(binary, []byte(header[:4])):
		return errors.New("it is not a WebAssembly binary; build it for WASI preview 1 (wasip1)")
	case len(binary) < len(header):
		return errTruncated
	case binary[6] == 1:
		return errors.New("it is a component; build a core module for WASI preview 1 (wasip1)")
	case !bytes.HasPrefix(binary, []byte(header)):
		return errors.New("it is not in version 1 of the WebAssembly binary format")
	}
	return CheckSize(binary)
}

func (m *module) split(r *reader) {
	ahead := sectionOrder[:]
	for r.more() {
		id, body := r.byte(), r.sized()
		if id == sectionCustom {
			continue
		}
		if id == sectionTag {
			r.fail("it uses exception handling (a tag section), which is not in WebAssembly 2.0; build it without exceptions")
			return
		}
		at := bytes.IndexByte(ahead, id)
		if at < 0 {
			r.fail("section %d is repeated, out of order or not in WebAssembly 2.0", id)
			return
		}
		m.sections[id], ahead = body, ahead[at+1:]
	}
}

func (m *module) read(id byte, r *reader, provided func(module, name string) bool) {
	switch id {
	case sectionType:
		r.each("types", maxTypes, func() { m.readType(r) })
	case sectionImport:
		r.each("imports", maxImports, func() { m.readImport(r, provided) })
	case sectionFunction:
		r.each("functions", maxFunctions, func() { m.functions = append(m.functions, r.u32()) })
	case sectionTable:
		m.limitTables(r)
	case sectionMemory:
		r.each("memories", 1, func() {
			_, most := r.limits()
			m.openMemory = most >= maxMemoryPages
		})
	case sectionGlobal:
		r.each("globals", maxGlobals, func() { m.readGlobal(r) })
	case sectionExport:
		m.readExports(r)
	case sectionStart:
		m.start = new(r.u32())
		m.checkEntry(r, "start function", *m.start, false)
	case sectionElement:
		r.each("element segments", maxSegments, func() { readElements(r) })
	case sectionDataCount:
		if n := r.u32(); n > maxSegments {
			r.fail("it declares %d data segments; the limit is %d", n, maxSegments)
		}
	case sectionCode:
		m.guardCode(r)
	case sectionData:
		m.joinData(r)
	}
}

func (m *module) readType(r *reader) {
	if form := r.byte(); form != 0x60 {
		r.fail("it declares a type of the form %#x, which is not in WebAssembly 2.0", form)
	}
	var s signature
	r.each("parameters", maxParams, func() { s.params = append(s.params, r.valueType()) })
	r.each("results", maxParams, func() { s.results = append(s.results, r.valueType()) })
	m.types = append(m.types, s)
}

func (m *module) readImport(r *reader, provided func(module, name string) bool) {
	from, name, kind := string(r.sized()), string(r.sized()), r.byte()
	if kind != kindFunction || !provided(from, name) {
		r.fail("it imports %.100q, which Cordon does not provide; only functions of wasi_snapshot_preview1 and cordon_v1 can be imported", from+"."+name)
	}
	m.functions = append(m.functions, r.u32())
}

func (m *module) readGlobal(r *reader) {
	if t, mutable := r.valueType(), r.byte(); mutable != 0 {
		m.mutable = append(m.mutable, m.globals)
		if t <= typeV128 { // vectors and references cannot be set from outside
			m.hiddenState = true
		}
	}
	r.expression()
	m.globals++
}

var errNoEntry = errors.New("it exports neither " + CommandEntry + " nor " + ReactorEntry + "; build it as a WASI command or a Cordon reactor")

func (m *module) readExports(r *reader) {
	runnable := m.library
	r.each("exports", maxExports, func() {
		name, kind, index := string(r.sized()), r.byte(), r.u32()
		switch {
		case strings.HasPrefix(name, reserved):
			r.fail("it exports %.100q, but names that begin with %q are reserved", name, reserved)
		case kind == kindGlobal:
			m.checkGlobal(r, index)
		case kind == kindFunction && (name == CommandEntry || name == ReactorEntry || name == ReactorInit):
			m.checkEntry(r, name, index, name == ReactorEntry)
			runnable = runnable || name != ReactorInit
		}
	})
	if !runnable {
		r.fail("%w", errNoEntry)
	}
}

func (m *module) checkEntry(r *reader, name string, function uint32, mayReturnStatus bool) {
	if uint64(function) >= uint64(len(m.functions)) || uint64(m.functions[function]) >= uint64(len(m.types)) {
		r.fail("its %s is not a function that it defines", name)
		return
	}
	s := m.types[m.functions[function]]
	returnsStatus := mayReturnStatus && bytes.Equal(s.results, []byte{typeI32})
	if len(s.params) > 0 || len(s.results) > 0 && !returnsStatus {
		r.fail("its %s has the wrong type: it takes no parameters, and only %s may return an i32", name, ReactorEntry)
	}
}

func readElements(r *reader) {
	const notActive, explicitTable, expressions = 1, 2, 4
	flags := r.u32()
	if flags&notActive == 0 {
		if flags&explicitTable != 0 {
			r.u32()
		}
		r.expression()
	}
	if flags&(notActive|explicitTable) != 0 {
		r.byte() // the type of the elements
	}
	element := r.skipNumber
	if flags&expressions != 0 {
		element = r.expression
	}
	r.each("table elements", MaxTableEntries, element)
}
