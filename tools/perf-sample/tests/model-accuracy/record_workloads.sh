#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_workloads.sh DIRECTORY GZIP_INPUT ITERATION_COUNT
#
# In the guest: count and record the programs in the parent of DIRECTORY.
set -e
cd "$1"
options=(-q --no-buildid-cache --no-bpf-event)
# The raw event is BR_INST_RETIRED.CONDITIONAL, whose umask changed with Ice Lake.
case $PMU in
haswell | skylake) conditional=r01c4 ;;
*) conditional=r11c4 ;;
esac
events=instructions:u,branches:u,$conditional:u

perf stat -x, -o gzip.counts -e "$events" gzip < "$2" > /dev/null
perf stat -x, -o loops.counts -e "$events" ../loops "$3"
perf stat -x, -o start-up.counts -e instructions:u ../loops 1
perf record "${options[@]}" -o loops.data -b ../loops 40000000
# BR_INST_RETIRED.NEAR_TAKEN gives each branch the same chance to be in a sample. On any PMU,
# cycles would favour the code that has more instructions between its branches.
perf record "${options[@]}" -o database.data -b -e r20c4:u -c 2003 ../database
perf record "${options[@]}" -o stacks.data --call-graph lbr -e cycles:u ../stacks
# --kcore saves the kernel's text as it ran, with its alternatives and static keys applied.
perf record "${options[@]}" -o kernel.data --kcore -a -j any,k -- \
	dd if=/dev/zero of=/dev/null bs=64 count=100000 status=none
