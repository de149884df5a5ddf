#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run_perf_cases.sh
#
# In the guest: run perf's own test cases about samples, record its workloads, and print TAP.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

CASES=("PERF_RECORD_* events" "Check branch stack sampling" "Test data symbol"
       "perf record tests" "perf record sideband tests" "perf record LBR tests")
WORKLOADS=(noploop thloop leafloop sqrtloop brstack datasym)

LBR_SUBTEST_COUNT=19

# assert_workload_is_sampled NAME
assert_workload_is_sampled()
{
	# Some workloads exit only on a signal.
	perf record -q --no-buildid --no-bpf-event -o workload.data -- timeout 0.3 perf test -w "$1"
	perf script -i workload.data -F ip,sym | grep -cE "[ _]($1|test_loop|leaf)"
}

# The LBR case starts nine sessions at once. The system-wide ones take the LBRs from each
# other session that has another filter, so those get samples only until then. A system-wide
# session first lists every process: give it as many as a real machine has.
start_idle_processes()
{
	for _ in {1..1500}; do
		sleep infinity &> /dev/null &
	done
}

plan $((${#CASES[@]} + ${#WORKLOADS[@]} + 1))
cd "$SCRATCH" || exit
# One case splits words with "xargs -n1". A process for each branch takes hours under QEMU.
# shellcheck disable=SC2016 # the generated script expands these
printf '%s\n' '#!/bin/sh' '[ "$*" != -n1 ] || exec grep -o "[^ ]*"' \
	'exec /usr/bin/xargs "$@"' > ./xargs
chmod +x xargs
PATH=$SCRATCH:$PATH

for name in "${WORKLOADS[@]}"; do
	check "$PMU: perf test -w $name is sampled" assert_workload_is_sampled "$name"
done
for name in "${CASES[@]}"; do
	[[ $name != *LBR* ]] || start_idle_processes
	perf test -vv "$name" > case.log 2>&1
	case $(tail -n 1 case.log) in
	*": Ok") ok "$PMU: $name" ;;
	*": Skip"*) skip "$PMU: $name" "perf skips it: $(grep -i skip case.log | tr '\n#' '  ')" ;;
	*)
		sed 's/^/# /' case.log | tail -n 100
		not_ok "$PMU: $name"
		;;
	esac
done
# case.log is that of the last case.
check "$PMU: each LBR subtest succeeds" \
	assert_equal_output $LBR_SUBTEST_COUNT grep -cF '[Success]' case.log
