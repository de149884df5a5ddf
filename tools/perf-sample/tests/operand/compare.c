// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: compare IMAGE 32|64 text FILE [REASON=PERCENT...]
 *        compare IMAGE 32|64 legacy|vex|evex COUNT [REASON=PERCENT...]
 *
 * Compare the operand decoder of the harness image IMAGE with Zydis, on the raw
 * code in FILE or on COUNT random instructions, and print TAP lines without a plan.
 * For each REASON, the decoder may decline PERCENT of the accesses; the default is 0.
 * SEED in the environment selects other registers and instructions.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "../../harness/host/host.h"
#include "generate.h"
#include "reference.h"

#define MAX_REPORTS			10
#define MIN_ACCESS_COUNT		10000
#define MIN_PREVIOUS_FOUND_PERCENT	99.5

static const char *const reason_names[REASON_COUNT] = {
	[REASON_NO_DATA] = "no-data",		[REASON_ZERO_COUNT] = "zero-count",
	[REASON_MASKED] = "masked",		[REASON_VECTOR_INDEX] = "vector-index",
	[REASON_XSAVE] = "xsave",		[REASON_SYSTEM] = "system",
	[REASON_EXTENSION] = "extension",	[REASON_PREFIXES] = "prefixes",
	[REASON_INSN_DECODE] = "insn-decode",	[REASON_NONE] = "unexplained",
};

static const char *const encoding_names[ENCODING_COUNT] = { "legacy", "vex", "evex" };

static struct {
	long instructions, invalid, accesses, disagreements, declined[REASON_COUNT];
	long previous_found, previous_wrong;
} counts;

static double decline_limits[REASON_COUNT];
static bool is_64bit;

static void report_instruction(const char *problem, const __u8 *code, int size,
			       const struct harness_instruction *actual,
			       const struct reference *expected)
{
	printf("# %s: %s,", problem, expected->mnemonic);
	for (int i = 0; i < (expected->length ?: MIN(size, MAX_INSTRUCTION_SIZE)); i++)
		printf(" %02x", code[i]);
	printf(": length %d", actual->length);
	for (int i = 0; i < 2 && actual->access[i]; i++)
		printf(", access %d at %#llx", actual->access[i], actual->address[i]);
	printf("; Zydis has length %d", expected->length);
	for (int i = 0; i < expected->access_count; i++)
		printf(", access %d at %#llx", expected->accesses[i].access,
		       expected->accesses[i].address);
	putchar('\n');
}

static bool is_access_expected(const struct reference *expected, int access, __u64 address)
{
	for (int i = 0; i < expected->access_count && expected->reason > REASON_XSAVE; i++)
		if (expected->accesses[i].access == access &&
		    expected->accesses[i].address == address)
			return true;
	return false;
}

/* Unless @is_real_code, the length matters only for an instruction with a reported access. */
static bool do_decoders_agree(const struct harness_instruction *actual,
			      const struct reference *expected, bool is_real_code)
{
	for (int i = 0; i < 2; i++)
		if (actual->access[i] &&
		    !is_access_expected(expected, actual->access[i], actual->address[i]))
			return false;
	return actual->length == expected->length || !(is_real_code || actual->access[0]);
}

/* Return the length of the instruction at @code, or 0 if it is invalid. */
static int compare_instruction(const __u8 *code, int size, bool is_real_code)
{
	struct harness_cpu_state state = generate_state(is_64bit);
	struct reference expected = decode_reference(code, size, is_64bit, &state);
	enum decline_reason reason = expected.reason;
	struct harness_instruction actual;

	SUBJECT->image->operand->decode(code, size, is_64bit, &state, &actual);
	counts.instructions++;
	counts.invalid += !expected.length;
	if (!do_decoders_agree(&actual, &expected, is_real_code) &&
	    counts.disagreements++ < MAX_REPORTS)
		report_instruction("disagreement", code, size, &actual, &expected);

	if (!expected.access_count || reason <= REASON_ZERO_COUNT)
		return expected.length;
	counts.accesses++;
	if (actual.access[0])
		return expected.length;
	if (reason == REASON_NONE && actual.length != expected.length)
		reason = REASON_INSN_DECODE;
	if (counts.declined[reason]++ < MAX_REPORTS && !decline_limits[reason])
		report_instruction(reason_names[reason], code, size, &actual, &expected);
	return expected.length;
}

