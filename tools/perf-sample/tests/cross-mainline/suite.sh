# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# All code that uses a sample compiles on the second base.
# shellcheck source=tools/perf-sample/tests/lib/cross.sh
. "$(dirname "$0")/../lib/cross.sh"

plan 1
if [ -n "${KSRC:-}" ]; then
	skip "Linux 7.3 compiles without warnings" "KSRC names the only available tree"
else
	BASE=7.3 check_cross_build x86_64
fi
