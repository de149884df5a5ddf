# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# PEBS on each profile of the PMU model: the selftests, and the real perf's reports.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"
# shellcheck source=tools/perf-sample/tests/pebs/check_reports.sh
. "$TESTS/pebs/check_reports.sh"

# test_pebs_profile PROFILE WORKLOAD...: run the selftests, and record each WORKLOAD, in one boot.
test_pebs_profile()
{
	local profile=$1 output_directory=$BUILD/out/pebs-$1 command workload

	rm -rf "$output_directory" && mkdir -p "$output_directory" || exit
	compile_with_selftest_library "$output_directory/scripted" "$TESTS/pebs/scripted.c" || exit
	command=$(get_selftests_command pebs pebs_faults) || exit
	command+="; $(printf '%q ' "$TESTS/pebs/record_scripted.sh" "$output_directory" "${@:2}")"
	PMU=$profile SMP=2 check_guest "$profile: " "$command"
	report_selftests "$profile: " pebs pebs_faults
	for workload in "${@:2}"; do
		"check_$workload" "$profile" "$output_directory"
	done
}

# Tests: 3 for each boot, 2 for registers, 4 for memory (3 on ivybridge), 1 for each other workload
plan $((7 * (3 + 2) + 3 + 5 * (4 + 1) + 1 + 1))
test_pebs_profile penryn registers
test_pebs_profile ivybridge registers memory
test_pebs_profile haswell registers memory aborts collisions
for profile in skylake icelake sapphirerapids graniterapids; do
	test_pebs_profile "$profile" registers memory aborts
done
check "each selftest passes on some profile" assert_no_selftest_always_skips
