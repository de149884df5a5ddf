# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The core's selftests, through the real perf_event_open().
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

plan $((${#CORE_TESTS[@]} + 1 + 2))
PMU=none run_selftests '' "${CORE_TESTS[@]}"
PMU=skylake run_selftests 'skylake: ' skid
