// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: branches FILTER
 *
 * Inject one branch of each type into the PMU model, and print those that
 * "perf record -j FILTER" should report, as "perf script -F brstack" does.
 */
#include "lbr.h"

static __u64 parse_filter(char *filter)
{
	static const char * const names[] = {
		"u", "k", "hv", "any", "any_call", "any_ret", "ind_call", "abort_tx", "in_tx",
		"no_tx", "cond", "stack", "ind_jmp", "call",
	};
	const __u64 levels = BRANCH(USER) | BRANCH(KERNEL);
	__u64 request = 0;

	for (char *word = strtok(filter, ","); word; word = strtok(NULL, ",")) {
		for (size_t shift = 0; shift < sizeof(names) / sizeof(*names); shift++)
			request |= (__u64)!strcmp(word, names[shift]) << shift;
	}
	return request & levels ? request : request | levels;
}

int main(int argc, char **argv)
{
	const struct lbr_profile *profile = lbr_get_profile();
	__u64 request;

	if (argc != 2 || !profile)
		errx(2, "needs a filter, and the PMU model with an LBR");
	request = parse_filter(argv[1]);
	lbr_prepare();
	lbr_inject_branches(model_open(), profile);

	for (int n = LBR_NR_BRANCHES - 1; n >= 0; n--) {
		struct perf_branch_entry e = lbr_make_entry(profile, n);

		if (lbr_is_branch_expected(profile, request, n))
			printf("%#llx/%#llx/%c/%c/%c\n", e.from, e.to,
			       "-PM"[e.predicted + 2 * e.mispred], "-X"[e.in_tx], "-A"[e.abort]);
	}
	return 0;
}
