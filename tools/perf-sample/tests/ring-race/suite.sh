# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Host threads and signal handlers write one ring through the kernel's code, in the harness.
# shellcheck source=tools/perf-sample/tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

plan "$RACE_TEST_COUNT"
run_harness_tests '' race 1e6
