# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Both kernel unwinders on every sample: through interrupts, NMIs, a kretprobe, a BPF
# program, and a module that is loaded and unloaded.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

# Print the path of the module, built for the guest's kernel.
build_module()
{
	local object_directory

	object_directory=$(build_kernel) &&
		rm -rf "$object_directory/callchain_test" &&
		cp -r "$TESTS/callchain/module" "$object_directory/callchain_test" &&
		cp "$object_directory"/{vmlinux,Module}.symvers &&
		build_kernel modules_prepare > /dev/null &&
		build_kernel M="$object_directory/callchain_test" modules > /dev/null &&
		echo "$object_directory/callchain_test/callchain_test.ko"
}

plan 3
module=$(build_module) || exit
command=$(get_selftests_command kernel_callchain) || exit
PMU=skylake SMP=2 check_guest '' "CALLCHAIN_TEST_MODULE=${module@Q} $command"
report_selftests '' kernel_callchain
check "no kind of frame is skipped" assert_no_selftest_skips
