# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The selftests of the set of fixes, on a kernel that has only that set and the PMU model.
# The suites stock, pebs-stock, lbr and p4 show that they fail without the fixes.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

export KERNEL=fixes
generic_tests=(attrs size identity "${RACE_TESTS[@]}")

assert_kernel_lacks_rewrite()
{
	grep -w perf_output_begin_forward "$object_directory/System.map" &&
		! grep -w perf_sample_plan_init "$object_directory/System.map"
}

plan $((1 + (1 + ${#generic_tests[@]}) + 4 + 2 * 2 + 2 + 2 + 1))
object_directory=$(python3 -m scripts.kbuild) || exit
check "the kernel has the stock writer" assert_kernel_lacks_rewrite
ACCEL=mttcg PMU=none run_selftests 'none: ' "${generic_tests[@]}"
PMU=skylake run_selftests 'skylake: ' skid pebs_faults lbr
PMU=graniterapids run_selftests 'graniterapids: ' lbr
for profile in ivybridge icelake; do
	PMU=$profile run_selftests "$profile: " pebs_faults
done

command=$(get_selftests_command p4) || exit
PMU=p4 SMP=2,cores=1,threads=2 check_guest 'p4: ' "$command"
report_selftests 'p4: ' p4
check "each test runs on at least one profile" assert_no_selftest_always_skips
