#include "textflag.h"

// Both tile kernels keep six rows of sums in two registers each. For each row of the strip they
// add that row, times one value from each row of left.
//
// DI: sum    R8: its stride in bytes     SI, BX: rows 0 and 3 of left    R9: its stride in bytes
// DX: strip  CX: the rows that remain    AX: walks down sum

#define START \
	SHLQ $2, R8; \
	SHLQ $2, R9; \
	LEAQ (SI)(R9*2), BX; \
	ADDQ R9, BX; \
	MOVQ DI, AX

#define LOAD(width, low, high) VMOVUPS (AX), low; VMOVUPS width(AX), high; ADDQ R8, AX
#define STORE(width, low, high) VMOVUPS low, (DI); VMOVUPS high, width(DI); ADDQ R8, DI
#define ROW512(value, low, high) VBROADCASTSS value, Z14; VFMADD231PS Z12, Z14, low; VFMADD231PS Z13, Z14, high
#define ROW256(value, low, high) VBROADCASTSS value, Y14; VFMADD231PS Y12, Y14, low; VFMADD231PS Y13, Y14, high
#define NEXT ADDQ $4, SI; ADDQ $4, BX; ADDQ $128, DX; DECQ CX

TEXT ·addTileAVX512(SB), NOSPLIT, $0-96
	MOVQ sum_base+0(FP), DI
	MOVQ sumStride+24(FP), R8
	MOVQ left_base+32(FP), SI
	MOVQ leftStride+56(FP), R9
	MOVQ strip_base+64(FP), DX
	MOVQ depth+88(FP), CX
	START
	LOAD(64, Z0, Z1)
	LOAD(64, Z2, Z3)
	LOAD(64, Z4, Z5)
	LOAD(64, Z6, Z7)
	LOAD(64, Z8, Z9)
	LOAD(64, Z10, Z11)

loop:
	VMOVUPS (DX), Z12
	VMOVUPS 64(DX), Z13
	ROW512((SI), Z0, Z1)
	ROW512((SI)(R9*1), Z2, Z3)
	ROW512((SI)(R9*2), Z4, Z5)
	ROW512((BX), Z6, Z7)
	ROW512((BX)(R9*1), Z8, Z9)
	ROW512((BX)(R9*2), Z10, Z11)
	NEXT
	JNZ loop

	STORE(64, Z0, Z1)
	STORE(64, Z2, Z3)
	STORE(64, Z4, Z5)
	STORE(64, Z6, Z7)
	STORE(64, Z8, Z9)
	STORE(64, Z10, Z11)
	VZEROUPPER
	RET

TEXT ·addHalfTileAVX2(SB), NOSPLIT, $0-96
	MOVQ sum_base+0(FP), DI
	MOVQ sumStride+24(FP), R8
	MOVQ left_base+32(FP), SI
	MOVQ leftStride+56(FP), R9
	MOVQ strip_base+64(FP), DX
	MOVQ depth+88(FP), CX
	START
	LOAD(32, Y0, Y1)
	LOAD(32, Y2, Y3)
	LOAD(32, Y4, Y5)
	LOAD(32, Y6, Y7)
	LOAD(32, Y8, Y9)
	LOAD(32, Y10, Y11)

loop:
	VMOVUPS (DX), Y12
	VMOVUPS 32(DX), Y13
	ROW256((SI), Y0, Y1)
	ROW256((SI)(R9*1), Y2, Y3)
	ROW256((SI)(R9*2), Y4, Y5)
	ROW256((BX), Y6, Y7)
	ROW256((BX)(R9*1), Y8, Y9)
	ROW256((BX)(R9*2), Y10, Y11)
	NEXT
	JNZ loop

	STORE(32, Y0, Y1)
	STORE(32, Y2, Y3)
	STORE(32, Y4, Y5)
	STORE(32, Y6, Y7)
	STORE(32, Y8, Y9)
	STORE(32, Y10, Y11)
	VZEROUPPER
	RET

TEXT ·dotAVX2(SB), NOSPLIT, $0-52
	MOVQ  a_base+0(FP), SI
	MOVQ  a_len+8(FP), CX
	MOVQ  b_base+24(FP), DI
	VPXOR Y0, Y0, Y0
	SHRQ  $4, CX
	JZ    total

loop:
	VPMOVSXBW (SI), Y1
	VPMOVSXBW (DI), Y2
	VPMADDWD  Y1, Y2, Y1
	VPADDD    Y1, Y0, Y0
	ADDQ      $16, SI
	ADDQ      $16, DI
	DECQ      CX
	JNZ       loop

total:
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, AX
	MOVL         AX, ret+48(FP)
	VZEROUPPER
	RET
