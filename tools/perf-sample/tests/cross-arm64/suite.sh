# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# All code that uses a sample compiles for arm64, with and without CONFIG_PERF_EVENTS.
# shellcheck source=tools/perf-sample/tests/lib/cross.sh
. "$(dirname "$0")/../lib/cross.sh"

plan 2
check_cross_build arm64
check_cross_build no-perf
