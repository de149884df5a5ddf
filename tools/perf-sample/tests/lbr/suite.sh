# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Branch stacks on the PMU model, on one profile for each type of LBR; see also lbr-all.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"
# shellcheck source=tools/perf-sample/tests/lbr/lbr_profile.sh
. "$TESTS/lbr/lbr_profile.sh"

# The selftests that show a bug of stock, by profile
architectural_failures=(lbr.{counters_for_each_group_member,counters_absent_outside_group}
			lbr.{hw_index_after_pebs_record,classifier_in_32_bit_code})
skylake_failures=(lbr.transaction_filter_{with_both_levels,without_flags_and_cycles})

# check_failures_on_stock PROFILE NAME...
check_failures_on_stock()
{
	local command

	command=$(get_selftests_command 'lbr -T filters -T filters_in_pebs_records') || exit
	PMU=$1 KERNEL=stock SMP=1 run_in_guest "$command" >&2
	check_listed_failures "$(parse_selftest_logs '' lbr)" "${@:2}"
}

plan $((4 * SELFTEST_TEST_COUNT + ${#FILTERS[@]} + CALL_STACK_TEST_COUNT + 1 +
	${#architectural_failures[@]} + ${#skylake_failures[@]}))
test_lbr_profile penryn
test_lbr_profile haswell "${FILTERS[@]}"
test_lbr_profile icelake
test_lbr_profile graniterapids
check "each selftest passes on some profile" assert_no_selftest_always_skips

check_failures_on_stock graniterapids "${architectural_failures[@]}"
check_failures_on_stock skylake "${skylake_failures[@]}"
