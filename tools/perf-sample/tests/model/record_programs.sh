#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_programs.sh DIRECTORY
#
# In the guest: profile the ordinary programs in DIRECTORY, for check_recordings.py.

cd "$1" || exit
options=(-q --no-buildid --no-buildid-cache --no-bpf-event)

perf mem record --phys-data "${options[@]}" -o arrays.data ./arrays > arrays.pfns
perf c2c record "${options[@]}" -o shared.data ./sharing > shared.address
perf c2c record "${options[@]}" -o padded.data ./sharing padded > padded.address
perf record "${options[@]}" -b -o gzip.data gzip < /bin/bash > bash.gz
perf record "${options[@]}" -b -o ls.data ls -l /usr/bin > /dev/null
perf record "${options[@]}" --call-graph lbr -c 499 -o calls.data ./calls
perf record "${options[@]}" -o plain.data ./arrays > /dev/null
perf stat -x, -e instructions:u,branches:u -o compat.counts ./compat || rm compat.counts
