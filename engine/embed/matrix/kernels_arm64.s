#include "textflag.h"

// The kernel keeps six rows of sums in four registers each. For each row of the strip it
// adds that row, times one value from each row of left.
//
// R0: sum    R1: its stride in bytes     R6 to R11: the rows of left
// R4: strip  R5: the rows that remain    R2: walks down sum

#define LOAD(a, b, c, d) VLD1 (R2), [a.S4, b.S4, c.S4, d.S4]; ADD R1, R2
#define STORE(a, b, c, d) VST1 [a.S4, b.S4, c.S4, d.S4], (R0); ADD R1, R0
#define ROW(row, a, b, c, d) \
	VLD1R.P 4(row), [V28.S4]; \
	VFMLA   V24.S4, V28.S4, a.S4; \
	VFMLA   V25.S4, V28.S4, b.S4; \
	VFMLA   V26.S4, V28.S4, c.S4; \
	VFMLA   V27.S4, V28.S4, d.S4

TEXT ·addHalfTileNEON(SB), NOSPLIT, $0-96
	MOVD sum_base+0(FP), R0
	MOVD sumStride+24(FP), R1
	MOVD left_base+32(FP), R6
	MOVD leftStride+56(FP), R3
	MOVD strip_base+64(FP), R4
	MOVD depth+88(FP), R5
	LSL  $2, R1
	LSL  $2, R3
	ADD  R3, R6, R7
	ADD  R3, R7, R8
	ADD  R3, R8, R9
	ADD  R3, R9, R10
	ADD  R3, R10, R11
	MOVD R0, R2
	LOAD(V0, V1, V2, V3)
	LOAD(V4, V5, V6, V7)
	LOAD(V8, V9, V10, V11)
	LOAD(V12, V13, V14, V15)
	LOAD(V16, V17, V18, V19)
	LOAD(V20, V21, V22, V23)

loop:
	VLD1 (R4), [V24.S4, V25.S4, V26.S4, V27.S4]
	ADD  $128, R4
	ROW(R6, V0, V1, V2, V3)
	ROW(R7, V4, V5, V6, V7)
	ROW(R8, V8, V9, V10, V11)
	ROW(R9, V12, V13, V14, V15)
	ROW(R10, V16, V17, V18, V19)
	ROW(R11, V20, V21, V22, V23)
	SUBS $1, R5
	BNE  loop

	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	STORE(V16, V17, V18, V19)
	STORE(V20, V21, V22, V23)
	RET
