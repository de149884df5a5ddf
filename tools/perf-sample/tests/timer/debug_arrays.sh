#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: debug_arrays.sh PROGRAM DIRECTORY
#
# In the guest: stop demo/arrays.c at a software breakpoint, a hardware breakpoint and a
# watchpoint, while perf samples its addresses.
set -eu

# shellcheck disable=SC2016 # these are gdb's variables
perf record -q -N --no-bpf-event -o "$2/gdb.data" -d --phys-data gdb -nx -batch \
	-ex 'break gather_table' -ex run -ex 'hbreak copy_blocks' -ex continue \
	-ex 'watch -l *(char *)($rdi + 0x300000)' -ex 'awatch -l *(char *)($rsi + 0x300000)' \
	-ex continue -ex delete -ex continue --args "$1" 10 > "$2/gdb.log"
chmod a+r "$2/gdb.data"
