# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# A short run of the random workload, with PEBS, CPU hotplug and parallel CPUs.
# shellcheck source=tools/perf-sample/tests/lib/stress.sh
. "$(dirname "$0")/../lib/stress.sh"

plan 2
PMU=skylake run_selftests '' "$(get_workload_call 20)"
