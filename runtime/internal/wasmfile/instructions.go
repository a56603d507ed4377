package wasmfile

// Opcodes. One that follows the prefix 0xfc is given as 0xfc00 + its number.
const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opEnd         = 0x0b
	opBr          = 0x0c
	opBrIf        = 0x0d
	opBrTable     = 0x0e
	opLocalGet    = 0x20
	opLocalSet    = 0x21
	opGlobalGet   = 0x23
	opGlobalSet   = 0x24
	opTableSet    = 0x26
	opMemoryGrow  = 0x40
	opI32Const    = 0x41
	opI32Eq       = 0x46
	opRefFunc     = 0xd2
	opMemoryInit  = 0xfc08
	opDataDrop    = 0xfc09
	opTableInit   = 0xfc0c
	opElemDrop    = 0xfc0d
	opTableCopy   = 0xfc0e
	opTableGrow   = 0xfc0f
	opTableFill   = 0xfc11
)

// noResult is the type of a block that takes and leaves nothing.
const noResult = 0x40

// instruction reads one instruction, and returns its opcode and, for those of
// globals and those after 0xfc, its last index.
func (r *reader) instruction() (op, index uint32) {
	op = uint32(r.byte())
	switch {
	case op >= 0x45 && op <= 0xc4, op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, op == 0xd1:
	case op == opGlobalGet, op == opGlobalSet:
		return op, r.u32()
	case op >= 0x20 && op <= 0x26, op >= 0x3f && op <= 0x42, op <= opIf, op == opBr, op == opBrIf, op == 0x10, op == 0xd0, op == opRefFunc:
		r.skipNumber()
	case op >= 0x28 && op <= 0x3e, op == 0x11: // loads and stores; call_indirect
		r.skipNumber()
		r.skipNumber()
	case op == opBrTable:
		r.each("branch targets", maxBranchTargets, r.skipNumber)
		r.skipNumber()
	case op == 0x1c: // select with a type
		r.each("types in a select", 1, func() { r.valueType() })
	case op == 0x43:
		r.take(4)
	case op == 0x44:
		r.take(8)
	case op == 0xfc:
		return r.bulkInstruction()
	case op == 0xfd:
		r.vectorInstruction()
	default:
		r.fail("it uses the instruction %#x, which is not in WebAssembly 2.0; build it without threads, exceptions, tail calls or GC", op)
	}
	return op, 0
}

func (r *reader) bulkInstruction() (op, index uint32) {
	op = r.u32()
	switch op {
	case 0, 1, 2, 3, 4, 5, 6, 7: // saturating conversions
	case 8, 10, 12, 14:
		r.u32()
		index = r.u32()
	case 9, 11, 13, 15, 16, 17:
		index = r.u32()
	default:
		r.fail("it uses the instruction 0xfc %d, which is not in WebAssembly 2.0", op)
	}
	return 0xfc00 + op, index
}

func (r *reader) vectorInstruction() {
	switch op := r.u32(); {
	case op <= 11, op == 92, op == 93: // loads and stores
		r.skipNumber()
		r.skipNumber()
	case op == 12, op == 13: // v128.const, i8x16.shuffle
		r.take(16)
	case op >= 21 && op <= 34: // a lane
		r.take(1)
	case op >= 84 && op <= 91: // loads and stores of a lane
		r.skipNumber()
		r.skipNumber()
		r.take(1)
	case op > 255:
		r.fail("it uses the instruction 0xfd %d, which is not in WebAssembly 2.0", op)
	}
}

// expression passes over a constant expression.
func (r *reader) expression() {
	for r.ok() {
		if op, _ := r.instruction(); op == opEnd {
			return
		}
	}
}
