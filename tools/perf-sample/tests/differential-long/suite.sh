# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The differential suite on the other base, and with 70 times as many new cases on this one.
# The ring-race suite with 10^8 records on shared rings.
# shellcheck source=tools/perf-sample/tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

other_base=$([ "$BASE" = 6.12 ] && echo 7.3 || echo 6.12)
plan $((DIFFERENTIAL_TEST_COUNT[$other_base] + DIFFERENTIAL_TEST_COUNT[$BASE] +
	    RACE_TEST_COUNT))

status=0
KSRC='' BASE=$other_base run_harness_tests "Linux $other_base: " test 1 1 || status=$?
run_harness_tests '' test 1000000000 70 || status=$?
# For each configuration; eight of them have a shared ring.
run_harness_tests 'race: ' race 12500000 || status=$?
exit $status
