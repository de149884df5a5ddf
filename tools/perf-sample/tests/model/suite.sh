# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The PMU model: scripts on the oldest and the newest profiles, and ordinary programs.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"
# shellcheck source=tools/perf-sample/tests/model/model_profile.sh
. "$TESTS/model/model_profile.sh"

plan $((3 + 2 + 6 + 2 + 2 + 1 + RECORDING_TEST_COUNT))
test_model_selftests p4 model_script model_counts
test_model_selftests penryn model_script
test_model_selftests graniterapids model_script model_follow "${PLUGIN_TESTS[@]}"
test_model_selftests haswell model_script
test_model_programs haswell
VM_OPTIONS=(--no-plugin)
test_model_selftests skylake model_follow
check "each selftest passes in some guest" assert_no_selftest_always_skips
