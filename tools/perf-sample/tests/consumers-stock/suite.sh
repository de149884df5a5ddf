# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The kernel's own perf selftests, and the "perf test" cases about records: each test that
# passes on the stock kernel must pass on the patched one.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

UPSTREAM_SELFTESTS=(sigtrap_threads watermark_signal mmap)
PERF_CASES=('Detect openat syscall event' 'Read samples using the mmap interface'
	    'PERF_RECORD_* events & perf_sample fields' 'syscalls:sys_enter_openat event fields'
	    'Breakpoint overflow signal handler' 'Breakpoint overflow sampling' 'Watchpoint'
	    'Number of exit events of a simple workload' 'Software clock events period values'
	    'Object code reading' 'Use a dummy software event to keep tracking'
	    'Track with sched_switch' 'Read backward ring buffer' 'Sigtrap' 'Event groups'
	    'perf record tests' 'perf pipe recording and injection test'
	    'perf record sample filtering (by BPF) tests' 'perf record sideband tests'
	    'Zstd perf.data compression/decompression' 'Test data symbol')
# The verdicts on whether each program and case ran; remove_on_exec is the additional one.
VERDICT_COUNT=$((${#UPSTREAM_SELFTESTS[@]} + ${#PERF_CASES[@]} + 1))
CONSUMER_TEST_COUNT=10

# run_upstream_tests KERNEL
run_upstream_tests()
{
	local command

	command=$(get_log_command "$program_directory" "${UPSTREAM_SELFTESTS[@]}") || return
	command+="; $(printf '%q ' "$TESTS/consumers-stock/run_perf_tests.sh" "${PERF_CASES[@]}")"
	KERNEL=$1 PMU=none SMP=2 run_in_guest --timeout 3600 "$command" || return
	parse_selftest_logs '' "${UPSTREAM_SELFTESTS[@]}"

	# This program counts instructions, so it needs a PMU.
	command=$(get_log_command "$program_directory" remove_on_exec) &&
		KERNEL=$1 PMU=skylake SMP=2 run_in_guest "$command" &&
		parse_selftest_logs '' remove_on_exec
}

# compare_result STOCK_LINE: print the result of that test on the patched kernel.
compare_result()
{
	local name=${1#*ok - }

	name=${name% # SKIP*}
	if [[ $1 == 'not ok'* && $name =~ completes(\ its\ plan)?$ ]]; then
		not_ok "on stock, $name"
	elif grep -qxF "ok - $name" <<< "$patched_results"; then
		ok "$name"
	elif [[ $1 == *'# SKIP'* ]] && grep -F "ok - $name # SKIP" <<< "$patched_results"; then
		:
	elif [[ $1 == 'not ok'* ]]; then
		report_known_failure "$name" "it fails on stock too"
	else
		not_ok "$name"
	fi
}

plan $((CONSUMER_TEST_COUNT + VERDICT_COUNT + 1))
KERNEL=stock bash "$TESTS/consumers/suite.sh" | sed '/^1\.\./d; s/ok - /&on stock, /' || exit

base_tree=$(python3 -m scripts.source) || exit
include_directory=$(python3 -m scripts.selftests attrs)/include || exit
program_directory=$BUILD/consumers/${base_tree##*/}
mkdir -p "$program_directory"
for name in "${UPSTREAM_SELFTESTS[@]}" remove_on_exec; do
	gcc -O1 -w -pthread -D_GNU_SOURCE= -I"$include_directory" \
		-I"$base_tree/tools/testing/selftests" -o "$program_directory/$name" \
		"$base_tree/tools/testing/selftests/perf_events/$name.c" || exit
done

stock_results=$(run_upstream_tests stock) && patched_results=$(run_upstream_tests patched) || exit
results=$(grep -E '^(not )?ok - ' <<< "$stock_results" | while read -r line; do
	compare_result "$line"
done)
relay_results $VERDICT_COUNT "$results"
check "each program and case has a verdict" assert_equal_output $VERDICT_COUNT \
	grep -cE ' completes( its plan)?$' <<< "$results"
