# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use these variables
#
# Sourced instead of suite.sh by the suites that run selftests in a guest. A CALL is one
# word with a program's name and its arguments, as in 'stress 1000'.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

CORE_TESTS=(attrs fields identity size user_address kernel_address consumers data_tail wakeup lost
	    tracepoint wakeup_each user_callchain)
# These can crash or hang the stock kernel. The first two need parallel CPUs to find a race.
RACE_TESTS=(shared_ring bpf_detach detached_leader)

SELFTEST_LOGS=$BUILD/out/selftests/$(basename "$(dirname "$0")")

# get_log_command PROGRAM_DIRECTORY CALL...: empty SELFTEST_LOGS, and print a guest command
# that runs each CALL with its output there.
get_log_command()
{
	rm -rf "$SELFTEST_LOGS" && mkdir -p "$SELFTEST_LOGS" &&
		printf '%q ' "$TESTS/lib/run_selftests_in_guest.sh" "$SELFTEST_LOGS" "$@"
}

# get_selftests_command CALL...: build the series' programs, and then as get_log_command.
get_selftests_command()
{
	local program_directory

	program_directory=$(python3 -m scripts.selftests "${@%% *}") &&
		get_log_command "$program_directory" "$@"
}

# parse_selftest_logs PREFIX CALL...: print each program's results as "PREFIXPROGRAM.TEST",
# and a verdict on its plan and exit status.
parse_selftest_logs()
{
	local prefix=$1

	shift
	python3 "$TESTS/lib/parse_selftest_logs.py" "$SELFTEST_LOGS" "$prefix" "${@%% *}"
}

# report_selftests PREFIX CALL...: one planned test for each CALL.
report_selftests()
{
	local results

	results=$(parse_selftest_logs "$@")
	echo "$results" >> "$SCRATCH/selftest-results"
	relay_results $(($# - 1)) "$results"
}

# check_guest PREFIX [VM_OPTION...] COMMAND: one planned test. The output is always printed.
check_guest()
{
	if run_in_guest "${@:2}" 2>&1 | sed -u 's/^/# /'; then
		ok "${1}the guest command succeeds, and the kernel logs no error"
	else
		not_ok "${1}the guest command succeeds, and the kernel logs no error"
	fi
}

# run_selftests PREFIX CALL...: boot a guest with two NUMA nodes, and with the timeout
# GUEST_TIMEOUT_SECONDS if that is set. One planned test for each CALL, and one for the guest.
run_selftests()
{
	local command

	command=$(get_selftests_command "${@:2}") || exit
	# With two nodes, pages can migrate.
	SMP=2 NUMA=2 check_guest "$1" --timeout "${GUEST_TIMEOUT_SECONDS:-900}" "$command"
	report_selftests "$@"
}

assert_no_selftest_skips() { ! grep '# SKIP' "$SCRATCH/selftest-results"; }

# assert_no_selftest_always_skips: each test that was skipped after one "PROFILE: " prefix
# has passed after another.
assert_no_selftest_always_skips()
{
	! sed -nE 's/^ok - [^ ]+: (.*) # SKIP.*/\1/p' "$SCRATCH/selftest-results" | sort -u |
		grep -vxFf <(sed -nE '/# SKIP/d; s/^ok - [^ ]+: //p' "$SCRATCH/selftest-results")
}

# check_listed_failures RESULTS NAME...: each of these selftests has failed in stock's RESULTS.
# One planned test for each NAME.
check_listed_failures()
{
	local name

	for name in "${@:2}"; do
		check "$name fails on stock" grep -xF "not ok - $name" <<< "$1"
	done
}

# check_stock_failures RESULTS NAME...: the same, and one more test that no other has failed.
check_stock_failures()
{
	check_listed_failures "$@"
	check "no other selftest fails on stock" assert_equal_output '' \
		grep_other_failures "${@:2}" <<< "$1"
}

grep_other_failures() { grep '^not ok' | grep -vxFf <(printf 'not ok - %s\n' "$@") || :; }
