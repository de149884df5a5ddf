# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The header-only reader under libFuzzer, ASan and UBSan.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
# shellcheck source=tools/perf-sample/tests/lib/reader.sh
. "$TESTS/lib/reader.sh"

plan 1
check "ten minutes of fuzzing" fuzz_reader -max_total_time=600
