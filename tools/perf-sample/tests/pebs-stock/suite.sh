# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The PEBS selftests on the stock kernel: each test of pebs_faults must fail on one of two
# profiles, and all others must pass.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

mapfile -t expected_failures < <(sed -nE 's/^TEST\((\w+)\)/pebs_faults.\1/p' \
				 "$SELFTEST_SOURCES/pebs_faults.c")
expected_passes=()
# Only 6.12 reports the wrong period.
if [ "$BASE" != 6.12 ]; then
	pattern=reports_last_period
	mapfile -t expected_passes < <(printf '%s\n' "${expected_failures[@]}" | grep $pattern)
	mapfile -t expected_failures < <(printf '%s\n' "${expected_failures[@]}" | grep -v $pattern)
fi

plan $((${#expected_failures[@]} + 1 + ${#expected_passes[@]}))
results=$(for profile in ivybridge icelake; do
	command=$(get_selftests_command pebs pebs_faults) || exit
	KERNEL=stock PMU=$profile SMP=2 run_in_guest "$command" >&2 || exit
	parse_selftest_logs '' pebs pebs_faults
done) || exit

check_stock_failures "$results" "${expected_failures[@]}"
for name in "${expected_passes[@]}"; do
	check "$name passes on stock" grep -xF "ok - $name" <<< "$results"
done
