#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # check calls the functions
#
# In the guest: record task.c with the real perf, and check for its 20 events of each type.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

cd "$(mktemp -d /dev/shm/record.XXXXXX)" && cp "$BUILD"/consumers/task{32,64} . || exit
fault_event=(-e minor-faults:u -c 1)

record_samples() { perf record -q -B -N --no-bpf-event -o perf.data "$@"; }

# assert_line_count COUNT REGEX PERF_SCRIPT_OPTION...
assert_line_count()
{
	local actual_count

	perf script -i perf.data "${@:3}" > script.txt || return
	actual_count=$(grep -cE "$2" script.txt)
	[ "$actual_count" = "$1" ] && return
	head -n 40 script.txt
	echo "$actual_count lines match '$2', expected $1"
	return 1
}

# One recording, because perf is slow to start under emulation.
record_probes()
{
	local watched_variable

	watched_variable=$(nm task64 | sed -n 's/ . watched_variable$//p')
	echo 'p:sample/getppid __x64_sys_getppid' > /sys/kernel/tracing/kprobe_events &&
		record_samples -c 1 -d --phys-data -e syscalls:sys_exit_getppid -e sample:getppid \
		       -e "mem:0x$watched_variable:w/name=watch/" ./task64
}

test_tracepoint() { assert_line_count 20 'sys_exit_getppid: +0x[1-9a-f]' -F trace:event,trace; }
test_kprobe() { grep -c 'sample:getppid: +\(ffff' -E script.txt | grep -x 20; }

test_watchpoint()
{
	assert_line_count 20 'watch: +[0-9a-f]+([0-9a-f]{3}) +[0-9a-f]+\1$' -F event,addr,phys_addr
}

# Each of the leader's samples has the other member's count since the previous sample.
test_group()
{
	record_samples -e '{minor-faults/period=1/,page-faults}:uS' ./task64 &&
		assert_line_count 20 '^ +1 +page-faults.* touch_page$' -F period,event,ip,sym
}

# On cgroup2, a child has no perf state until some other controller has been enabled.
test_cgroup()
{
	local cgroup_root=/run/cgroup

	mkdir "$cgroup_root" && mount -t cgroup -o perf_event perf "$cgroup_root" && mkdir "$cgroup_root/sampled" &&
		record_samples -a "${fault_event[@]}" -G sampled --all-cgroups -- sh -c \
		       "./task64; echo 0 > $cgroup_root/sampled/tasks; exec ./task64" &&
		assert_line_count 20 ' touch_page( |$)' -F cgroup,ip,sym && ! grep -v /sampled script.txt
}

test_inherited()
{
	record_samples "${fault_event[@]}" -- sh -c './task64 & ./task64; wait' &&
		assert_line_count 40 ' touch_page$' -F tid,ip,sym &&
		[ "$(awk '/ touch_page$/ { print $1 }' script.txt | sort -u | wc -l)" = 2 ]
}

# The shell's faults fill the one-page ring. The last 21 are on pages[] and watched_variable.
test_overwrite()
{
	record_samples "${fault_event[@]}" --overwrite --per-thread -m 1 -d -- sh -c 'exec ./task64' &&
		assert_line_count 21 '^ +4[0-9a-f]{2}000 +401[0-9a-f]{3}$' -F addr,ip
}

test_pid_namespace()
{
	unshare -pf --mount-proc perf record -q -B -N --no-bpf-event -o perf.data \
		"${fault_event[@]}" ./task64 &&
		assert_line_count 20 '^ +([2-9])/\1 .* touch_page$' -F pid,tid,ip,sym
}

test_compat_task()
{
	record_samples "${fault_event[@]}" -g --user-regs=ip,sp ./task32 &&
		perf script -i perf.data -F ip,sym,uregs > script.txt &&
		grep -qE 'ABI:1 +SP:0xff[0-9a-f]{6} ' script.txt &&
		[ "$(grep -A2 ' touch_page$' script.txt | grep -c ' _start$')" = 20 ]
}

# Only perf with BPF skeletons filters the samples of an event that is not a tracepoint.
test_filter()
{
	record_samples "${fault_event[@]}" -d --filter 'addr < 0x500000' ./task64 &&
		assert_line_count 20 ' touch_page$' -F addr,ip,sym &&
		record_samples "${fault_event[@]}" -d --filter 'addr > 0x500000' ./task64 &&
		assert_line_count 0 ' touch_page$' -F addr,ip,sym
}

test_largest_stack()
{
	record_samples "${fault_event[@]}" -m 1024 --call-graph dwarf,65528 -I ./task64 &&
		perf report -i perf.data --stdio -n --no-children --no-inline -g caller -s sym \
			> report.txt || return
	cat report.txt
	grep -qE ' 20 +\[\.\] touch_page' report.txt && grep -qE -- '[- ]run_workload$' report.txt
}

check "perf record: probes" record_probes
for name in tracepoint kprobe watchpoint group cgroup inherited overwrite pid_namespace \
	    compat_task filter; do
	check "perf record: ${name/_/ }" "test_$name"
done
# The stock kernel writes a file that perf cannot read.
[ "$1" = stock ] || check "perf report reads --call-graph dwarf,65528 -I" test_largest_stack
