// SPDX-License-Identifier: GPL-2.0
/*
 * The forms with a VEX prefix. The comments omit the V of each mnemonic. These are
 * absent on purpose:
 *
 *  - masked moves and gathers, whose addresses depend on a vector register;
 *  - AMX, whose first row depends on the tile configuration;
 *  - FMA4, and the extensions after AVX-VNNI.
 */
#include "forms.h"

const struct operand_form perf_operand_vex_forms[] = {
	/* 0F */
	{ 0x110, 0x110, ANY, LOAD | NO_V },			/* MOVUPS, MOVSS */
	{ 0x111, 0x111, ANY, STORE | NO_V },			/* MOVUPS, MOVSS */
	{ 0x112, 0x112, NP | P66, LOAD | ONLY_128 },		/* MOVLPS */
	{ 0x112, 0x112, PF3 | PF2, LOAD | NO_V },		/* MOVSLDUP, MOVDDUP */
	{ 0x113, 0x113, NP | P66, STORE | NO_V | ONLY_128 },	/* MOVLPS */
	{ 0x114, 0x115, NP | P66, LOAD },			/* UNPCK */
	{ 0x116, 0x116, NP | P66, LOAD | ONLY_128 },		/* MOVHPS */
	{ 0x116, 0x116, PF3, LOAD | NO_V },			/* MOVSHDUP */
	{ 0x117, 0x117, NP | P66, STORE | NO_V | ONLY_128 },	/* MOVHPS */
	{ 0x128, 0x128, NP | P66, LOAD | NO_V },		/* MOVAPS */
	{ 0x129, 0x129, NP | P66, STORE | NO_V },		/* MOVAPS */
	{ 0x12a, 0x12a, PF3 | PF2, LOAD },			/* CVTSI2SS */
	{ 0x12b, 0x12b, NP | P66, STORE | NO_V },		/* MOVNTPS */
	{ 0x12c, 0x12d, PF3 | PF2, LOAD | NO_V },		/* CVT(T)SS2SI */
	{ 0x12e, 0x12f, NP | P66, LOAD | NO_V },		/* (U)COMISS */
	{ 0x151, 0x151, NP | P66, LOAD | NO_V },		/* SQRTPS */
	{ 0x151, 0x151, PF3 | PF2, LOAD },			/* SQRTSS */
	{ 0x152, 0x153, NP, LOAD | NO_V },			/* RSQRTPS, RCPPS */
	{ 0x152, 0x153, PF3, LOAD },				/* RSQRTSS, RCPSS */
	{ 0x154, 0x157, NP | P66, LOAD },			/* AND, ANDN, OR, XOR */
	{ 0x158, 0x159, ANY, LOAD },				/* ADD, MUL */
	{ 0x15a, 0x15a, NP | P66, LOAD | NO_V },		/* CVTPS2PD */
	{ 0x15a, 0x15a, PF3 | PF2, LOAD },			/* CVTSS2SD */
	{ 0x15b, 0x15b, NP | P66 | PF3, LOAD | NO_V },		/* conversions */
	{ 0x15c, 0x15f, ANY, LOAD },				/* SUB, MIN, DIV, MAX */
	{ 0x160, 0x16d, P66, LOAD },				/* PUNPCK, PACK, PCMPGT */
	{ 0x16e, 0x16e, P66, LOAD | NO_V | ONLY_128 },		/* MOVD */
	{ 0x16f, 0x16f, P66 | PF3, LOAD | NO_V },		/* MOVDQA, MOVDQU */
	{ 0x170, 0x170, P66 | PF3 | PF2, LOAD | NO_V },		/* PSHUF */
	{ 0x174, 0x176, P66, LOAD },				/* PCMPEQ */
	{ 0x17c, 0x17d, P66 | PF2, LOAD },			/* HADD, HSUB */
	{ 0x17e, 0x17e, P66, STORE | NO_V | ONLY_128 },		/* MOVD */
	{ 0x17e, 0x17e, PF3, LOAD | NO_V | ONLY_128 },		/* MOVQ */
	{ 0x17f, 0x17f, P66 | PF3, STORE | NO_V },		/* MOVDQA, MOVDQU */
	{ 0x190, 0x190, NP | P66, LOAD | NO_V | ONLY_128 | REG_MASK },	/* KMOV */
	{ 0x191, 0x191, NP | P66, STORE | NO_V | ONLY_128 | REG_MASK },	/* KMOV */
	{ 0x1ae, 0x1ae, NP, LOAD | NO_V | ONLY_128, .groups = 0x04 },	/* LDMXCSR */
	{ 0x1ae, 0x1ae, NP, STORE | NO_V | ONLY_128, .groups = 0x08 },	/* STMXCSR */
	{ 0x1c2, 0x1c2, ANY, LOAD },				/* CMPPS */
	{ 0x1c4, 0x1c4, P66, LOAD | ONLY_128 },			/* PINSRW */
	{ 0x1c6, 0x1c6, NP | P66, LOAD },			/* SHUFPS */
	{ 0x1d0, 0x1d0, P66 | PF2, LOAD },			/* ADDSUB */
	{ 0x1d1, 0x1d5, P66, LOAD },				/* packed integers */
	{ 0x1d6, 0x1d6, P66, STORE | NO_V | ONLY_128 },		/* MOVQ */
	{ 0x1d8, 0x1e5, P66, LOAD },				/* packed integers */
	{ 0x1e6, 0x1e6, P66 | PF3 | PF2, LOAD | NO_V },		/* conversions */
	{ 0x1e7, 0x1e7, P66, STORE | NO_V },			/* MOVNTDQ */
	{ 0x1e8, 0x1ef, P66, LOAD },				/* packed integers */
	{ 0x1f0, 0x1f0, PF2, LOAD | NO_V },			/* LDDQU */
	{ 0x1f1, 0x1f6, P66, LOAD },				/* packed integers */
	{ 0x1f8, 0x1fe, P66, LOAD },				/* PSUB, PADD */

	/* 0F 38 */
	{ 0x200, 0x20b, P66, LOAD },				/* PSHUFB to PMULHRSW */
	{ 0x20c, 0x20d, P66, LOAD | W0 },			/* PERMIL */
	{ 0x20e, 0x20f, P66, LOAD | W0 | NO_V },		/* TESTPS */
	{ 0x213, 0x213, P66, LOAD | W0 | NO_V },		/* CVTPH2PS */
	{ 0x216, 0x216, P66, LOAD | W0 | NOT_128 },		/* PERMPS */
	{ 0x217, 0x217, P66, LOAD | NO_V },			/* PTEST */
	{ 0x218, 0x218, P66, LOAD | W0 | NO_V },		/* BROADCASTSS */
	{ 0x219, 0x21a, P66, LOAD | W0 | NO_V | NOT_128 },	/* BROADCASTSD, BROADCASTF128 */
	{ 0x21c, 0x21e, P66, LOAD | NO_V },			/* PABS */
	{ 0x220, 0x225, P66, LOAD | NO_V },			/* PMOVSX */
	{ 0x228, 0x229, P66, LOAD },				/* PMULDQ, PCMPEQQ */
	{ 0x22a, 0x22a, P66, LOAD | NO_V },			/* MOVNTDQA */
	{ 0x22b, 0x22b, P66, LOAD },				/* PACKUSDW */
	{ 0x230, 0x235, P66, LOAD | NO_V },			/* PMOVZX */
	{ 0x236, 0x236, P66, LOAD | W0 | NOT_128 },		/* PERMD */
	{ 0x237, 0x240, P66, LOAD },				/* PCMPGTQ, PMIN, PMAX, PMULLD */
	{ 0x241, 0x241, P66, LOAD | NO_V | ONLY_128 },		/* PHMINPOSUW */
	{ 0x245, 0x245, P66, LOAD },				/* PSRLV */
	{ 0x246, 0x246, P66, LOAD | W0 },			/* PSRAVD */
	{ 0x247, 0x247, P66, LOAD },				/* PSLLV */
	{ 0x250, 0x253, P66, LOAD | W0 },			/* AVX-VNNI */
	{ 0x258, 0x259, P66, LOAD | W0 | NO_V },		/* PBROADCASTD, PBROADCASTQ */
	{ 0x25a, 0x25a, P66, LOAD | W0 | NO_V | NOT_128 },	/* BROADCASTI128 */
	{ 0x278, 0x279, P66, LOAD | W0 | NO_V },		/* PBROADCASTB, PBROADCASTW */
	{ 0x296, 0x29f, P66, LOAD },				/* FMA, order 132 */
	{ 0x2a6, 0x2af, P66, LOAD },				/* FMA, order 213 */
	{ 0x2b6, 0x2bf, P66, LOAD },				/* FMA, order 231 */
	{ 0x2cf, 0x2cf, P66, LOAD | W0 },			/* GF2P8MULB */
	{ 0x2db, 0x2db, P66, LOAD | NO_V | ONLY_128 },		/* AESIMC */
	{ 0x2dc, 0x2df, P66, LOAD },				/* AESENC, AESDEC */
	{ 0x2f2, 0x2f2, NP, LOAD | ONLY_128 },			/* ANDN */
	{ 0x2f3, 0x2f3, NP, LOAD | ONLY_128, .groups = 0x0e },	/* BLSR, BLSMSK, BLSI */
	{ 0x2f5, 0x2f5, NP | PF3 | PF2, LOAD | ONLY_128 },	/* BZHI, PEXT, PDEP */
	{ 0x2f6, 0x2f6, PF2, LOAD | ONLY_128 },			/* MULX */
	{ 0x2f7, 0x2f7, ANY, LOAD | ONLY_128 },			/* BEXTR, SHLX, SARX, SHRX */

	/* 0F 3A */
	{ 0x300, 0x301, P66, LOAD | W1 | NO_V | NOT_128 },	/* PERMQ, PERMPD */
	{ 0x302, 0x302, P66, LOAD | W0 },			/* PBLENDD */
	{ 0x304, 0x305, P66, LOAD | W0 | NO_V },		/* PERMIL */
	{ 0x306, 0x306, P66, LOAD | W0 | NOT_128 },		/* PERM2F128 */
	{ 0x308, 0x309, P66, LOAD | NO_V },			/* ROUNDPS */
	{ 0x30a, 0x30f, P66, LOAD },				/* ROUNDSS, BLEND, PALIGNR */
	{ 0x314, 0x317, P66, STORE | NO_V | ONLY_128 },		/* PEXTR, EXTRACTPS */
	{ 0x318, 0x318, P66, LOAD | W0 | NOT_128 },		/* INSERTF128 */
	{ 0x319, 0x319, P66, STORE | W0 | NO_V | NOT_128 },	/* EXTRACTF128 */
	{ 0x31d, 0x31d, P66, STORE | W0 | NO_V },		/* CVTPS2PH */
	{ 0x320, 0x322, P66, LOAD | ONLY_128 },			/* PINSR, INSERTPS */
	{ 0x338, 0x338, P66, LOAD | W0 | NOT_128 },		/* INSERTI128 */
	{ 0x339, 0x339, P66, STORE | W0 | NO_V | NOT_128 },	/* EXTRACTI128 */
	{ 0x340, 0x340, P66, LOAD },				/* DPPS */
	{ 0x341, 0x341, P66, LOAD | ONLY_128 },			/* DPPD */
	{ 0x342, 0x342, P66, LOAD },				/* MPSADBW */
	{ 0x344, 0x344, P66, LOAD },				/* PCLMULQDQ */
	{ 0x346, 0x346, P66, LOAD | W0 | NOT_128 },		/* PERM2I128 */
	{ 0x34a, 0x34c, P66, LOAD | W0 },			/* BLENDV */
	{ 0x360, 0x363, P66, LOAD | NO_V | ONLY_128 },		/* PCMPESTR, PCMPISTR */
	{ 0x3ce, 0x3cf, P66, LOAD | W1 },			/* GF2P8AFFINE */
	{ 0x3df, 0x3df, P66, LOAD | NO_V | ONLY_128 },		/* AESKEYGENASSIST */
	{ 0x3f0, 0x3f0, PF2, LOAD | NO_V | ONLY_128 },		/* RORX */
	{}
};
