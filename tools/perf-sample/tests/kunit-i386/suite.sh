# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# The KUnit suites on a 32-bit kernel, where the ring's head and wake-up stamp wrap at 2^32.
# shellcheck source=tools/perf-sample/tests/lib/kunit.sh
. "$(dirname "$0")/../lib/kunit.sh"

plan $((${#X86_KUNIT_SUITES[@]} + 3))
run_kunit_on_i386
