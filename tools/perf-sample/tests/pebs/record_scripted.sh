#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_scripted.sh DIRECTORY WORKLOAD...
#
# In the guest: record workloads of DIRECTORY/scripted into DIRECTORY/WORKLOAD.data.
set -eu

model=/sys/kernel/debug/pmu_model
options=(-q --no-buildid --no-buildid-cache --no-bpf-event -c 32)
cd "$1"
echo off > "$model/execution"
for workload in "${@:2}"; do
	case $workload in
	memory)
		record=(mem record --phys-data --sample-cpu)
		# Its load and store events need the same counter, and would be multiplexed.
		[ "$PMU" != ivybridge ] || record+=(-t load) ;;
	aborts)
		record=(record -e cpu/tx-abort/pp -W --transaction) ;;
	collisions)
		record=(record -e r00c0:upp -e r81d0:upp) ;;
	registers)
		# Before Skylake, a record has no timestamp, and requesting one disables large PEBS.
		record=(record -e rc0:p '--intr-regs=AX,BX,R15' --no-timestamp) ;;
	esac
	echo 0 > "$model/stats"
	perf "${record[@]}" "${options[@]}" -o "$workload.data" ./scripted "$workload" \
		> "$workload.out"
	cat "$model/stats" > "$workload.stats"
	chmod a+r "$workload.data"
done
