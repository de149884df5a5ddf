# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# sparse, W=1 and kernel-doc on the second base, which has sources of its own in compat/.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
# shellcheck source=tools/perf-sample/tests/lint/kernel_sources.sh
. "$TESTS/lint/kernel_sources.sh"

if [ -n "${KSRC:-}" ]; then
	plan 1
	skip "static checks on Linux 7.3" "KSRC names the only available tree"
	exit
fi
plan 2
BASE=7.3 check_kernel_sources
