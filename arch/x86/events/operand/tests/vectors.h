/* SPDX-License-Identifier: GPL-2.0 */
/* An instruction for each addressing form, and the accesses that it makes. */
#ifndef _X86_EVENTS_OPERAND_TESTS_VECTORS_H
#define _X86_EVENTS_OPERAND_TESTS_VECTORS_H

#include "../operand.h"

/* The registers. Their sums overflow 16 and 32 bits, and EDX is negative. */
#define AX	0x00000100a000a0f0UL
#define CX	0x0000020000000000UL
#define DX	0x00000300c000c200UL
#define BX	0x00000400d000d300UL
#define SP	0x00000500e000e400UL
#define BP	0x00000600f000f500UL
#define SI	0x0000070090009600UL
#define DI	0x00000800b000b700UL
#define R12	0x0000090010001800UL
#define R13	0x00000a0020002900UL
#define IP	0x00000b0030003a00UL

/* The segment bases */
#define ES	0x51000000UL
#define CS	0x52000000UL
#define SS	0x53000000UL
#define DS	0x54000000UL
#define FS	0x00007f0055000000UL
#define GS	0x00007e0056000000UL

#define LOAD	PERF_OPERAND_LOAD
#define STORE	PERF_OPERAND_STORE
#define RMW	PERF_OPERAND_LOAD_STORE

struct machine_code {
	const char *bytes;
	unsigned int size;
};

#define CODE(string)	{ .bytes = string, .size = sizeof(string) - 1 }

/* The members after @code are 0 for no access. */
struct operand_vector {
	const char *name;
	struct machine_code code;
	enum perf_operand_access access;
	unsigned long address;
	enum perf_operand_access second_access;
	unsigned long second_address;
};

