// SPDX-License-Identifier: GPL-2.0
/*
 * The forms with an EVEX prefix. The comments omit the V of each mnemonic. These are
 * absent on purpose:
 *
 *  - gathers and scatters, whose addresses depend on a vector register;
 *  - APX (map 4), AVX10.2, and the extensions of Xeon Phi.
 */
#include "forms.h"

const struct operand_form perf_operand_evex_forms[] = {
	/* 0F */
	{ 0x110, 0x110, NP | P66, LOAD | W_FP | NO_V, FULL },	/* MOVUPS */
	{ 0x110, 0x110, PF3 | PF2, LOAD | W_FP | NO_V, ELEMENT },	/* MOVSS */
	{ 0x111, 0x111, NP | P66, STORE | W_FP | NO_V, FULL },	/* MOVUPS */
	{ 0x111, 0x111, PF3 | PF2, STORE | W_FP | NO_V, ELEMENT },	/* MOVSS */
	{ 0x112, 0x112, NP | P66, LOAD | W_FP | ONLY_128, T8 },	/* MOVLPS */
	{ 0x112, 0x112, PF3, LOAD | W0 | NO_V, FULL },		/* MOVSLDUP */
	{ 0x112, 0x112, PF2, LOAD | W1 | NO_V, DUP },		/* MOVDDUP */
	{ 0x113, 0x113, NP | P66, STORE | W_FP | NO_V | ONLY_128, T8 },	/* MOVLPS */
	{ 0x114, 0x115, NP | P66, LOAD | W_FP | BCST, FULL },	/* UNPCK */
	{ 0x116, 0x116, NP | P66, LOAD | W_FP | ONLY_128, T8 },	/* MOVHPS */
	{ 0x116, 0x116, PF3, LOAD | W0 | NO_V, FULL },		/* MOVSHDUP */
	{ 0x117, 0x117, NP | P66, STORE | W_FP | NO_V | ONLY_128, T8 },	/* MOVHPS */
	{ 0x128, 0x128, NP | P66, LOAD | W_FP | NO_V, FULL },	/* MOVAPS */
	{ 0x129, 0x129, NP | P66, STORE | W_FP | NO_V, FULL },	/* MOVAPS */
	{ 0x12a, 0x12a, PF3 | PF2, LOAD, GPR },			/* CVTSI2SS */
	{ 0x12b, 0x12b, NP | P66, STORE | W_FP | NO_V, FULL },	/* MOVNTPS */
	{ 0x12c, 0x12d, PF3, LOAD | NO_V | REG_GPR, T4 },	/* CVT(T)SS2SI */
	{ 0x12c, 0x12d, PF2, LOAD | NO_V | REG_GPR, T8 },	/* CVT(T)SD2SI */
	{ 0x12e, 0x12f, NP | P66, LOAD | W_FP | NO_V, ELEMENT },	/* (U)COMISS */
	{ 0x151, 0x151, NP | P66, LOAD | W_FP | NO_V | BCST, FULL },	/* SQRTPS */
	{ 0x151, 0x151, PF3 | PF2, LOAD | W_FP, ELEMENT },	/* SQRTSS */
	{ 0x154, 0x159, NP | P66, LOAD | W_FP | BCST, FULL },	/* logic, ADDPS, MULPS */
	{ 0x158, 0x15a, PF3 | PF2, LOAD | W_FP, ELEMENT },	/* ADDSS, MULSS, CVTSS2SD */
	{ 0x15a, 0x15a, NP | P66, LOAD | W_FP | NO_V | BCST, WIDEN },	/* CVTPS2PD, CVTPD2PS */
	{ 0x15b, 0x15b, NP, LOAD | NO_V | BCST, FULL },		/* CVTDQ2PS, CVTQQ2PS */
	{ 0x15b, 0x15b, P66 | PF3, LOAD | W0 | NO_V | BCST, FULL },	/* CVT(T)PS2DQ */
	{ 0x15c, 0x15f, NP | P66, LOAD | W_FP | BCST, FULL },	/* SUB, MIN, DIV, MAX */
	{ 0x15c, 0x15f, PF3 | PF2, LOAD | W_FP, ELEMENT },	/* SUB, MIN, DIV, MAX */
	{ 0x160, 0x161, P66, LOAD, FULL },			/* PUNPCKLBW, PUNPCKLWD */
	{ 0x162, 0x162, P66, LOAD | W0 | BCST, FULL },		/* PUNPCKLDQ */
	{ 0x163, 0x163, P66, LOAD, FULL },			/* PACKSSWB */
	{ 0x164, 0x165, P66, LOAD | REG_MASK, FULL },		/* PCMPGTB, PCMPGTW */
	{ 0x166, 0x166, P66, LOAD | W0 | REG_MASK | BCST, FULL },	/* PCMPGTD */
	{ 0x167, 0x169, P66, LOAD, FULL },			/* PACKUSWB, PUNPCKH */
	{ 0x16a, 0x16b, P66, LOAD | W0 | BCST, FULL },		/* PUNPCKHDQ, PACKSSDW */
	{ 0x16c, 0x16d, P66, LOAD | W1 | BCST, FULL },		/* PUNPCKLQDQ, PUNPCKHQDQ */
	{ 0x16e, 0x16e, P66, LOAD | NO_V | ONLY_128, GPR },	/* MOVD */
	{ 0x16f, 0x16f, P66 | PF3 | PF2, LOAD | NO_V, FULL },	/* MOVDQA, MOVDQU */
	{ 0x170, 0x170, P66, LOAD | W0 | NO_V | BCST, FULL },	/* PSHUFD */
	{ 0x170, 0x170, PF3 | PF2, LOAD | NO_V, FULL },		/* PSHUFHW, PSHUFLW */
	{ 0x171, 0x171, P66, LOAD, FULL, .groups = 0x54 },	/* shifts of words */
	{ 0x172, 0x172, P66, LOAD | BCST, FULL, .groups = 0x13 },	/* PROR, PROL, PSRA */
	{ 0x172, 0x172, P66, LOAD | W0 | BCST, FULL, .groups = 0x44 },	/* PSRLD, PSLLD */
	{ 0x173, 0x173, P66, LOAD | W1 | BCST, FULL, .groups = 0x44 },	/* PSRLQ, PSLLQ */
	{ 0x173, 0x173, P66, LOAD, FULL, .groups = 0x88 },	/* PSRLDQ, PSLLDQ */
	{ 0x174, 0x175, P66, LOAD | REG_MASK, FULL },		/* PCMPEQB, PCMPEQW */
	{ 0x176, 0x176, P66, LOAD | W0 | REG_MASK | BCST, FULL },	/* PCMPEQD */
	{ 0x178, 0x179, NP, LOAD | NO_V | BCST, FULL },		/* CVT(T)PS2UDQ */
	{ 0x178, 0x17b, P66, LOAD | NO_V | BCST, WIDEN },	/* CVT(T)PS2(U)QQ */
	{ 0x178, 0x179, PF3, LOAD | NO_V | REG_GPR, T4 },	/* CVT(T)SS2USI */
	{ 0x178, 0x179, PF2, LOAD | NO_V | REG_GPR, T8 },	/* CVT(T)SD2USI */
	{ 0x17a, 0x17a, PF3, LOAD | NO_V | BCST, WIDEN },	/* CVTUDQ2PD */
	{ 0x17a, 0x17a, PF2, LOAD | NO_V | BCST, FULL },	/* CVTUDQ2PS */
	{ 0x17b, 0x17b, PF3 | PF2, LOAD, GPR },			/* CVTUSI2SS */
	{ 0x17e, 0x17e, P66, STORE | NO_V | ONLY_128, GPR },	/* MOVD */
	{ 0x17e, 0x17e, PF3, LOAD | W1 | NO_V | ONLY_128, T8 },	/* MOVQ */
	{ 0x17f, 0x17f, P66 | PF3 | PF2, STORE | NO_V, FULL },	/* MOVDQA, MOVDQU */
	{ 0x1c2, 0x1c2, NP | P66, LOAD | W_FP | REG_MASK | BCST, FULL },	/* CMPPS */
	{ 0x1c2, 0x1c2, PF3 | PF2, LOAD | W_FP | REG_MASK, ELEMENT },	/* CMPSS */
	{ 0x1c4, 0x1c4, P66, LOAD | ONLY_128, T2 },		/* PINSRW */
	{ 0x1c6, 0x1c6, NP | P66, LOAD | W_FP | BCST, FULL },	/* SHUFPS */
	{ 0x1d1, 0x1d1, P66, LOAD, T16 },			/* PSRLW */
	{ 0x1d2, 0x1d2, P66, LOAD | W0, T16 },			/* PSRLD */
	{ 0x1d3, 0x1d3, P66, LOAD | W1, T16 },			/* PSRLQ */
	{ 0x1d4, 0x1d4, P66, LOAD | W1 | BCST, FULL },		/* PADDQ */
	{ 0x1d5, 0x1d5, P66, LOAD, FULL },			/* PMULLW */
	{ 0x1d6, 0x1d6, P66, STORE | W1 | NO_V | ONLY_128, T8 },	/* MOVQ */
	{ 0x1d8, 0x1da, P66, LOAD, FULL },			/* PSUBUS, PMINUB */
	{ 0x1db, 0x1db, P66, LOAD | BCST, FULL },		/* PAND */
	{ 0x1dc, 0x1de, P66, LOAD, FULL },			/* PADDUS, PMAXUB */
	{ 0x1df, 0x1df, P66, LOAD | BCST, FULL },		/* PANDN */
	{ 0x1e0, 0x1e0, P66, LOAD, FULL },			/* PAVGB */
	{ 0x1e1, 0x1e2, P66, LOAD, T16 },			/* PSRA */
	{ 0x1e3, 0x1e5, P66, LOAD, FULL },			/* PAVGW, PMULH */
	{ 0x1e6, 0x1e6, P66 | PF2, LOAD | W1 | NO_V | BCST, FULL },	/* CVT(T)PD2DQ */
	{ 0x1e6, 0x1e6, PF3, LOAD | NO_V | BCST, WIDEN },	/* CVTDQ2PD */
	{ 0x1e7, 0x1e7, P66, STORE | W0 | NO_V, FULL },		/* MOVNTDQ */
	{ 0x1e8, 0x1ea, P66, LOAD, FULL },			/* PSUBS, PMINSW */
	{ 0x1eb, 0x1eb, P66, LOAD | BCST, FULL },		/* POR */
	{ 0x1ec, 0x1ee, P66, LOAD, FULL },			/* PADDS, PMAXSW */
	{ 0x1ef, 0x1ef, P66, LOAD | BCST, FULL },		/* PXOR */
	{ 0x1f1, 0x1f1, P66, LOAD, T16 },			/* PSLLW */
	{ 0x1f2, 0x1f2, P66, LOAD | W0, T16 },			/* PSLLD */
	{ 0x1f3, 0x1f3, P66, LOAD | W1, T16 },			/* PSLLQ */
	{ 0x1f4, 0x1f4, P66, LOAD | W1 | BCST, FULL },		/* PMULUDQ */
	{ 0x1f5, 0x1f6, P66, LOAD, FULL },			/* PMADDWD, PSADBW */
	{ 0x1f8, 0x1f9, P66, LOAD, FULL },			/* PSUBB, PSUBW */
	{ 0x1fa, 0x1fa, P66, LOAD | W0 | BCST, FULL },		/* PSUBD */
	{ 0x1fb, 0x1fb, P66, LOAD | W1 | BCST, FULL },		/* PSUBQ */
	{ 0x1fc, 0x1fd, P66, LOAD, FULL },			/* PADDB, PADDW */
	{ 0x1fe, 0x1fe, P66, LOAD | W0 | BCST, FULL },		/* PADDD */

	/* 0F 38 */
	{ 0x200, 0x200, P66, LOAD, FULL },			/* PSHUFB */
	{ 0x204, 0x204, P66, LOAD, FULL },			/* PMADDUBSW */
	{ 0x20b, 0x20b, P66, LOAD, FULL },			/* PMULHRSW */
	{ 0x20c, 0x20c, P66, LOAD | W0 | BCST, FULL },		/* PERMILPS */
	{ 0x20d, 0x20d, P66, LOAD | W1 | BCST, FULL },		/* PERMILPD */
	{ 0x210, 0x212, P66, LOAD | W1, FULL },			/* PSRLVW, PSRAVW, PSLLVW */
	{ 0x210, 0x210, PF3, STORE | W0 | NO_V, HALF },		/* PMOVUSWB */
	{ 0x211, 0x211, PF3, STORE | W0 | NO_V, QUARTER },	/* PMOVUSDB */
	{ 0x212, 0x212, PF3, STORE | W0 | NO_V, EIGHTH },	/* PMOVUSQB */
	{ 0x213, 0x213, PF3, STORE | W0 | NO_V, HALF },		/* PMOVUSDW */
	{ 0x213, 0x213, P66, LOAD | W0 | NO_V, HALF },		/* CVTPH2PS */
	{ 0x214, 0x215, P66, LOAD | BCST, FULL },		/* PRORV, PROLV */
	{ 0x214, 0x214, PF3, STORE | W0 | NO_V, QUARTER },	/* PMOVUSQW */
	{ 0x215, 0x215, PF3, STORE | W0 | NO_V, HALF },		/* PMOVUSQD */
	{ 0x216, 0x216, P66, LOAD | NOT_128 | BCST, FULL },	/* PERMPS */
	{ 0x218, 0x218, P66, LOAD | W0 | NO_V, T4 },		/* BROADCASTSS */
	{ 0x219, 0x219, P66, LOAD | NO_V | NOT_128, T8 },	/* BROADCASTSD */
	{ 0x21a, 0x21a, P66, LOAD | NO_V | NOT_128, T16 },	/* BROADCASTF32X4 */
	{ 0x21b, 0x21b, P66, LOAD | NO_V | ONLY_512, T32 },	/* BROADCASTF32X8 */
	{ 0x21c, 0x21d, P66, LOAD | NO_V, FULL },		/* PABSB, PABSW */
	{ 0x21e, 0x21e, P66, LOAD | W0 | NO_V | BCST, FULL },	/* PABSD */
	{ 0x21f, 0x21f, P66, LOAD | W1 | NO_V | BCST, FULL },	/* PABSQ */
	{ 0x220, 0x220, P66, LOAD | NO_V, HALF },		/* PMOVSXBW */
	{ 0x220, 0x220, PF3, STORE | W0 | NO_V, HALF },		/* PMOVSWB */
	{ 0x221, 0x221, P66, LOAD | NO_V, QUARTER },		/* PMOVSXBD */
	{ 0x221, 0x221, PF3, STORE | W0 | NO_V, QUARTER },	/* PMOVSDB */
	{ 0x222, 0x222, P66, LOAD | NO_V, EIGHTH },		/* PMOVSXBQ */
	{ 0x222, 0x222, PF3, STORE | W0 | NO_V, EIGHTH },	/* PMOVSQB */
	{ 0x223, 0x223, P66, LOAD | NO_V, HALF },		/* PMOVSXWD */
	{ 0x223, 0x223, PF3, STORE | W0 | NO_V, HALF },		/* PMOVSDW */
	{ 0x224, 0x224, P66, LOAD | NO_V, QUARTER },		/* PMOVSXWQ */
	{ 0x224, 0x224, PF3, STORE | W0 | NO_V, QUARTER },	/* PMOVSQW */
	{ 0x225, 0x225, P66, LOAD | W0 | NO_V, HALF },		/* PMOVSXDQ */
	{ 0x225, 0x225, PF3, STORE | W0 | NO_V, HALF },		/* PMOVSQD */
	{ 0x226, 0x226, P66 | PF3, LOAD | REG_MASK, FULL },	/* PTEST(N)MB */
	{ 0x227, 0x227, P66 | PF3, LOAD | REG_MASK | BCST, FULL },	/* PTEST(N)MD */
	{ 0x228, 0x228, P66, LOAD | W1 | BCST, FULL },		/* PMULDQ */
	{ 0x229, 0x229, P66, LOAD | W1 | REG_MASK | BCST, FULL },	/* PCMPEQQ */
	{ 0x22a, 0x22a, P66, LOAD | W0 | NO_V, FULL },		/* MOVNTDQA */
	{ 0x22b, 0x22b, P66, LOAD | W0 | BCST, FULL },		/* PACKUSDW */
	{ 0x22c, 0x22c, P66, LOAD | BCST, FULL },		/* SCALEFPS */
	{ 0x22d, 0x22d, P66, LOAD, ELEMENT },			/* SCALEFSS */
	{ 0x230, 0x230, P66, LOAD | NO_V, HALF },		/* PMOVZXBW */
	{ 0x230, 0x230, PF3, STORE | W0 | NO_V, HALF },		/* PMOVWB */
	{ 0x231, 0x231, P66, LOAD | NO_V, QUARTER },		/* PMOVZXBD */
	{ 0x231, 0x231, PF3, STORE | W0 | NO_V, QUARTER },	/* PMOVDB */
	{ 0x232, 0x232, P66, LOAD | NO_V, EIGHTH },		/* PMOVZXBQ */
	{ 0x232, 0x232, PF3, STORE | W0 | NO_V, EIGHTH },	/* PMOVQB */
	{ 0x233, 0x233, P66, LOAD | NO_V, HALF },		/* PMOVZXWD */
	{ 0x233, 0x233, PF3, STORE | W0 | NO_V, HALF },		/* PMOVDW */
	{ 0x234, 0x234, P66, LOAD | NO_V, QUARTER },		/* PMOVZXWQ */
	{ 0x234, 0x234, PF3, STORE | W0 | NO_V, QUARTER },	/* PMOVQW */
	{ 0x235, 0x235, P66, LOAD | W0 | NO_V, HALF },		/* PMOVZXDQ */
	{ 0x235, 0x235, PF3, STORE | W0 | NO_V, HALF },		/* PMOVQD */
	{ 0x236, 0x236, P66, LOAD | NOT_128 | BCST, FULL },	/* PERMD */
	{ 0x237, 0x237, P66, LOAD | W1 | REG_MASK | BCST, FULL },	/* PCMPGTQ */
	{ 0x238, 0x238, P66, LOAD, FULL },			/* PMINSB */
	{ 0x239, 0x239, P66, LOAD | BCST, FULL },		/* PMINSD */
	{ 0x23a, 0x23a, P66, LOAD, FULL },			/* PMINUW */
	{ 0x23b, 0x23b, P66, LOAD | BCST, FULL },		/* PMINUD */
	{ 0x23c, 0x23c, P66, LOAD, FULL },			/* PMAXSB */
	{ 0x23d, 0x23d, P66, LOAD | BCST, FULL },		/* PMAXSD */
	{ 0x23e, 0x23e, P66, LOAD, FULL },			/* PMAXUW */
	{ 0x23f, 0x240, P66, LOAD | BCST, FULL },		/* PMAXUD, PMULLD */
	{ 0x242, 0x242, P66, LOAD | NO_V | BCST, FULL },	/* GETEXPPS */
	{ 0x243, 0x243, P66, LOAD, ELEMENT },			/* GETEXPSS */
	{ 0x244, 0x244, P66, LOAD | NO_V | BCST, FULL },	/* PLZCNT */
	{ 0x245, 0x247, P66, LOAD | BCST, FULL },		/* PSRLV, PSRAV, PSLLV */
	{ 0x24c, 0x24c, P66, LOAD | NO_V | BCST, FULL },	/* RCP14PS */
	{ 0x24d, 0x24d, P66, LOAD, ELEMENT },			/* RCP14SS */
	{ 0x24e, 0x24e, P66, LOAD | NO_V | BCST, FULL },	/* RSQRT14PS */
	{ 0x24f, 0x24f, P66, LOAD, ELEMENT },			/* RSQRT14SS */
	{ 0x250, 0x253, P66, LOAD | W0 | BCST, FULL },		/* VNNI */
	{ 0x252, 0x252, PF3, LOAD | W0 | BCST, FULL },		/* DPBF16PS */
	{ 0x254, 0x254, P66, LOAD | NO_V, FULL },		/* POPCNTB */
	{ 0x255, 0x255, P66, LOAD | NO_V | BCST, FULL },	/* POPCNTD */
	{ 0x258, 0x258, P66, LOAD | W0 | NO_V, T4 },		/* PBROADCASTD */
	{ 0x259, 0x259, P66, LOAD | NO_V, T8 },			/* PBROADCASTQ */
	{ 0x25a, 0x25a, P66, LOAD | NO_V | NOT_128, T16 },	/* BROADCASTI32X4 */
	{ 0x25b, 0x25b, P66, LOAD | NO_V | ONLY_512, T32 },	/* BROADCASTI32X8 */
	{ 0x262, 0x262, P66, LOAD | W0 | NO_V, T1 },		/* PEXPANDB */
	{ 0x262, 0x262, P66, LOAD | W1 | NO_V, T2 },		/* PEXPANDW */
	{ 0x263, 0x263, P66, STORE | W0 | NO_V, T1 },		/* PCOMPRESSB */
	{ 0x263, 0x263, P66, STORE | W1 | NO_V, T2 },		/* PCOMPRESSW */
	{ 0x264, 0x265, P66, LOAD | BCST, FULL },		/* PBLENDMD, BLENDMPS */
	{ 0x266, 0x266, P66, LOAD, FULL },			/* PBLENDMB */
	{ 0x268, 0x268, PF2, LOAD | REG_MASK | BCST, FULL },	/* P2INTERSECT */
	{ 0x270, 0x270, P66, LOAD | W1, FULL },			/* PSHLDVW */
	{ 0x271, 0x271, P66, LOAD | BCST, FULL },		/* PSHLDVD */
	{ 0x272, 0x272, P66, LOAD | W1, FULL },			/* PSHRDVW */
	{ 0x272, 0x272, PF3, LOAD | W0 | NO_V | BCST, FULL },	/* CVTNEPS2BF16 */
	{ 0x272, 0x272, PF2, LOAD | W0 | BCST, FULL },		/* CVTNE2PS2BF16 */
	{ 0x273, 0x273, P66, LOAD | BCST, FULL },		/* PSHRDVD */
	{ 0x275, 0x275, P66, LOAD, FULL },			/* PERMI2B */
	{ 0x276, 0x277, P66, LOAD | BCST, FULL },		/* PERMI2D, PERMI2PS */
	{ 0x278, 0x278, P66, LOAD | W0 | NO_V, T1 },		/* PBROADCASTB */
	{ 0x279, 0x279, P66, LOAD | W0 | NO_V, T2 },		/* PBROADCASTW */
	{ 0x27d, 0x27d, P66, LOAD, FULL },			/* PERMT2B */
	{ 0x27e, 0x27f, P66, LOAD | BCST, FULL },		/* PERMT2D, PERMT2PS */
	{ 0x283, 0x283, P66, LOAD | W1 | BCST, FULL },		/* PMULTISHIFTQB */
	{ 0x288, 0x289, P66, LOAD | NO_V, ELEMENT },		/* EXPANDPS, PEXPANDD */
	{ 0x28a, 0x28b, P66, STORE | NO_V, ELEMENT },		/* COMPRESSPS, PCOMPRESSD */
	{ 0x28d, 0x28d, P66, LOAD, FULL },			/* PERMB */
	{ 0x28f, 0x28f, P66, LOAD | W0 | REG_MASK, FULL },	/* PSHUFBITQMB */
	{ 0x296, 0x297, P66, LOAD | BCST, FULL },		/* FMADDSUB132, FMSUBADD132 */
	{ 0x298, 0x29f, P66, LOAD | BCST, FMA },		/* FMA, order 132 */
	{ 0x2a6, 0x2a7, P66, LOAD | BCST, FULL },		/* FMADDSUB213, FMSUBADD213 */
	{ 0x2a8, 0x2af, P66, LOAD | BCST, FMA },		/* FMA, order 213 */
	{ 0x2b4, 0x2b5, P66, LOAD | W1 | BCST, FULL },		/* PMADD52 */
	{ 0x2b6, 0x2b7, P66, LOAD | BCST, FULL },		/* FMADDSUB231, FMSUBADD231 */
	{ 0x2b8, 0x2bf, P66, LOAD | BCST, FMA },		/* FMA, order 231 */
	{ 0x2c4, 0x2c4, P66, LOAD | NO_V | BCST, FULL },	/* PCONFLICT */
	{ 0x2cf, 0x2cf, P66, LOAD | W0, FULL },			/* GF2P8MULB */
	{ 0x2dc, 0x2df, P66, LOAD, FULL },			/* AESENC, AESDEC */

	/* 0F 3A */
	{ 0x300, 0x301, P66, LOAD | W1 | NO_V | NOT_128 | BCST, FULL },	/* PERMQ, PERMPD */
	{ 0x303, 0x303, P66, LOAD | BCST, FULL },		/* ALIGND */
	{ 0x304, 0x304, P66, LOAD | W0 | NO_V | BCST, FULL },	/* PERMILPS */
	{ 0x305, 0x305, P66, LOAD | W1 | NO_V | BCST, FULL },	/* PERMILPD */
	{ 0x308, 0x308, NP, LOAD | W0 | NO_V | BCST2, FULL },	/* RNDSCALEPH */
	{ 0x308, 0x308, P66, LOAD | W0 | NO_V | BCST, FULL },	/* RNDSCALEPS */
	{ 0x309, 0x309, P66, LOAD | W1 | NO_V | BCST, FULL },	/* RNDSCALEPD */
	{ 0x30a, 0x30a, NP, LOAD | W0, T2 },			/* RNDSCALESH */
	{ 0x30a, 0x30a, P66, LOAD | W0, T4 },			/* RNDSCALESS */
	{ 0x30b, 0x30b, P66, LOAD | W1, T8 },			/* RNDSCALESD */
	{ 0x30f, 0x30f, P66, LOAD, FULL },			/* PALIGNR */
	{ 0x314, 0x314, P66, STORE | NO_V | ONLY_128, T1 },	/* PEXTRB */
	{ 0x315, 0x315, P66, STORE | NO_V | ONLY_128, T2 },	/* PEXTRW */
	{ 0x316, 0x316, P66, STORE | NO_V | ONLY_128, GPR },	/* PEXTRD */
	{ 0x317, 0x317, P66, STORE | NO_V | ONLY_128, T4 },	/* EXTRACTPS */
	{ 0x318, 0x318, P66, LOAD | NOT_128, T16 },		/* INSERTF32X4 */
	{ 0x319, 0x319, P66, STORE | NO_V | NOT_128, T16 },	/* EXTRACTF32X4 */
	{ 0x31a, 0x31a, P66, LOAD | ONLY_512, T32 },		/* INSERTF32X8 */
	{ 0x31b, 0x31b, P66, STORE | NO_V | ONLY_512, T32 },	/* EXTRACTF32X8 */
	{ 0x31d, 0x31d, P66, STORE | W0 | NO_V, HALF },		/* CVTPS2PH */
	{ 0x31e, 0x31f, P66, LOAD | REG_MASK | BCST, FULL },	/* PCMP(U)D */
	{ 0x320, 0x320, P66, LOAD | ONLY_128, T1 },		/* PINSRB */
	{ 0x321, 0x321, P66, LOAD | W0 | ONLY_128, T4 },	/* INSERTPS */
	{ 0x322, 0x322, P66, LOAD | ONLY_128, GPR },		/* PINSRD */
	{ 0x323, 0x323, P66, LOAD | NOT_128 | BCST, FULL },	/* SHUFF32X4 */
	{ 0x325, 0x325, P66, LOAD | BCST, FULL },		/* PTERNLOG */
	{ 0x326, 0x326, NP, LOAD | W0 | NO_V | BCST2, FULL },	/* GETMANTPH */
	{ 0x326, 0x326, P66, LOAD | NO_V | BCST, FULL },	/* GETMANTPS */
	{ 0x327, 0x327, NP, LOAD | W0, T2 },			/* GETMANTSH */
	{ 0x327, 0x327, P66, LOAD, ELEMENT },			/* GETMANTSS */
	{ 0x338, 0x338, P66, LOAD | NOT_128, T16 },		/* INSERTI32X4 */
	{ 0x339, 0x339, P66, STORE | NO_V | NOT_128, T16 },	/* EXTRACTI32X4 */
	{ 0x33a, 0x33a, P66, LOAD | ONLY_512, T32 },		/* INSERTI32X8 */
	{ 0x33b, 0x33b, P66, STORE | NO_V | ONLY_512, T32 },	/* EXTRACTI32X8 */
	{ 0x33e, 0x33f, P66, LOAD | REG_MASK, FULL },		/* PCMP(U)B */
	{ 0x342, 0x342, P66, LOAD | W0, FULL },			/* DBPSADBW */
	{ 0x343, 0x343, P66, LOAD | NOT_128 | BCST, FULL },	/* SHUFI32X4 */
	{ 0x344, 0x344, P66, LOAD, FULL },			/* PCLMULQDQ */
	{ 0x350, 0x350, P66, LOAD | BCST, FULL },		/* RANGEPS */
	{ 0x351, 0x351, P66, LOAD, ELEMENT },			/* RANGESS */
	{ 0x354, 0x354, P66, LOAD | BCST, FULL },		/* FIXUPIMMPS */
	{ 0x355, 0x355, P66, LOAD, ELEMENT },			/* FIXUPIMMSS */
	{ 0x356, 0x356, NP, LOAD | W0 | NO_V | BCST2, FULL },	/* REDUCEPH */
	{ 0x356, 0x356, P66, LOAD | NO_V | BCST, FULL },	/* REDUCEPS */
	{ 0x357, 0x357, NP, LOAD | W0, T2 },			/* REDUCESH */
	{ 0x357, 0x357, P66, LOAD, ELEMENT },			/* REDUCESS */
	{ 0x366, 0x366, NP, LOAD | W0 | NO_V | REG_MASK | BCST2, FULL },	/* FPCLASSPH */
	{ 0x366, 0x366, P66, LOAD | NO_V | REG_MASK | BCST, FULL },	/* FPCLASSPS */
	{ 0x367, 0x367, NP, LOAD | W0 | NO_V | REG_MASK, T2 },	/* FPCLASSSH */
	{ 0x367, 0x367, P66, LOAD | NO_V | REG_MASK, ELEMENT },	/* FPCLASSSS */
	{ 0x370, 0x370, P66, LOAD | W1, FULL },			/* PSHLDW */
	{ 0x371, 0x371, P66, LOAD | BCST, FULL },		/* PSHLDD */
	{ 0x372, 0x372, P66, LOAD | W1, FULL },			/* PSHRDW */
	{ 0x373, 0x373, P66, LOAD | BCST, FULL },		/* PSHRDD */
	{ 0x3c2, 0x3c2, NP, LOAD | W0 | REG_MASK | BCST2, FULL },	/* CMPPH */
	{ 0x3c2, 0x3c2, PF3, LOAD | W0 | REG_MASK, T2 },	/* CMPSH */
	{ 0x3ce, 0x3cf, P66, LOAD | W1 | BCST, FULL },		/* GF2P8AFFINE */

	/* Map 5: half precision */
	{ 0x510, 0x510, PF3, LOAD | W0 | NO_V, T2 },		/* MOVSH */
	{ 0x511, 0x511, PF3, STORE | W0 | NO_V, T2 },		/* MOVSH */
	{ 0x51d, 0x51d, NP, LOAD | W0, T4 },			/* CVTSS2SH */
	{ 0x51d, 0x51d, P66, LOAD | W0 | NO_V | BCST, FULL },	/* CVTPS2PHX */
	{ 0x52a, 0x52a, PF3, LOAD | W0_IF_32BIT, GPR },		/* CVTSI2SH */
	{ 0x52c, 0x52d, PF3, LOAD | NO_V | REG_GPR | W0_IF_32BIT, T2 },	/* CVT(T)SH2SI */
	{ 0x52e, 0x52f, NP, LOAD | W0 | NO_V, T2 },		/* (U)COMISH */
	{ 0x551, 0x551, NP, LOAD | W0 | NO_V | BCST2, FULL },	/* SQRTPH */
	{ 0x551, 0x551, PF3, LOAD | W0, T2 },			/* SQRTSH */
	{ 0x558, 0x559, NP, LOAD | W0 | BCST2, FULL },		/* ADDPH, MULPH */
	{ 0x558, 0x55a, PF3, LOAD | W0, T2 },			/* ADDSH, MULSH, CVTSH2SD */
	{ 0x55a, 0x55a, NP, LOAD | W0 | NO_V | BCST2, QUARTER },	/* CVTPH2PD */
	{ 0x55a, 0x55a, P66, LOAD | W1 | NO_V | BCST, FULL },	/* CVTPD2PH */
	{ 0x55a, 0x55a, PF2, LOAD | W1, T8 },			/* CVTSD2SH */
	{ 0x55b, 0x55b, NP, LOAD | NO_V | BCST, FULL },		/* CVTDQ2PH, CVTQQ2PH */
	{ 0x55b, 0x55b, P66 | PF3, LOAD | W0 | NO_V | BCST2, HALF },	/* CVT(T)PH2DQ */
	{ 0x55c, 0x55f, NP, LOAD | W0 | BCST2, FULL },		/* SUB, MIN, DIV, MAX */
	{ 0x55c, 0x55f, PF3, LOAD | W0, T2 },			/* SUB, MIN, DIV, MAX */
	{ 0x56e, 0x56e, P66, LOAD | NO_V | ONLY_128, T2 },	/* MOVW */
	{ 0x578, 0x579, NP, LOAD | W0 | NO_V | BCST2, HALF },	/* CVT(T)PH2UDQ */
	{ 0x578, 0x57b, P66, LOAD | W0 | NO_V | BCST2, QUARTER },	/* CVT(T)PH2(U)QQ */
	{ 0x578, 0x579, PF3, LOAD | NO_V | REG_GPR | W0_IF_32BIT, T2 },	/* CVT(T)SH2USI */
	{ 0x57a, 0x57a, PF2, LOAD | NO_V | BCST, FULL },	/* CVTUDQ2PH */
	{ 0x57b, 0x57b, PF3, LOAD | W0_IF_32BIT, GPR },		/* CVTUSI2SH */
	{ 0x57c, 0x57c, NP | P66, LOAD | W0 | NO_V | BCST2, FULL },	/* CVTTPH2(U)W */
	{ 0x57d, 0x57d, ANY, LOAD | W0 | NO_V | BCST2, FULL },	/* CVTPH2(U)W, CVT(U)W2PH */
	{ 0x57e, 0x57e, P66, STORE | NO_V | ONLY_128, T2 },	/* MOVW */

	/* Map 6: half precision */
	{ 0x613, 0x613, NP, LOAD | W0, T2 },			/* CVTSH2SS */
	{ 0x613, 0x613, P66, LOAD | W0 | NO_V | BCST2, HALF },	/* CVTPH2PSX */
	{ 0x62c, 0x62c, P66, LOAD | W0 | BCST2, FULL },		/* SCALEFPH */
	{ 0x62d, 0x62d, P66, LOAD | W0, T2 },			/* SCALEFSH */
	{ 0x642, 0x642, P66, LOAD | W0 | NO_V | BCST2, FULL },	/* GETEXPPH */
	{ 0x643, 0x643, P66, LOAD | W0, T2 },			/* GETEXPSH */
	{ 0x64c, 0x64c, P66, LOAD | W0 | NO_V | BCST2, FULL },	/* RCPPH */
	{ 0x64d, 0x64d, P66, LOAD | W0, T2 },			/* RCPSH */
	{ 0x64e, 0x64e, P66, LOAD | W0 | NO_V | BCST2, FULL },	/* RSQRTPH */
	{ 0x64f, 0x64f, P66, LOAD | W0, T2 },			/* RSQRTSH */
	{ 0x656, 0x656, PF3 | PF2, LOAD | W0 | REG_UNIQUE | BCST, FULL },	/* F(C)MADDCPH */
	{ 0x657, 0x657, PF3 | PF2, LOAD | W0 | REG_UNIQUE, T4 },	/* F(C)MADDCSH */
	{ 0x696, 0x697, P66, LOAD | W0 | BCST2, FULL },		/* FMADDSUB132, FMSUBADD132 */
	{ 0x698, 0x69f, P66, LOAD | W0 | BCST2, FMA },		/* FMA, order 132 */
	{ 0x6a6, 0x6a7, P66, LOAD | W0 | BCST2, FULL },		/* FMADDSUB213, FMSUBADD213 */
	{ 0x6a8, 0x6af, P66, LOAD | W0 | BCST2, FMA },		/* FMA, order 213 */
	{ 0x6b6, 0x6b7, P66, LOAD | W0 | BCST2, FULL },		/* FMADDSUB231, FMSUBADD231 */
	{ 0x6b8, 0x6bf, P66, LOAD | W0 | BCST2, FMA },		/* FMA, order 231 */
	{ 0x6d6, 0x6d6, PF3 | PF2, LOAD | W0 | REG_UNIQUE | BCST, FULL },	/* F(C)MULCPH */
	{ 0x6d7, 0x6d7, PF3 | PF2, LOAD | W0 | REG_UNIQUE, T4 },	/* F(C)MULCSH */
	{}
};
