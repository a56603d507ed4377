package wasmfile

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// WebAssembly has no goto, so Go's compiler begins each function with a dispatcher:
//
//	loop  block … block  local.get PC  br_table …  end  CODE  end  CODE …  end
//
// and makes every jump, of every if and for, as
//
//	i32.const N  local.set PC  br LOOP
//
// This file takes short cuts past the br_table. Each ends where the table would have led.

// maxComparisons is how many values of PC are tried one by one before the table.
const maxComparisons = 4

type dispatcher struct {
	getPC   []byte   // the instruction
	blocks  int      // how many it opens
	targets []uint32 // by PC: a block, counted from the innermost
	// likely holds the values of PC that still come by way of the dispatcher. A call brings 0.
	likely []uint32
}

// appendThreaded appends the instructions in code, which have been read once already.
func appendThreaded(b, code []byte) []byte {
	r := &reader{rest: code, err: new(error)}
	d, ok := r.dispatcher()
	if !ok {
		return append(b, code...)
	}
	b = append(b, r.since(code)...)
	table := r.rest
	r.instruction()
	r.instruction()
	start := len(b)
	b = append(b, r.since(table)...)
	b = d.appendBody(b, r)
	return slices.Insert(b, start, d.comparisons()...)
}

// dispatcher reads up to the local.get of the one that the first loop begins.
func (r *reader) dispatcher() (d dispatcher, ok bool) {
	for r.more() && r.rest[0] != opLoop {
		r.instruction()
	}
	if !r.skip(opLoop, noResult) {
		return d, false
	}
	for r.skip(opBlock, noResult) {
		d.blocks++
	}
	ahead := r.part(r.rest)
	if op, _ := ahead.instruction(); op != opLocalGet {
		return d, false
	}
	d.getPC = ahead.since(r.rest)
	if !ahead.skip(opBrTable) {
		return d, false
	}
	ahead.each("branch targets", maxBranchTargets, func() { d.targets = append(d.targets, ahead.u32()) })
	d.likely = []uint32{0}
	return d, r.ok() && len(d.targets) > 0 && slices.Max(d.targets) < uint32(d.blocks)
}

// appendBody copies the rest of the function. A jump to a block that is still open goes straight there.
func (d *dispatcher) appendBody(b []byte, r *reader) []byte {
	setPC := append([]byte{opLocalSet}, d.getPC[1:]...)
	// Levels are counted from the loop. Those up to lowest are still the dispatcher's.
	level, lowest := d.blocks, d.blocks
	copied := r.rest
	for r.more() && lowest >= 0 {
		constant := r.rest[1:]
		switch op, _ := r.instruction(); op {
		case opBlock, opLoop, opIf:
			level++
		case opEnd:
			level--
			lowest = min(lowest, level)
		case opI32Const:
			pc, width := binary.Uvarint(constant)
			negative := width <= 0 || constant[width-1]&0x40 != 0
			if negative || pc >= uint64(len(d.targets)) || !r.skip(setPC...) || !r.skip(opBr) {
				continue
			}
			before := r.since(copied)
			label, width := binary.Uvarint(r.rest)
			r.skipNumber()
			if width <= 0 || label != uint64(level) {
				continue
			}
			if target := d.blocks - int(d.targets[pc]); target <= lowest {
				b = appendNumber(append(b, before...), uint32(level-target))
				copied = r.rest
			} else if len(d.likely) < maxComparisons && !slices.Contains(d.likely, uint32(pc)) {
				d.likely = append(d.likely, uint32(pc))
			}
		}
	}
	return append(b, copied...)
}

func (d *dispatcher) comparisons() (b []byte) {
	for _, pc := range d.likely {
		target := d.targets[pc]
		b = append(append(b, d.getPC...), opI32Const)
		for ; pc >= 0x40; pc >>= 7 { // a signed number
			b = append(b, byte(pc)|0x80)
		}
		b = appendNumber(append(b, byte(pc), opI32Eq, opBrIf), target)
	}
	return b
}

// skip passes over these bytes if they come next.
func (r *reader) skip(next ...byte) (found bool) {
	r.rest, found = bytes.CutPrefix(r.rest, next)
	return found
}
