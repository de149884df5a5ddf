# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced instead of selftests.sh by the suites that need parallel CPUs. The random workload
# takes these settings:
#   WORKLOAD_SEED     the seed (default: 1)
#   WORKLOAD_SECONDS  the duration (default: the suite's)
#   WORKLOAD_ONLY=1   omit the other tests of the kasan and kcsan suites
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "${BASH_SOURCE[0]}")/selftests.sh"

export ACCEL=mttcg

# get_workload_call DEFAULT_SECONDS: print the program's name and its arguments.
get_workload_call()
{
	echo "random_workload --hotplug --seed ${WORKLOAD_SEED:-1} --duration ${WORKLOAD_SECONDS:-$1}"
}

is_workload_only() { [ "${WORKLOAD_ONLY:-0}" != 0 ]; }
