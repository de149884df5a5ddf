# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The KUnit suites on a 32-bit and on a big-endian kernel.
# shellcheck source=tools/perf-sample/tests/lib/kunit.sh
. "$(dirname "$0")/../lib/kunit.sh"

plan $((${#X86_KUNIT_SUITES[@]} + 3 + ${#GENERIC_KUNIT_SUITES[@]} + 3))
install_packages qemu-system-ppc
run_kunit_on_i386
run_standalone_kunit tiny-ppc64 vmlinux hvc0 "${GENERIC_KUNIT_SUITES[*]}" \
	qemu-system-ppc64 -cpu power9 -machine pseries,x-vof=on
