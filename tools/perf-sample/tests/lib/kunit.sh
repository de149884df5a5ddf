# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use these variables
#
# Sourced instead of suite.sh by the suites that run KUnit.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

KUNIT_PARAMETERS='kunit.enable=1 kunit.autorun=1 kunit.filter_glob=perf_sample_*'
GENERIC_KUNIT_SUITES=(perf_sample_{abi,layout,encoding,limits,ring,translate})
X86_KUNIT_SUITES=("${GENERIC_KUNIT_SUITES[@]}" perf_sample_p4_config
		  perf_sample_pebs_{buffer,clock,data_src,decode}
		  perf_sample_lbr_{decode,filter,select})
[ "$BASE" = 6.12 ] || X86_KUNIT_SUITES+=(perf_sample_pebs_arch)
X86_64_KUNIT_SUITES=("${X86_KUNIT_SUITES[@]}" perf_sample_operand)

# report_kunit LOG PREFIX SUITE...: one planned test for each SUITE, and one more.
report_kunit()
{
	local tree

	tree=$(python3 -m scripts.source) || exit
	relay_results $(($# - 1)) "$(python3 "$TESTS/lib/parse_kunit_log.py" "$tree" "$@")"
}

assert_no_kernel_warning() { ! grep -E '(WARNING: CPU|WARNING: .* at |BUG: )' "$1"; }

# run_standalone_kunit FLAVOUR IMAGE CONSOLE 'SUITE...' QEMU_COMMAND...: boot a kernel that has
# no root file system. One planned test for each SUITE, and three more.
run_standalone_kunit()
{
	local flavour=$1 image=$2 console=$3 log=$BUILD/logs/$1.console object_directory suites

	read -ra suites <<< "$4"
	object_directory=$(KERNEL=patched FLAVOUR=$flavour build_kernel "${image##*/}") || exit
	# The kernel panics after the tests, and QEMU exits.
	timeout 600 "${@:5}" -accel tcg -m 512M -nodefaults -display none -no-reboot \
		-serial stdio -kernel "$object_directory/$image" \
		-append "console=$console panic=-1 $KUNIT_PARAMETERS" < /dev/null > "$log" 2>&1
	report_kunit "$log" "$flavour: " "${suites[@]}"
	check "$flavour: the boot continues after the tests" \
		grep -E 'Kernel panic.*(No working init|mount root)' "$log"
	check "$flavour: the kernel logs no warning" assert_no_kernel_warning "$log"
}

run_kunit_on_i386()
{
	local qemu

	qemu=$(python3 -m scripts.packages qemu) || exit
	run_standalone_kunit tiny-i386 arch/x86/boot/bzImage ttyS0 "${X86_KUNIT_SUITES[*]}" \
		"${qemu%x86_64}i386" -cpu max
}
