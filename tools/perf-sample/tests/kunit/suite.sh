# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The series' KUnit suites, in one boot.
# shellcheck source=tools/perf-sample/tests/lib/kunit.sh
. "$(dirname "$0")/../lib/kunit.sh"

if [ "$KERNEL" = stock ]; then
	plan 1
	skip KUnit "the stock kernel has none of the suites"
	exit
fi
plan $((${#X86_64_KUNIT_SUITES[@]} + 1))
run_in_guest --append "$KUNIT_PARAMETERS" 'dmesg -t' > "$SCRATCH/log" || exit
report_kunit "$SCRATCH/log" '' "${X86_64_KUNIT_SUITES[@]}"
