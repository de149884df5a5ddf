#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_regions.sh DIRECTORY
#
# In a guest with NUMA=2: make the suite's recordings of DIRECTORY/regions.
set -eu

cd "$1"
# shellcheck disable=SC2016 # the name must stay unexpanded everywhere
file='/dev/shm/<a>&"$(id)`id`'\'$'\xff'
all_fields=(-d --phys-data --data-page-size)

# record NAME PERF_ARGUMENT...
record() { perf record -q -B -N --no-bpf-event -o "$1.data" "${@:2}"; }

# The guest's kernel lacks CONFIG_MEMORY_HOTPLUG, so describe its two nodes of 1 GiB to perf.
sysfs=$(mktemp -d)
mkdir -p "$sysfs"/devices/system/{memory,node/node0/memory{0..7},node/node1/memory{8..15}}
ln -s /sys/devices/system/cpu "$sysfs/devices/system/"
ln -s /sys/bus "$sysfs/"
echo 8000000 > "$sysfs/devices/system/memory/block_size_bytes"
echo 1 > /sys/devices/system/node/node1/hugepages/hugepages-2048kB/nr_hugepages

SYSFS_PATH=$sysfs record all-fields -e minor-faults:u -c 1 "${all_fields[@]}" ./regions "$file" \
	> addresses
record no-topology -e minor-faults:u -c 1 -d --phys-data true
record two-events -e minor-faults/period=1/u,page-faults/period=2/u -d true
record no-time -e minor-faults:u -c 1 -d --no-timestamp --per-thread true
record no-address -e minor-faults:u -c 1 true
record zero-address -e cpu-clock -c 100000 -d true
record no-samples -e minor-faults:u -c 1000000 -d true
record dummy -e dummy -d true
perf record -q --no-bpf-event -o - -e minor-faults:u -c 1 -d true | cat > pipe.data
chmod a+r ./*.data
