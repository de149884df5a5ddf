#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: demo.sh [VM_OPTION...]
#
# Boot the kernel and profile one program's page faults and another's data addresses;
# with PMU set, a program's loads and branches.
# shellcheck source=tools/perf-sample/scripts/environment.sh
. "$(dirname "$0")/../scripts/environment.sh"

set -e
pmu=${PMU:-none}
pmu=${pmu// /}
if [ "${pmu,,}" != none ]; then
	exec "$TOOLS/demo/report_pmu.sh" "$@"
fi
mkdir -p "$BUILD/demo"
compile_with_selftest_library "$BUILD/demo/pages" -g -Wl,-z,now "$TOOLS/demo/pages.c"
run_in_guest "$@" tools/perf-sample/demo/profile_pages.sh
echo "The recording is build/out/perf.data. Open it with ${PERF#"$ROOT/"}."

echo
echo '$ perf record -d --phys-data --data-page-size arrays    # with no PMU'
compile_with_selftest_library "$BUILD/demo/arrays" -g "$TOOLS/demo/arrays.c"
ACCEL=icount SMP=1 run_in_guest "$@" "perf record -q -N --no-bpf-event -o build/out/arrays.data \
	-F 20000 -d --phys-data --data-page-size build/demo/arrays 200 &&
	chmod a+r build/out/arrays.data"
echo '$ make memory-report DATA=build/out/arrays.data'
DATA=build/out/arrays.data python3 -m memory_report
