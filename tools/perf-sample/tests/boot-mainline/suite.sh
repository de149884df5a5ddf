# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# The second base boots, and passes KUnit and the selftests, with and without the PMU model.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

if [ -n "${KSRC:-}" ]; then
	plan 1
	skip "Linux 7.3 boots" "KSRC names the only available tree"
	exit
fi
# The list of KUnit suites depends on BASE.
export BASE=7.3 KERNEL=patched
# shellcheck source=tools/perf-sample/tests/lib/kunit.sh
. "$TESTS/lib/kunit.sh"
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$TESTS/lib/selftests.sh"

# model_script and the programs after it stop the counting of real instructions.
MODEL_TESTS=(hardware_pebs hardware_lbr model_script pebs pebs_faults lbr)
GENERIC_TESTS=("${CORE_TESTS[@]}" "${RACE_TESTS[@]}")

plan $((1 + ${#X86_64_KUNIT_SUITES[@]} + 1 + ${#GENERIC_TESTS[@]} + 1 + 2 +
	2 * (${#MODEL_TESTS[@]} + 1) + 2))
PMU=none run_in_guest --append "$KUNIT_PARAMETERS" 'dmesg -t' > "$SCRATCH/log" || exit
check "the guest runs Linux 7.3" grep -E '^Linux version 7\.3\b' "$SCRATCH/log"
report_kunit "$SCRATCH/log" '' "${X86_64_KUNIT_SUITES[@]}"

PMU=none run_selftests '' "${GENERIC_TESTS[@]}"
PMU=none ACCEL=icount run_selftests '' timer_address
# One profile with fixed PEBS records and LBR MSRs, and one with adaptive and architectural ones
for profile in haswell graniterapids; do
	PMU=$profile run_selftests "$profile: " "${MODEL_TESTS[@]}"
done
PMU=skylake run_selftests 'skylake: ' skid
