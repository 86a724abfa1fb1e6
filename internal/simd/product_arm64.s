//go:build !noasm

#include "textflag.h"
#include "neon_arm64.h"

// The micro-kernel walks down the rows in tiles of up to 6 by 16. Every sum runs over the depth in order, so a row
// gets the same bits in a tile of any height.
//
// V8 to V31 hold the sums, four registers to a row. V0 to V3 hold a row of the panel, and V4 a factor from a.
// R19 to R24 point at the tile's rows of a.

#define C_BASE  R0
#define C_ROWS  R1
#define A_BASE  R2
#define A_ROWS  R3
#define LEFT    R4
#define HEIGHT  R5
#define DEPTH   R6
#define STEPS   R7
#define PANEL   R8
#define AHEAD   R9
#define PACE    R10
#define ADD_OLD R11
#define AT      R12
#define B_ROW   R13

// START readies a row, and leaves for the tile's loop if the row is its last.
#define START(row, start, s0, s1, s2, s3, loop) \
	MOVWU   (4*row)(C_ROWS), AT; \
	ADD     AT<<2, C_BASE, AT; \
	PRFM    (AT), PSTL1KEEP; \
	MOVWU.P 4(A_ROWS), AT; \
	ADD     AT<<2, A_BASE, start; \
	VMOVI   $0, s0.B16; \
	VMOVI   $0, s1.B16; \
	VMOVI   $0, s2.B16; \
	VMOVI   $0, s3.B16; \
	CMP     $(row+1), HEIGHT; \
	BEQ     loop

// ROW adds one step of the depth to the sums from register s on.
#define ROW(start, s) \
	FMOVS (start)(AT<<2), F4; \
	FMLA4S_LANE0(4, 0, s); \
	FMLA4S_LANE0(4, 1, s+1); \
	FMLA4S_LANE0(4, 2, s+2); \
	FMLA4S_LANE0(4, 3, s+3)

#define ROWS1 ROW(R19, 8)
#define ROWS2 ROWS1; ROW(R20, 12)
#define ROWS3 ROWS2; ROW(R21, 16)
#define ROWS4 ROWS3; ROW(R22, 20)
#define ROWS5 ROWS4; ROW(R23, 24)
#define ROWS6 ROWS5; ROW(R24, 28)

#define MULTIPLY(rows, loop) \
	CBZ     STEPS, addBias; \
loop: \
	LDPW.P  8(DEPTH), (AT, B_ROW); \
	ADD     B_ROW<<2, PANEL, B_ROW; \
	VLD1    (B_ROW), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	PRFM    (AHEAD), PLDL2KEEP; \
	ADD     PACE, AHEAD; \
	rows; \
	SUB     $1, STEPS; \
	CBNZ    STEPS, loop; \
	B       addBias

// ADD_ROW adds V0 to V3 to the sums from register s on.
#define ADD_ROW(s) FADD4S(0, s, s); FADD4S(1, s+1, s+1); FADD4S(2, s+2, s+2); FADD4S(3, s+3, s+3)

// STORE writes a row, and leaves for the next tile if the row is the last.
#define STORE(s, s0, s1, s2, s3, write) \
	MOVWU.P 4(C_ROWS), AT; \
	ADD     AT<<2, C_BASE, AT; \
	CBZ     ADD_OLD, write; \
	VLD1    (AT), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	ADD_ROW(s); \
write: \
	VST1    [s0.S4, s1.S4, s2.S4, s3.S4], (AT); \
	SUB     $1, HEIGHT; \
	CBZ     HEIGHT, tile

TEXT ·productNEON(SB), NOSPLIT, $0-208
	MOVD  c_base+0(FP), C_BASE
	MOVD  cRows_base+24(FP), C_ROWS
	MOVD  a_base+48(FP), A_BASE
	MOVD  aRows_base+72(FP), A_ROWS
	MOVD  aRows_len+80(FP), LEFT
	MOVBU accumulate+168(FP), ADD_OLD
	MOVD  ahead_base+176(FP), AHEAD
	MOVD  pace+200(FP), PACE

tile:
	CBZ LEFT, done

	// It takes 4 rows to hide the latency of an FMA, so 7 to 9 rows are split more evenly than 6 and the rest.
	MOVD $6, HEIGHT
	MOVD $4, AT
	CMP  $10, LEFT
	CSEL LT, AT, HEIGHT, HEIGHT
	CMP  $6, LEFT
	CSEL LE, LEFT, HEIGHT, HEIGHT
	SUB  HEIGHT, LEFT

	MOVD depth_base+96(FP), DEPTH
	MOVD depth_len+104(FP), STEPS
	MOVD b_base+120(FP), PANEL
	START(0, R19, V8, V9, V10, V11, rows1)
	START(1, R20, V12, V13, V14, V15, rows2)
	START(2, R21, V16, V17, V18, V19, rows3)
	START(3, R22, V20, V21, V22, V23, rows4)
	START(4, R23, V24, V25, V26, V27, rows5)
	START(5, R24, V28, V29, V30, V31, rows6)

rows6:
	MULTIPLY(ROWS6, step6)

rows5:
	MULTIPLY(ROWS5, step5)

rows4:
	MULTIPLY(ROWS4, step4)

rows3:
	MULTIPLY(ROWS3, step3)

rows2:
	MULTIPLY(ROWS2, step2)

rows1:
	MULTIPLY(ROWS1, step1)

addBias:
	// The registers of rows that a low tile lacks get the bias too, but are not stored.
	MOVD bias_len+152(FP), AT
	CBZ  AT, store
	MOVD bias_base+144(FP), AT
	VLD1 (AT), [V0.S4, V1.S4, V2.S4, V3.S4]
	ADD_ROW(8)
	ADD_ROW(12)
	ADD_ROW(16)
	ADD_ROW(20)
	ADD_ROW(24)
	ADD_ROW(28)

store:
	STORE(8, V8, V9, V10, V11, write0)
	STORE(12, V12, V13, V14, V15, write1)
	STORE(16, V16, V17, V18, V19, write2)
	STORE(20, V20, V21, V22, V23, write3)
	STORE(24, V24, V25, V26, V27, write4)
	STORE(28, V28, V29, V30, V31, write5)

done:
	RET
