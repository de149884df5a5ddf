// SPDX-License-Identifier: GPL-2.0
/*
 * The forms without a VEX or EVEX prefix. These are absent on purpose:
 *
 *  - LEA, NOP, UD0, UD1, prefetches, MPX and cache line flushes, which access no data;
 *  - XSAVE and XRSTOR, whose first byte is accessed only for some values of EDX:EAX;
 *  - system instructions, which are privileged, or emulated under UMIP;
 *  - 3DNow!, Key Locker, RAO-INT, shadow stack and enqueue instructions.
 */
#include "forms.h"

const struct operand_form perf_operand_legacy_forms[] = {
	{ 0x000, 0x001, ANY, RMW | LOCKABLE },			/* ADD */
	{ 0x002, 0x003, ANY, LOAD },				/* ADD */
	{ 0x008, 0x009, ANY, RMW | LOCKABLE },			/* OR */
	{ 0x00a, 0x00b, ANY, LOAD },				/* OR */
	{ 0x010, 0x011, ANY, RMW | LOCKABLE },			/* ADC */
	{ 0x012, 0x013, ANY, LOAD },				/* ADC */
	{ 0x018, 0x019, ANY, RMW | LOCKABLE },			/* SBB */
	{ 0x01a, 0x01b, ANY, LOAD },				/* SBB */
	{ 0x020, 0x021, ANY, RMW | LOCKABLE },			/* AND */
	{ 0x022, 0x023, ANY, LOAD },				/* AND */
	{ 0x028, 0x029, ANY, RMW | LOCKABLE },			/* SUB */
	{ 0x02a, 0x02b, ANY, LOAD },				/* SUB */
	{ 0x030, 0x031, ANY, RMW | LOCKABLE },			/* XOR */
	{ 0x032, 0x033, ANY, LOAD },				/* XOR */
	{ 0x038, 0x03b, ANY, LOAD },				/* CMP */
	{ 0x062, 0x062, ANY, LOAD | NOT_64BIT },		/* BOUND */
	{ 0x063, 0x063, ANY, RMW | NOT_64BIT },			/* ARPL */
	{ 0x063, 0x063, ANY, LOAD },				/* MOVSXD */
	{ 0x069, 0x069, ANY, LOAD },				/* IMUL */
	{ 0x06b, 0x06b, ANY, LOAD },				/* IMUL */
	{ 0x080, 0x081, ANY, RMW | LOCKABLE, .groups = 0x7f },	/* ADD to XOR */
	{ 0x080, 0x081, ANY, LOAD, .groups = 0x80 },		/* CMP */
	{ 0x082, 0x082, ANY, RMW | LOCKABLE | NOT_64BIT, .groups = 0x7f },	/* alias of 80 */
	{ 0x082, 0x082, ANY, LOAD | NOT_64BIT, .groups = 0x80 },	/* alias of 80 */
	{ 0x083, 0x083, ANY, RMW | LOCKABLE, .groups = 0x7f },	/* ADD to XOR */
	{ 0x083, 0x083, ANY, LOAD, .groups = 0x80 },		/* CMP */
	{ 0x084, 0x085, ANY, LOAD },				/* TEST */
	{ 0x086, 0x087, ANY, RMW | LOCKABLE },			/* XCHG */
	{ 0x088, 0x089, ANY, STORE },				/* MOV */
	{ 0x08a, 0x08b, ANY, LOAD },				/* MOV */
	{ 0x08c, 0x08c, ANY, STORE, .groups = 0x3f },		/* MOV from a segment register */
	{ 0x08e, 0x08e, ANY, LOAD, .groups = 0x3d },		/* MOV to a segment register */
	{ 0x08f, 0x08f, ANY, STORE | AFTER_POP, .groups = 0x01 },	/* POP */
	{ 0x0c0, 0x0c1, ANY, RMW },				/* shifts and rotations */
	{ 0x0c4, 0x0c5, ANY, LOAD | NOT_64BIT },		/* LES, LDS */
	{ 0x0c6, 0x0c7, ANY, STORE, .groups = 0x01 },		/* MOV */
	{ 0x0d0, 0x0d3, ANY, RMW },				/* shifts and rotations */
	{ 0x0d8, 0x0d8, ANY, LOAD },				/* x87 arithmetic */
	{ 0x0d9, 0x0d9, ANY, LOAD, .groups = 0x31 },		/* FLD, FLDENV, FLDCW */
	{ 0x0d9, 0x0d9, ANY, STORE, .groups = 0xcc },		/* FST(P), FNSTENV, FNSTCW */
	{ 0x0da, 0x0da, ANY, LOAD },				/* x87 arithmetic */
	{ 0x0db, 0x0db, ANY, LOAD, .groups = 0x21 },		/* FILD, FLD */
	{ 0x0db, 0x0db, ANY, STORE, .groups = 0x8e },		/* FISTTP, FIST(P), FSTP */
	{ 0x0dc, 0x0dc, ANY, LOAD },				/* x87 arithmetic */
	{ 0x0dd, 0x0dd, ANY, LOAD, .groups = 0x11 },		/* FLD, FRSTOR */
	{ 0x0dd, 0x0dd, ANY, STORE, .groups = 0xce },		/* FISTTP, FST(P), FNSAVE, FNSTSW */
	{ 0x0de, 0x0de, ANY, LOAD },				/* x87 arithmetic */
	{ 0x0df, 0x0df, ANY, LOAD, .groups = 0x31 },		/* FILD, FBLD */
	{ 0x0df, 0x0df, ANY, STORE, .groups = 0xce },		/* FISTTP, FIST(P), FBSTP */
	{ 0x0f6, 0x0f7, ANY, LOAD, .groups = 0xf3 },		/* TEST, (I)MUL, (I)DIV */
	{ 0x0f6, 0x0f7, ANY, RMW | LOCKABLE, .groups = 0x0c },	/* NOT, NEG */
	{ 0x0fe, 0x0ff, ANY, RMW | LOCKABLE, .groups = 0x03 },	/* INC, DEC */
	{ 0x0ff, 0x0ff, ANY, LOAD, .groups = 0x7c },		/* CALL, JMP, PUSH */

	/* 0F */
	{ 0x110, 0x110, ANY, LOAD },				/* MOVUPS, MOVSS */
	{ 0x111, 0x111, ANY, STORE },				/* MOVUPS, MOVSS */
	{ 0x112, 0x112, ANY, LOAD },				/* MOVLPS, MOVSLDUP, MOVDDUP */
	{ 0x113, 0x113, NP | P66, STORE },			/* MOVLPS */
	{ 0x114, 0x115, NP | P66, LOAD },			/* UNPCK */
	{ 0x116, 0x116, NP | P66 | PF3, LOAD },			/* MOVHPS, MOVSHDUP */
	{ 0x117, 0x117, NP | P66, STORE },			/* MOVHPS */
	{ 0x128, 0x128, NP | P66, LOAD },			/* MOVAPS */
	{ 0x129, 0x129, NP | P66, STORE },			/* MOVAPS */
	{ 0x12a, 0x12a, ANY, LOAD },				/* conversions */
	{ 0x12b, 0x12b, ANY, STORE },				/* MOVNTPS, MOVNTSS */
	{ 0x12c, 0x12d, ANY, LOAD },				/* conversions */
	{ 0x12e, 0x12f, NP | P66, LOAD },			/* (U)COMISS */
	{ 0x140, 0x14f, ANY, LOAD },				/* CMOVcc, whatever the flags */
	{ 0x151, 0x151, ANY, LOAD },				/* SQRT */
	{ 0x152, 0x153, NP | PF3, LOAD },			/* RSQRT, RCP */
	{ 0x154, 0x157, NP | P66, LOAD },			/* AND, ANDN, OR, XOR */
	{ 0x158, 0x15a, ANY, LOAD },				/* ADD, MUL, conversions */
	{ 0x15b, 0x15b, NP | P66 | PF3, LOAD },			/* conversions */
	{ 0x15c, 0x15f, ANY, LOAD },				/* SUB, MIN, DIV, MAX */
	{ 0x160, 0x16b, NP | P66, LOAD },			/* PUNPCK, PACK, PCMPGT */
	{ 0x16c, 0x16d, P66, LOAD },				/* PUNPCK */
	{ 0x16e, 0x16e, NP | P66, LOAD },			/* MOVD */
	{ 0x16f, 0x16f, NP | P66 | PF3, LOAD },			/* MOVQ, MOVDQA, MOVDQU */
	{ 0x170, 0x170, ANY, LOAD },				/* PSHUF */
	{ 0x174, 0x176, NP | P66, LOAD },			/* PCMPEQ */
	{ 0x17c, 0x17d, P66 | PF2, LOAD },			/* HADD, HSUB */
	{ 0x17e, 0x17e, NP | P66, STORE },			/* MOVD */
	{ 0x17e, 0x17e, PF3, LOAD },				/* MOVQ */
	{ 0x17f, 0x17f, NP | P66 | PF3, STORE },		/* MOVQ, MOVDQA, MOVDQU */
	{ 0x190, 0x19f, ANY, STORE },				/* SETcc */
	{ 0x1a3, 0x1a3, ANY, LOAD | BIT_STRING },		/* BT */
	{ 0x1a4, 0x1a5, ANY, RMW },				/* SHLD */
	{ 0x1ab, 0x1ab, ANY, RMW | LOCKABLE | BIT_STRING },	/* BTS */
	{ 0x1ac, 0x1ad, ANY, RMW },				/* SHRD */
	{ 0x1ae, 0x1ae, NP, LOAD, .groups = 0x06 },		/* FXRSTOR, LDMXCSR */
	{ 0x1ae, 0x1ae, NP, STORE, .groups = 0x09 },		/* FXSAVE, STMXCSR */
	{ 0x1af, 0x1af, ANY, LOAD },				/* IMUL */
	{ 0x1b0, 0x1b1, ANY, RMW | LOCKABLE },			/* CMPXCHG, which always writes */
	{ 0x1b2, 0x1b2, ANY, LOAD },				/* LSS */
	{ 0x1b3, 0x1b3, ANY, RMW | LOCKABLE | BIT_STRING },	/* BTR */
	{ 0x1b4, 0x1b7, ANY, LOAD },				/* LFS, LGS, MOVZX */
	{ 0x1b8, 0x1b8, PF3, LOAD },				/* POPCNT */
	{ 0x1ba, 0x1ba, ANY, LOAD, .groups = 0x10 },		/* BT */
	{ 0x1ba, 0x1ba, ANY, RMW | LOCKABLE, .groups = 0xe0 },	/* BTS, BTR, BTC */
	{ 0x1bb, 0x1bb, ANY, RMW | LOCKABLE | BIT_STRING },	/* BTC */
	{ 0x1bc, 0x1bf, ANY, LOAD },				/* BSF, BSR, TZCNT, LZCNT, MOVSX */
	{ 0x1c0, 0x1c1, ANY, RMW | LOCKABLE },			/* XADD */
	{ 0x1c2, 0x1c2, ANY, LOAD },				/* CMPPS */
	{ 0x1c3, 0x1c3, NP, STORE },				/* MOVNTI */
	{ 0x1c4, 0x1c4, NP | P66, LOAD },			/* PINSRW */
	{ 0x1c6, 0x1c6, NP | P66, LOAD },			/* SHUFPS */
	{ 0x1c7, 0x1c7, ANY, RMW | LOCKABLE, .groups = 0x02 },	/* CMPXCHG8B, CMPXCHG16B */
	{ 0x1d0, 0x1d0, P66 | PF2, LOAD },			/* ADDSUB */
	{ 0x1d1, 0x1d5, NP | P66, LOAD },			/* packed integers */
	{ 0x1d6, 0x1d6, P66, STORE },				/* MOVQ */
	{ 0x1d8, 0x1e5, NP | P66, LOAD },			/* packed integers */
	{ 0x1e6, 0x1e6, P66 | PF3 | PF2, LOAD },		/* conversions */
	{ 0x1e7, 0x1e7, NP | P66, STORE },			/* MOVNTQ, MOVNTDQ */
	{ 0x1e8, 0x1ef, NP | P66, LOAD },			/* packed integers */
	{ 0x1f0, 0x1f0, PF2, LOAD },				/* LDDQU */
	{ 0x1f1, 0x1f6, NP | P66, LOAD },			/* packed integers */
	{ 0x1f8, 0x1fe, NP | P66, LOAD },			/* PSUB, PADD */

	/* 0F 38 */
	{ 0x200, 0x20b, NP | P66, LOAD },			/* SSSE3 */
	{ 0x210, 0x210, P66, LOAD },				/* PBLENDVB */
	{ 0x214, 0x215, P66, LOAD },				/* BLENDV */
	{ 0x217, 0x217, P66, LOAD },				/* PTEST */
	{ 0x21c, 0x21e, NP | P66, LOAD },			/* PABS */
	{ 0x220, 0x225, P66, LOAD },				/* PMOVSX */
	{ 0x228, 0x22b, P66, LOAD },				/* PMULDQ to PACKUSDW */
	{ 0x230, 0x235, P66, LOAD },				/* PMOVZX */
	{ 0x237, 0x241, P66, LOAD },				/* PCMPGTQ to PHMINPOSUW */
	{ 0x2c8, 0x2cd, NP, LOAD },				/* SHA */
	{ 0x2cf, 0x2cf, P66, LOAD },				/* GF2P8MULB */
	{ 0x2db, 0x2df, P66, LOAD },				/* AES */
	{ 0x2f0, 0x2f0, NP | P66, LOAD },			/* MOVBE */
	{ 0x2f0, 0x2f1, PF2, LOAD },				/* CRC32 */
	{ 0x2f1, 0x2f1, NP | P66, STORE },			/* MOVBE */
	{ 0x2f6, 0x2f6, P66 | PF3, LOAD },			/* ADCX, ADOX */
	{ 0x2f8, 0x2f8, P66, LOAD },				/* the source of MOVDIR64B */
	{ 0x2f9, 0x2f9, NP, STORE },				/* MOVDIRI */

	/* 0F 3A */
	{ 0x308, 0x30e, P66, LOAD },				/* ROUND, BLEND */
	{ 0x30f, 0x30f, NP | P66, LOAD },			/* PALIGNR */
	{ 0x314, 0x317, P66, STORE },				/* PEXTR, EXTRACTPS */
	{ 0x320, 0x322, P66, LOAD },				/* PINSR, INSERTPS */
	{ 0x340, 0x342, P66, LOAD },				/* DPPS, DPPD, MPSADBW */
	{ 0x344, 0x344, P66, LOAD },				/* PCLMULQDQ */
	{ 0x360, 0x363, P66, LOAD },				/* PCMPESTR, PCMPISTR */
	{ 0x3cc, 0x3cc, NP, LOAD },				/* SHA1RNDS4 */
	{ 0x3ce, 0x3cf, P66, LOAD },				/* GF2P8AFFINE */
	{ 0x3df, 0x3df, P66, LOAD },				/* AESKEYGENASSIST */
	{}
};
