# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The real perf with every branch filter and call graph, on every profile that has an LBR.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"
# shellcheck source=tools/perf-sample/tests/lbr/lbr_profile.sh
. "$TESTS/lbr/lbr_profile.sh"

# The first two profiles have no call stack mode.
plan $((7 * (SELFTEST_TEST_COUNT + ${#FILTERS[@]}) + 5 * CALL_STACK_TEST_COUNT))
for profile in penryn ivybridge haswell skylake icelake sapphirerapids graniterapids; do
	test_lbr_profile "$profile" "${FILTERS[@]}"
done
