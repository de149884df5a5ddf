# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The stress selftest and the race selftests, with parallel CPUs.
# shellcheck source=tools/perf-sample/tests/lib/stress.sh
. "$(dirname "$0")/../lib/stress.sh"

plan $((1 + ${#RACE_TESTS[@]} + 1))
PMU=none run_selftests '' stress "${RACE_TESTS[@]}"
