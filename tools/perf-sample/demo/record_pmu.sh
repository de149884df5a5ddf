#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the guest, from the top of the repository: make the recordings for report_pmu.sh.
set -eu

tools=$PWD/tools/perf-sample
events=/sys/bus/event_source/devices/cpu/events
options=(-q --no-buildid --no-buildid-cache --no-bpf-event)
cd build/out/demo

echo "Linux $(uname -r), $(perf --version), a model of $PMU"
perf record "${options[@]}" -e cycles:uP -o cycles.data ./arrays > /dev/null
if [ -e "$events/mem-loads" ]; then
	perf mem record "${options[@]}" -t load --ldlat 3 --phys-data -o memory.data ./arrays \
		> memory.pfns
	if [ "$(nproc)" -gt 1 ]; then
		perf c2c record "${options[@]}" -o sharing.data ./sharing > sharing.address
	fi
fi
if [ -e "$events/tx-abort" ]; then
	"$tools/tests/pebs/record_scripted.sh" . aborts
fi
chmod a+r ./*.data
