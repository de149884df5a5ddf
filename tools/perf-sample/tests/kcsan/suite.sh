# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The stress test and ten minutes of the random workload under KCSAN and full preemption.
# The base kernel has data races too, so a report fails the suite only if either access
# is in a function of the series. All reports are listed.
# shellcheck source=tools/perf-sample/tests/lib/stress.sh
. "$(dirname "$0")/../lib/stress.sh"

export FLAVOUR=kcsan
object_directory=$(python3 -m scripts.kbuild) || exit

# check_log list|races|errors LOG
check_log() { python3 "$TESTS/kcsan/check_log.py" "$@" "$object_directory"; }

# run_under_kcsan NAME CALL...: the kernel log is build/out/kcsan-NAME.log. One planned test
# for each CALL, and three more.
run_under_kcsan()
{
	local name=$1 log=build/out/kcsan-$1.log command

	command=$(get_selftests_command "${@:2}") || exit
	rm -f "$log"
	# "dmesg -n 1" keeps the reports off the console, where any of them would fail the guest.
	SMP=2 NUMA=2 check_guest "$name: " --timeout 7200 \
		--append 'log_buf_len=32M kcsan.skip_watch=500' "
		dmesg -n 1
		echo on > /sys/kernel/debug/kcsan || exit
		$command
		cat /sys/kernel/debug/kcsan
		dmesg -t > $log"
	report_selftests "$name: " "${@:2}"
	check_log list "$log" || exit
	check "$name: KCSAN reports no data race in the series' code" check_log races "$log"
	check "$name: the kernel logs no other error" check_log errors "$log"
}

if is_workload_only; then
	plan 4
else
	plan $((6 + 4))
	PMU=none run_under_kcsan stress 'stress 500000' fields user_address
fi
PMU=skylake run_under_kcsan workload "$(get_workload_call 600)"
