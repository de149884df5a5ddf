// SPDX-License-Identifier: GPL-2.0
/* Tests of the operand decoder. Nothing here runs in NMI. */
#include <kunit/test.h>
#include <linux/ptrace.h>

#include "vectors.h"

#define NOP	0x90

static const struct pt_regs test_regs = {
	.ax = AX, .cx = CX, .dx = DX, .bx = BX, .sp = SP, .bp = BP, .si = SI, .di = DI,
	.r12 = R12, .r13 = R13, .ip = IP,
};

static const struct perf_operand_segments test_segments = { { ES, CS, SS, DS, FS, GS } };

KUNIT_ARRAY_PARAM_DESC(vectors_64, vectors_64, name);
KUNIT_ARRAY_PARAM_DESC(vectors_32, vectors_32, name);

static void expect_access(struct kunit *test, const struct perf_operand *operand,
			  enum perf_operand_access expected_access, unsigned long expected_address)
{
	unsigned long address = ULONG_MAX;

	KUNIT_EXPECT_EQ(test, expected_access,
			perf_operand_get_address(operand, &test_regs, &test_segments, &address));
	KUNIT_EXPECT_EQ(test, expected_address, address);
}

static void check_vector(struct kunit *test, enum insn_mode mode)
{
	const struct operand_vector *vector = test->param_value;
	struct perf_operand operand, second;
	enum perf_operand_access access;
	struct insn insn;

	KUNIT_ASSERT_EQ(test, insn_decode(&insn, vector->code.bytes, vector->code.size, mode), 0);
	KUNIT_EXPECT_EQ(test, insn.length, vector->code.size);

	access = perf_operand_decode(&insn, &operand, &second);
	KUNIT_EXPECT_EQ(test, access, operand.access);
	expect_access(test, &operand, vector->access, vector->address);
	expect_access(test, &second, vector->second_access, vector->second_address);

	perf_operand_decode(&insn, &operand, NULL);
	expect_access(test, &operand, vector->access, vector->address);
}

static void decode_64bit_code(struct kunit *test)
{
	check_vector(test, INSN_MODE_64);
}

static void decode_32bit_code(struct kunit *test)
{
	check_vector(test, INSN_MODE_32);
}

/* Return the length of the last instruction in @size bytes of NOPs that end with @tail, or 0. */
static int find_previous_length(struct kunit *test, struct machine_code tail, unsigned int size,
				enum insn_mode mode)
{
	u8 *code = kunit_kmalloc(test, size, GFP_KERNEL);
	struct insn insn;

	KUNIT_ASSERT_NOT_NULL(test, code);
	memset(code, NOP, size);
	memcpy(code + size - tail.size, tail.bytes, tail.size);
	if (!perf_operand_find_previous(&insn, code, size, mode))
		return 0;
	KUNIT_EXPECT_PTR_EQ(test, insn.kaddr, code + size - insn.length);
	return insn.length;
}

/* "mov (%rdi),%rax" is "dec %eax; mov (%edi),%eax" in 32-bit code. */
static void find_previous_in_each_mode(struct kunit *test)
{
	static const unsigned int sizes[] = { 3, 16, PERF_OPERAND_WINDOW, 200 };
	static const struct machine_code load = CODE("\x48\x8b\x07");

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		KUNIT_EXPECT_EQ(test, 3, find_previous_length(test, load, sizes[i], INSN_MODE_64));
		KUNIT_EXPECT_EQ(test, 2, find_previous_length(test, load, sizes[i], INSN_MODE_32));
	}
}

static void find_previous_rejects_doubtful_code(struct kunit *test)
{
	static const struct machine_code truncated = CODE("\x48\x8b");
	u8 code[PERF_OPERAND_WINDOW];
	struct insn insn;

	/* From even offsets, each instruction is "mov $0xb0,%al". From odd ones, a NOP is last. */
	memset(code, 0xb0, sizeof(code));
	code[sizeof(code) - 1] = NOP;
	KUNIT_EXPECT_FALSE(test, perf_operand_find_previous(&insn, code, sizeof(code),
							    INSN_MODE_64));
	KUNIT_EXPECT_FALSE(test, perf_operand_find_previous(&insn, code, 0, INSN_MODE_64));
	/* The address is inside an instruction. */
	KUNIT_EXPECT_EQ(test, 0, find_previous_length(test, truncated, sizeof(code), INSN_MODE_64));
}

static struct kunit_case operand_cases[] = {
	KUNIT_CASE_PARAM(decode_64bit_code, vectors_64_gen_params),
	KUNIT_CASE_PARAM(decode_32bit_code, vectors_32_gen_params),
	KUNIT_CASE(find_previous_in_each_mode),
	KUNIT_CASE(find_previous_rejects_doubtful_code),
	{}
};

static struct kunit_suite operand_suite = {
	.name = "perf_sample_operand",
	.test_cases = operand_cases,
};

kunit_test_suite(operand_suite);
