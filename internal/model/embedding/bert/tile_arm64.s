#include "textflag.h"

#define CLEAR_ROW(w, x, y, z) \
	VEOR w.B16, w.B16, w.B16; \
	VEOR x.B16, x.B16, x.B16; \
	VEOR y.B16, y.B16, y.B16; \
	VEOR z.B16, z.B16, z.B16

// V16 to V19 hold a row of b. ADD_ROW adds them, times one number of a, to a row of the tile.
#define ADD_ROW(factor, w, x, y, z) \
	VLD1R (factor), [V20.S4];   \
	ADD   R5<<2, factor;        \
	VFMLA V16.S4, V20.S4, w.S4; \
	VFMLA V17.S4, V20.S4, x.S4; \
	VFMLA V18.S4, V20.S4, y.S4; \
	VFMLA V19.S4, V20.S4, z.S4

#define STORE_ROW(w, x, y, z) \
	VST1 [w.S4, x.S4, y.S4, z.S4], (R0); \
	ADD  R3<<2, R0

// vectorTile is plainTile with NEON, for a depth of at least 1. V0 to V15 hold the tile.
TEXT ·vectorTile(SB), NOSPLIT, $0-64
	MOVD out+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD outStep+24(FP), R3
	MOVD aRowStep+32(FP), R4
	MOVD aColumnStep+40(FP), R5
	MOVD bStep+48(FP), R6
	MOVD depth+56(FP), R7
	ADD  R4<<2, R1, R8 // the other rows of a
	ADD  R4<<2, R8, R9
	ADD  R4<<2, R9, R10

	CLEAR_ROW(V0, V1, V2, V3)
	CLEAR_ROW(V4, V5, V6, V7)
	CLEAR_ROW(V8, V9, V10, V11)
	CLEAR_ROW(V12, V13, V14, V15)

next:
	VLD1 (R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	ADD  R6<<2, R2
	ADD_ROW(R1, V0, V1, V2, V3)
	ADD_ROW(R8, V4, V5, V6, V7)
	ADD_ROW(R9, V8, V9, V10, V11)
	ADD_ROW(R10, V12, V13, V14, V15)
	SUBS $1, R7
	BNE  next

	STORE_ROW(V0, V1, V2, V3)
	STORE_ROW(V4, V5, V6, V7)
	STORE_ROW(V8, V9, V10, V11)
	STORE_ROW(V12, V13, V14, V15)
	RET