static void compare_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	long size = lseek(fd, 0, SEEK_END);
	const __u8 *text = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (text == MAP_FAILED)
		err(2, "cannot map FILE=%s", path);
	for (long offset = 0; offset < size;) {
		int length = compare_instruction(text + offset, size - offset, true);
		struct harness_instruction previous;

		offset += length ?: 1;
		SUBJECT->image->operand->decode_previous(text, offset, is_64bit, &previous);
		counts.previous_found += previous.length && previous.length == length;
		counts.previous_wrong += previous.length && previous.length != length;
	}
}

static int find_name(const char *const *names, int count, const char *name)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(names[i], name))
			return i;
	errx(2, "'%s' is neither an encoding nor a REASON", name);
}

static void compare_random(const char *encoding_name, long count)
{
	enum encoding encoding = find_name(encoding_names, ENCODING_COUNT, encoding_name);
	__u8 code[MAX_INSTRUCTION_SIZE];

	while (count-- > 0) {
		generate_instruction(code, encoding, is_64bit);
		compare_instruction(code, sizeof(code), false);
	}
}

static void print_result(bool passed, const char *input, const char *name)
{
	printf("%s - %s, %d-bit: %s\n", passed ? "ok" : "not ok", input, is_64bit ? 64 : 32, name);
}

static void print_comparison(const char *input)
{
	bool is_within_limits = true;

	printf("# %ld instructions, %ld invalid, %ld with an access; %ld disagreements\n",
	       counts.instructions, counts.invalid, counts.accesses, counts.disagreements);
	print_result(!counts.disagreements && counts.accesses >= MIN_ACCESS_COUNT, input,
		     "lengths, addresses and directions agree with Zydis");

	for (int reason = 0; reason < REASON_COUNT; reason++) {
		double percent = 100.0 * counts.declined[reason] / counts.accesses;

		if (!counts.declined[reason])
			continue;
		printf("# declined as %s: %ld, %.3f%%; the limit is %g%%\n", reason_names[reason],
		       counts.declined[reason], percent, decline_limits[reason]);
		is_within_limits &= percent <= decline_limits[reason];
	}
	print_result(is_within_limits, input, "the declined accesses are within their limits");
}

static void print_previous_result(const char *input)
{
	double percent = 100.0 * counts.previous_found / counts.instructions;

	printf("# previous instruction: %.3f%% found, %ld wrong\n", percent, counts.previous_wrong);
	print_result(percent >= MIN_PREVIOUS_FOUND_PERCENT && !counts.previous_wrong, input,
		     "the previous instruction is found, and never wrong");
}

int main(int argc, char **argv)
{
	if (argc < 5 || (strcmp(argv[2], "32") && strcmp(argv[2], "64")))
		errx(2, "usage: compare IMAGE 32|64 text|legacy|vex|evex FILE|COUNT [LIMIT...]");
	for (char **limit = argv + 5; *limit; limit++) {
		int reason = find_name(reason_names, REASON_COUNT, strsep(limit, "="));

		decline_limits[reason] = atof(*limit ?: "0");
	}
	is_64bit = !strcmp(argv[2], "64");
	random_seed = strtoull(getenv("SEED") ?: "1", nullptr, 0);
	load_kernel(argv[1]);

	if (strcmp(argv[3], "text")) {
		compare_random(argv[3], atol(argv[4]));
		print_comparison(argv[3]);
	} else {
		compare_file(argv[4]);
		print_comparison(basename(argv[4]));
		print_previous_result(basename(argv[4]));
	}
	return 0;
}
