#include "textflag.h"

// Y8 and Y9 hold a row of b. ADD_ROW adds them, times one number of a, to a row of the tile.
#define ADD_ROW(factor, left, right) \
	VBROADCASTSS factor, Y10;    \
	VFMADD231PS  Y8, Y10, left;  \
	VFMADD231PS  Y9, Y10, right

#define STORE_ROW(left, right) \
	VMOVUPS left, (DI);    \
	VMOVUPS right, 32(DI); \
	LEAQ    (DI)(R8*4), DI

// vectorTile is plainTile with AVX2, for a depth of at least 1. Y0 to Y7 hold the tile.
TEXT ·vectorTile(SB), NOSPLIT, $0-64
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), BX
	MOVQ outStep+24(FP), R8
	MOVQ aRowStep+32(FP), R9
	MOVQ aColumnStep+40(FP), R10
	MOVQ bStep+48(FP), R11
	MOVQ depth+56(FP), CX
	LEAQ (R9)(R9*2), DX // three rows of a

	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y6, Y6, Y6
	VXORPS Y7, Y7, Y7

next:
	VMOVUPS (BX), Y8
	VMOVUPS 32(BX), Y9
	ADD_ROW((SI), Y0, Y1)
	ADD_ROW((SI)(R9*4), Y2, Y3)
	ADD_ROW((SI)(R9*8), Y4, Y5)
	ADD_ROW((SI)(DX*4), Y6, Y7)
	LEAQ (SI)(R10*4), SI
	LEAQ (BX)(R11*4), BX
	DECQ CX
	JNZ  next

	STORE_ROW(Y0, Y1)
	STORE_ROW(Y2, Y3)
	STORE_ROW(Y4, Y5)
	STORE_ROW(Y6, Y7)
	VZEROUPPER
	RET
