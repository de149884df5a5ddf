# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# perf's own tests of sampling, on the PMU model. PMU and KERNEL select the guest.
# run_perf_cases.sh prints the plan.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

install_packages binutils gawk
# On one CPU the two threads of a workload alternate, and each switch empties the LBRs.
PMU=${PMU:-skylake} SMP=2 run_in_guest --timeout 3600 "$(printf '%q ' \
	"$TESTS/model-perf-test/run_perf_cases.sh")"
