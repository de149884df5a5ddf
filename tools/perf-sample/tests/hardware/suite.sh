# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The selftests for a real PMU, as ordinary programs on the model. The timer suite runs the
# third such program, timer_address.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

# list_skips: print the skipped tests, except those for the efficiency cores of a hybrid CPU.
list_skips() { grep '# SKIP' "$SCRATCH/selftest-results" | grep -v 'PMU named cpu_atom$' || :; }

plan $((4 * 3 + 1))
for profile in ivybridge haswell skylake sapphirerapids; do
	PMU=$profile run_selftests "$profile: " hardware_pebs hardware_lbr
done
check "only the test of a capability that a profile lacks is skipped" assert_equal_output \
	'ok - ivybridge: hardware_lbr.lbr.cpu.call_stack # SKIP no LBR call stack mode' list_skips
