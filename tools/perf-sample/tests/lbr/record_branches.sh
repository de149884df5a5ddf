#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_branches.sh OUTPUT_DIRECTORY HAS_CALL_STACK FILTER...
#
# In the guest: record build/lbr/branches with each FILTER and, if HAS_CALL_STACK is
# "true", build/lbr/chain with each type of call graph.
set -eu

output_directory=$1
record=(perf record -q --no-buildid --no-bpf-event --synth=no -m 256)

echo off > /sys/kernel/debug/pmu_model/execution
for filter in "${@:3}"; do
	option=--branch-filter=$filter
	[ "$filter" != any ] || option=-b
	"${record[@]}" -o "$output_directory/$filter.data" "$option" -e cache-misses -c 100 -- \
		build/lbr/branches "$filter" > "$output_directory/$filter.expected"
done
[ "$2" = true ] || exit 0

echo exact > /sys/kernel/debug/pmu_model/execution
for mode in fp lbr dwarf,1024; do
	"${record[@]}" -o "$output_directory/${mode%,*}.data" --call-graph "$mode" \
		-e instructions:u -c 1009 -- build/lbr/chain
done
"${record[@]}" -o "$output_directory/deep.data" --call-graph lbr -e instructions:u -c 401 -- \
	build/lbr/chain deep