static const struct operand_vector vectors_64[] = {
	/* ModRM and SIB */
	{ "mov (%rbx),%eax", CODE("\x8b\x03"), LOAD, BX },
	{ "mov %eax,-8(%rbp)", CODE("\x89\x45\xf8"), STORE, BP - 8 },
	{ "add %eax,0x1000(%rsi)", CODE("\x01\x86\x00\x10\x00\x00"), RMW, SI + 0x1000 },
	{ "cmpl $1,(%rdi)", CODE("\x83\x3f\x01"), LOAD, DI },
	{ "lock incl (%rdi)", CODE("\xf0\xff\x07"), RMW, DI },
	{ "mov (%rsp),%eax", CODE("\x8b\x04\x24"), LOAD, SP },
	{ "mov (%r12),%eax", CODE("\x41\x8b\x04\x24"), LOAD, R12 },
	{ "mov (%r13),%eax", CODE("\x41\x8b\x45\x00"), LOAD, R13 },
	{ "mov 4(%rbx,%rsi,8),%eax", CODE("\x8b\x44\xf3\x04"), LOAD, BX + SI * 8 + 4 },
	{ "mov (%rbx,%r12,2),%eax", CODE("\x42\x8b\x04\x63"), LOAD, BX + R12 * 2 },
	{ "mov 16(,%rsi,4),%eax", CODE("\x8b\x04\xb5\x10\x00\x00\x00"), LOAD, SI * 4 + 16 },
	{ "mov -16,%eax", CODE("\x8b\x04\x25\xf0\xff\xff\xff"), LOAD, -16UL },
	{ "no base with REX.B", CODE("\x41\x8b\x04\x25\x10\x00\x00\x00"), LOAD, 16 },
	{ "movl $1,16(%rip)", CODE("\xc7\x05\x10\x00\x00\x00\x01\x00\x00\x00"),
	  STORE, IP + 10 + 16 },
	{ "mov 16(%eip),%eax", CODE("\x67\x8b\x05\x10\x00\x00\x00"), LOAD, (u32)(IP + 7 + 16) },
	{ "mov (%ebx,%esi,8),%eax", CODE("\x67\x8b\x04\xf3"), LOAD, (u32)(BX + SI * 8) },
	{ "fstpl (%rbx)", CODE("\xdd\x1b"), STORE, BX },
	{ "crc32l (%rbx),%eax", CODE("\xf2\x0f\x38\xf1\x03"), LOAD, BX },
	{ "movbe %eax,(%rbx)", CODE("\x0f\x38\xf1\x03"), STORE, BX },

	/* Segments */
	{ "mov %fs:0x28,%rax", CODE("\x64\x48\x8b\x04\x25\x28\x00\x00\x00"), LOAD, FS + 0x28 },
	{ "mov %gs:(%ebx),%eax", CODE("\x65\x67\x8b\x03"), LOAD, GS + (u32)BX },
	{ "mov %es:(%rbx),%eax", CODE("\x26\x8b\x03"), LOAD, BX },

	/* Absolute offsets, XLAT and bit strings */
	{ "movabs 0x1122334488776655,%al", CODE("\xa0\x55\x66\x77\x88\x44\x33\x22\x11"),
	  LOAD, 0x1122334488776655 },
	{ "32-bit moffs", CODE("\x67\xa3\x55\x66\x77\x88"), STORE, 0x88776655 },
	{ "xlat", CODE("\xd7"), LOAD, BX + (u8)AX },
	{ "bt %rdx,(%rbx)", CODE("\x48\x0f\xa3\x13"), LOAD, BX + DX / 8 },
	{ "bts %edx,(%rbx)", CODE("\x0f\xab\x13"), RMW, BX - (0x100000000 - (u32)DX) / 8 },
	{ "btr %r12w,(%rbx)", CODE("\x66\x44\x0f\xb3\x23"), RMW, BX + (u16)R12 / 8 },
	{ "btl $9,(%rbx)", CODE("\x0f\xba\x23\x09"), LOAD, BX },

	/* The stack */
	{ "push %rax", CODE("\x50"), STORE, SP - 8 },
	{ "push %ax", CODE("\x66\x50"), STORE, SP - 2 },
	{ "push with FS and 67", CODE("\x64\x67\x50"), STORE, SP - 8 },
	{ "pop %rax", CODE("\x58"), LOAD, SP },
	{ "call .", CODE("\xe8\xfb\xff\xff\xff"), STORE, SP - 8 },
	{ "call *%rax", CODE("\xff\xd0"), STORE, SP - 8 },
	{ "ret", CODE("\xc3"), LOAD, SP },
	{ "enter $16,$0", CODE("\xc8\x10\x00\x00"), STORE, SP - 8 },
	{ "leave", CODE("\xc9"), LOAD, BP },
	{ "push 8(%rsp)", CODE("\xff\x74\x24\x08"), LOAD, SP + 8, STORE, SP - 8 },
	{ "pop 8(%rsp)", CODE("\x8f\x44\x24\x08"), STORE, SP + 16, LOAD, SP },
	{ "pop (%rbx)", CODE("\x8f\x03"), STORE, BX, LOAD, SP },
	{ "call *(%rbx)", CODE("\xff\x13"), LOAD, BX, STORE, SP - 8 },

	/* Strings. CX is not 0, but its low 32 bits are. */
	{ "rep movsb", CODE("\xf3\xa4"), LOAD, SI, STORE, DI },
	{ "movsb %fs:(%rsi),(%rdi)", CODE("\x64\xa4"), LOAD, FS + SI, STORE, DI },
	{ "cmpsb", CODE("\xa6"), LOAD, SI, LOAD, DI },
	{ "lodsb", CODE("\xac"), LOAD, SI },
	{ "addr32 stosb", CODE("\x67\xaa"), STORE, (u32)DI },
	{ "repne scasb", CODE("\xf2\xae"), LOAD, DI },
	{ "addr32 rep movsb", CODE("\x67\xf3\xa4") },

	/* VEX */
	{ "vmovdqu 1(%rsi),%ymm8", CODE("\xc5\x7e\x6f\x46\x01"), LOAD, SI + 1 },
	{ "vmovdqu %ymm0,(%r13,%r12)", CODE("\xc4\x81\x7e\x7f\x44\x25\x00"), STORE, R13 + R12 },
	{ "vpalignr $1,16(%rip),%ymm0,%ymm0", CODE("\xc4\xe3\x7d\x0f\x05\x10\x00\x00\x00\x01"),
	  LOAD, IP + 10 + 16 },
	{ "shlx %eax,(%rbx),%eax", CODE("\xc4\xe2\x79\xf7\x03"), LOAD, BX },

	/* EVEX: each tuple type, with an 8-bit displacement of 1 or -1 */
	{ "vmovdqu64 64(%rsi),%zmm16", CODE("\x62\xe1\xfe\x48\x6f\x46\x01"), LOAD, SI + 64 },
	{ "vmovdqu64 %ymm16,-32(%r13,%r12)", CODE("\x62\x81\xfe\x28\x7f\x44\x25\xff"),
	  STORE, R13 + R12 - 32 },
	{ "vmovdqu64 1(%rsi),%zmm16", CODE("\x62\xe1\xfe\x48\x6f\x86\x01\x00\x00\x00"),
	  LOAD, SI + 1 },
	{ "vaddps 4(%rbx){1to16},%zmm0,%zmm0", CODE("\x62\xf1\x7c\x58\x58\x43\x01"), LOAD, BX + 4 },
	{ "vaddpd 8(%rbx){1to8},%zmm0,%zmm0", CODE("\x62\xf1\xfd\x58\x58\x43\x01"), LOAD, BX + 8 },
	{ "vaddph 2(%rbx){1to32},%zmm0,%zmm0", CODE("\x62\xf5\x7c\x58\x58\x43\x01"), LOAD, BX + 2 },
	{ "vpmovzxbw 32(%rbx),%zmm0", CODE("\x62\xf2\x7d\x48\x30\x43\x01"), LOAD, BX + 32 },
	{ "vpmovdb %zmm0,16(%rbx)", CODE("\x62\xf2\x7e\x48\x31\x43\x01"), STORE, BX + 16 },
	{ "vpmovzxbq 8(%rbx),%zmm0", CODE("\x62\xf2\x7d\x48\x32\x43\x01"), LOAD, BX + 8 },
	{ "vpbroadcastb 1(%rbx),%zmm0", CODE("\x62\xf2\x7d\x48\x78\x43\x01"), LOAD, BX + 1 },
	{ "vpbroadcastw 2(%rbx),%zmm0", CODE("\x62\xf2\x7d\x48\x79\x43\x01"), LOAD, BX + 2 },
	{ "vbroadcastss 4(%rbx),%zmm0", CODE("\x62\xf2\x7d\x48\x18\x43\x01"), LOAD, BX + 4 },
	{ "vbroadcastf32x2 8(%rbx),%zmm0", CODE("\x62\xf2\x7d\x48\x19\x43\x01"), LOAD, BX + 8 },
	{ "vpsllq 16(%rbx),%zmm0,%zmm0", CODE("\x62\xf1\xfd\x48\xf3\x43\x01"), LOAD, BX + 16 },
	{ "vextracti64x4 $1,%zmm0,32(%rbx)", CODE("\x62\xf3\xfd\x48\x3b\x43\x01\x01"),
	  STORE, BX + 32 },
	{ "vcompresspd %zmm0,8(%rbx)", CODE("\x62\xf2\xfd\x48\x8a\x43\x01"), STORE, BX + 8 },
	{ "vpinsrq $1,8(%rbx),%xmm16,%xmm16", CODE("\x62\xe3\xfd\x00\x22\x43\x01\x01"),
	  LOAD, BX + 8 },
	{ "vcvtdq2pd 32(%rbx),%zmm0", CODE("\x62\xf1\x7e\x48\xe6\x43\x01"), LOAD, BX + 32 },
	{ "vcvtqq2pd 64(%rbx),%zmm0", CODE("\x62\xf1\xfe\x48\xe6\x43\x01"), LOAD, BX + 64 },
	{ "vmovddup 8(%rbx),%xmm16", CODE("\x62\xe1\xff\x08\x12\x43\x01"), LOAD, BX + 8 },
	{ "vmovddup 64(%rbx),%zmm0", CODE("\x62\xf1\xff\x48\x12\x43\x01"), LOAD, BX + 64 },
	{ "vfmadd132pd 64(%rbx),%zmm0,%zmm0", CODE("\x62\xf2\xfd\x48\x98\x43\x01"), LOAD, BX + 64 },
	{ "vfmadd132sd 8(%rbx),%xmm16,%xmm16", CODE("\x62\xe2\xfd\x00\x99\x43\x01"), LOAD, BX + 8 },

	/* No data access */
	{ "mov %ebx,%eax", CODE("\x89\xd8") },
	{ "lea (%rbx),%eax", CODE("\x8d\x03") },
	{ "nopl (%rax)", CODE("\x0f\x1f\x00") },
	{ "prefetcht0 (%rbx)", CODE("\x0f\x18\x0b") },
	{ "prefetchw (%rbx)", CODE("\x0f\x0d\x0b") },
	{ "cldemote (%rbx)", CODE("\x0f\x1c\x03") },
	{ "clflush (%rbx)", CODE("\x0f\xae\x3b") },
	{ "clwb (%rbx)", CODE("\x66\x0f\xae\x33") },
	{ "ud1 (%rbx),%eax", CODE("\x0f\xb9\x03") },
	{ "bndmov (%rbx),%bnd0", CODE("\x66\x0f\x1a\x03") },

	/* No certain address */
	{ "vpgatherdd %ymm0,(%rbx,%ymm1),%ymm2", CODE("\xc4\xe2\x7d\x90\x14\x0b") },
	{ "vpscatterdd %zmm0,(%rbx,%zmm1){%k1}", CODE("\x62\xf2\x7d\x49\xa0\x04\x0b") },
	{ "vmovdqu8 (%rsi),%zmm0{%k1}", CODE("\x62\xf1\x7f\x49\x6f\x06") },
	{ "vmaskmovps (%rbx),%ymm0,%ymm1", CODE("\xc4\xe2\x7d\x2c\x0b") },
	{ "maskmovdqu %xmm0,%xmm1", CODE("\x66\x0f\xf7\xc8") },
	{ "tileloadd (%rbx,%rsi),%tmm0", CODE("\xc4\xe2\x7b\x4b\x04\x33") },
	{ "xsavec (%rbx)", CODE("\x0f\xc7\x23") },
	{ "REX2", CODE("\xd5\x10\x8b\x03") },
	{ "EVEX with APX's B4", CODE("\x62\xf9\xfe\x48\x6f\x06") },
	{ "both FS and GS", CODE("\x64\x65\x8b\x03") },
	{ "call with 66", CODE("\x66\xff\xd0") },

	/* Invalid encodings */
	{ "lock mov", CODE("\xf0\x8b\x03") },
	{ "lock push", CODE("\xf0\x50") },
	{ "66 before VEX", CODE("\x66\xc5\xfe\x6f\x06") },
	{ "vmovdqu with vvvv", CODE("\xc5\xf6\x6f\x06") },
	{ "vmovdqu64 with broadcast", CODE("\x62\xf1\xfe\x58\x6f\x06") },
	{ "vector length 3", CODE("\x62\xf1\xfe\x68\x6f\x06") },
};

