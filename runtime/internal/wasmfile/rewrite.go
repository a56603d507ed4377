package wasmfile

import (
	"bytes"
	"encoding/binary"
	"strconv"
)

// The two globals that we add come after the module's own.
func (m *module) memoryGrown() uint32 { return m.globals }
func (m *module) tableGrown() uint32  { return m.globals + 1 }

// checkGlobal keeps a module from naming them, which the compiler would let pass.
func (m *module) checkGlobal(r *reader, index uint32) {
	if index >= m.globals {
		r.fail("it uses global %d, but defines only %d", index, m.globals)
	}
}

// limitTables gives every table a maximum of at most MaxTableEntries.
func (m *module) limitTables(r *reader) {
	var tables []byte
	r.each("tables", maxTables, func() {
		element := r.valueType()
		initial, most := r.limits()
		if initial > MaxTableEntries {
			r.fail("it declares a table of %d entries; the limit is %d", initial, MaxTableEntries)
		}
		m.openTables = append(m.openTables, most > MaxTableEntries)
		tables = appendNumber(appendNumber(append(tables, element, 1), initial), min(most, MaxTableEntries))
	})
	m.sections[sectionTable] = extendVector(nil, len(m.openTables), tables)
}

// guardCode checks every function body, guards its grow instructions and shortens its jumps.
func (m *module) guardCode(r *reader) {
	code := make([]byte, 0, len(r.rest)+1024)
	var guarded, threaded []byte
	var allLocals uint64
	r.each("functions", maxFunctions, func() {
		body := r.part(r.sized())
		whole := body.rest
		var locals uint64
		body.each("groups of locals", maxLocals, func() {
			locals += uint64(body.u32())
			body.valueType()
		})
		allLocals += locals
		if locals > maxLocals {
			r.fail("a function declares %d locals; the limit is %d", locals, maxLocals)
		} else if allLocals > maxAllLocals {
			r.fail("its functions declare more than the limit of %d locals", maxAllLocals)
		}

		declared, copied := body.since(whole), body.rest
		guarded = guarded[:0]
		for body.more() {
			op, index := body.instruction()
			if op == opGlobalGet || op == opGlobalSet {
				m.checkGlobal(r, index)
			}
			if global, guard := m.inspect(op, index); guard {
				guarded = appendGuard(append(guarded, body.since(copied)...), global)
				copied = body.rest
			}
		}
		guarded = append(guarded, copied...)
		threaded = appendThreaded(append(threaded[:0], declared...), guarded)
		code = appendSized(code, threaded)
		m.bodies++
	})
	m.sections[sectionCode] = extendVector(nil, int(m.bodies), code)
}

// inspect notes what an instruction can change, and says whether it needs a guard.
func (m *module) inspect(op, index uint32) (global uint32, guard bool) {
	switch op {
	case opMemoryGrow:
		return m.memoryGrown(), m.openMemory
	case opTableGrow:
		m.hiddenState = true
		return m.tableGrown(), uint64(index) < uint64(len(m.openTables)) && m.openTables[index]
	case opMemoryInit:
		m.namesSegments = true
	case opDataDrop:
		m.namesSegments, m.hiddenState = true, true
	case opTableSet, opTableInit, opTableCopy, opTableFill, opElemDrop,
		opRefFunc: // wazero keeps every reference that it makes for as long as the instance
		m.hiddenState = true
	}
	return 0, false
}

// appendGuard follows a grow instruction: it keeps the result in global, and
// traps if that is -1. A guest thus stops at our limit, and the worker can tell why.
func appendGuard(b []byte, global uint32) []byte {
	const minusOne = 0x7f
	b = appendNumber(append(b, opGlobalSet), global)
	b = appendNumber(append(b, opGlobalGet), global)
	b = append(b, opI32Const, minusOne, opI32Eq, opIf, noResult, opUnreachable, opEnd)
	return appendNumber(append(b, opGlobalGet), global)
}

func (m *module) rewrite() Prepared {
	zeroGlobal := []byte{typeI32, 1, opI32Const, 0, opEnd}
	m.sections[sectionGlobal] = extendVector(m.sections[sectionGlobal], 2, bytes.Repeat(zeroGlobal, 2))

	var exports []byte
	added := 0
	export := func(name string, kind byte, index uint32) {
		exports = appendNumber(append(appendSized(exports, []byte(name)), kind), index)
		added++
	}
	export(MemoryGrown, kindGlobal, m.memoryGrown())
	export(TableGrown, kindGlobal, m.tableGrown())
	if m.start != nil {
		export(StartFunction, kindFunction, *m.start)
		m.sections[sectionStart] = nil
	}
	if !m.hiddenState {
		for i, global := range append(m.mutable, m.memoryGrown(), m.tableGrown()) {
			export(StatePrefix+strconv.Itoa(i), kindGlobal, global)
		}
	}
	m.sections[sectionExport] = extendVector(m.sections[sectionExport], added, exports)

	code := m.encode()
	emptyBody := []byte{3, 0, opUnreachable, opEnd}
	m.sections[sectionCode] = extendVector(nil, int(m.bodies), bytes.Repeat(emptyBody, int(m.bodies)))
	return Prepared{Code: code, Outline: m.encode()}
}

func (m *module) encode() []byte {
	b := []byte(header)
	for _, id := range sectionOrder {
		if m.sections[id] != nil {
			b = appendSized(append(b, id), m.sections[id])
		}
	}
	return b
}

// extendVector returns vector, which is checked or nil, with count more items.
func extendVector(vector []byte, count int, items []byte) []byte {
	had, width := binary.Uvarint(vector)
	b := binary.AppendUvarint(nil, had+uint64(count))
	return append(append(b, vector[width:]...), items...)
}

func appendNumber(b []byte, n uint32) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendSized(b, content []byte) []byte {
	return append(appendNumber(b, uint32(len(content))), content...)
}
