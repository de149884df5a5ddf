# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# All code that uses a sample compiles for 32 bits, and without SMP.
# shellcheck source=tools/perf-sample/tests/lib/cross.sh
. "$(dirname "$0")/../lib/cross.sh"

plan 2
check_cross_build i386
check_cross_build no-smp
