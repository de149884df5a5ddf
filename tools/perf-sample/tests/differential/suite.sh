# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Compare the patched kernel's code with stock's on seeded random cases, in the harness.
# shellcheck source=tools/perf-sample/tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

plan "${DIFFERENTIAL_TEST_COUNT[$BASE]}"
run_harness_tests '' test 1 1
