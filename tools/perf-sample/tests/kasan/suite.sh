# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The selftests, ten million samples of the stress test and ten minutes of the random
# workload under KASAN, lockdep and UBSAN, with pattern-initialized stack variables.
# Any report fails the guest.
# shellcheck source=tools/perf-sample/tests/lib/stress.sh
. "$(dirname "$0")/../lib/stress.sh"

export FLAVOUR=kasan GUEST_TIMEOUT_SECONDS=7200

if is_workload_only; then
	plan 2
else
	plan $((${#CORE_TESTS[@]} + ${#RACE_TESTS[@]} + 2 + 3 + 2 + 2))
	PMU=none run_selftests '' "${CORE_TESTS[@]}" "${RACE_TESTS[@]}" 'stress 10000000'
	# The model's interrupts are NMIs, which nest in every other writer.
	PMU=skylake run_selftests 'skylake: ' 'stress 200000' skid
	PMU=none ACCEL=icount run_selftests 'icount: ' timer_address
fi
PMU=skylake run_selftests 'workload: ' "$(get_workload_call 600)"
