#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_arrays.sh PROGRAM DIRECTORY
#
# In the guest: record demo/arrays.c as a user would, and store the results in DIRECTORY.
set -eu

perf record -q -N --no-bpf-event -o "$2/perf.data" -d --phys-data "$1" 150 "$2/pagemap"
chmod a+r "$2/perf.data"