static const struct operand_vector vectors_32[] = {
	{ "mov 4(%ebx,%esi,8),%eax", CODE("\x8b\x44\xf3\x04"), LOAD, (u32)(DS + BX + SI * 8 + 4) },
	{ "mov %eax,-8(%ebp)", CODE("\x89\x45\xf8"), STORE, (u32)(SS + BP - 8) },
	{ "mov 0x1000,%ebx", CODE("\x8b\x1d\x00\x10\x00\x00"), LOAD, DS + 0x1000 },
	{ "mov %eax,0x1000", CODE("\xa3\x00\x10\x00\x00"), STORE, DS + 0x1000 },
	{ "mov %gs:0x14,%ebx", CODE("\x65\x8b\x1d\x14\x00\x00\x00"), LOAD, (u32)(GS + 0x14) },
	{ "mov %cs:(%ebx),%eax", CODE("\x2e\x8b\x03"), LOAD, (u32)(CS + BX) },
	{ "push %eax", CODE("\x50"), STORE, (u32)(SS + SP - 4) },
	{ "pop (%esp)", CODE("\x8f\x04\x24"), STORE, (u32)(SS + SP + 4), LOAD, (u32)(SS + SP) },
	{ "movsb", CODE("\xa4"), LOAD, (u32)(DS + SI), STORE, (u32)(ES + DI) },
	{ "rep movsb", CODE("\xf3\xa4") },
	{ "VEX ignores B", CODE("\xc4\xc1\x7e\x6f\x06"), LOAD, (u32)(DS + SI) },
	{ "vpinsrd ignores W", CODE("\x62\xf3\xfd\x08\x22\x43\x01\x01"), LOAD, (u32)(DS + BX + 4) },
	{ "notrack jmp *(%ebp)", CODE("\x3e\xff\x65\x00") },

	/* 16-bit addressing */
	{ "mov (%bx,%si),%eax", CODE("\x67\x8b\x00"), LOAD, DS + (u16)(BX + SI) },
	{ "mov (%bx,%di),%eax", CODE("\x67\x8b\x01"), LOAD, DS + (u16)(BX + DI) },
	{ "mov (%bp,%si),%eax", CODE("\x67\x8b\x02"), LOAD, SS + (u16)(BP + SI) },
	{ "mov -2(%bp,%di),%eax", CODE("\x67\x8b\x43\xfe"), LOAD, SS + (u16)(BP + DI - 2) },
	{ "mov (%si),%eax", CODE("\x67\x8b\x04"), LOAD, DS + (u16)SI },
	{ "mov 0x7000(%di),%eax", CODE("\x67\x8b\x85\x00\x70"), LOAD, DS + (u16)(DI + 0x7000) },
	{ "mov 2(%bp),%eax", CODE("\x67\x8b\x46\x02"), LOAD, SS + (u16)(BP + 2) },
	{ "mov (%bx),%eax", CODE("\x67\x8b\x07"), LOAD, DS + (u16)BX },
	{ "addr16 mov 0x9000,%ebx", CODE("\x67\x8b\x1e\x00\x90"), LOAD, DS + 0x9000 },
	{ "addr16 mov 0x9000,%eax", CODE("\x67\xa1\x00\x90"), LOAD, DS + 0x9000 },
};

#endif /* _X86_EVENTS_OPERAND_TESTS_VECTORS_H */
