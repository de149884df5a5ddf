# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# ACCEL=icount: the guest's clock and its timer interrupts.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 2
mkdir -p "$BUILD/icount"
compile -O2 -o "$BUILD/icount/timer" "$TESTS/icount/timer.c" || exit
output=$(make -s vm ACCEL=icount PMU=none SMP=2 TIMEOUT=900 CMD=build/icount/timer) || exit

check "an instruction takes 1 ns" assert_output '^1\.0[0-2] ns per instruction' echo "$output"
check "a timer interrupts every instruction" assert_output '^29 of 29 NOPs' echo "$output"
