# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Data addresses with no PMU: the selftest, the real perf beside stock, and gdb.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

output_directory=$BUILD/out/timer
program=$output_directory/arrays
export PMU=none ACCEL=icount SMP=1

# get_guest_command SCRIPT KERNEL
get_guest_command() { printf '%q ' "$TESTS/timer/$1.sh" "$program" "$output_directory/$2"; }

# print_samples FILE FIELDS
print_samples() { "$PERF" script -f -i "$output_directory/$1" -F "$2"; }

test_addresses()
{
	print_samples patched/perf.data data_src,addr,ip,sym,phys_addr |
		python3 "$TESTS/timer/check_addresses.py" "$output_directory/patched/pagemap"
}

test_sample_count()
{
	local stock_count patched_count

	stock_count=$(print_samples stock/perf.data ip | wc -l)
	patched_count=$(print_samples patched/perf.data ip | wc -l)
	echo "stock: $stock_count samples; patched: $patched_count"
	((stock_count > 1000 && 100 * patched_count <= 102 * stock_count &&
	  100 * patched_count >= 98 * stock_count))
}

test_stock_has_no_address() { [ "$(print_samples stock/perf.data addr | sort -u | xargs)" = 0 ]; }

test_debugger()
{
	local log=$output_directory/patched/gdb.log pattern

	cat "$log"
	for pattern in '^Breakpoint 1, .*gather_table' '^Breakpoint 2, .*copy_blocks' \
		       '^Value = 0' 'exited normally'; do
		grep -q "$pattern" "$log" || return
	done
	! grep SIGTRAP "$log" &&
		print_samples patched/gdb.data addr,ip,sym | grep -E '^ *[0-9a-f]{8,} .*chase_list'
}

plan 8
install_packages gdb
rm -rf "$output_directory" && mkdir -p "$output_directory"/{stock,patched} || exit
compile_with_selftest_library "$program" "$TOOLS/demo/arrays.c" || exit
command=$(get_selftests_command timer_address) || exit
command+="; $(get_guest_command record_arrays patched) && $(get_guest_command debug_arrays patched)"
check_guest '' "$command"
report_selftests '' timer_address
check "the selftest is not skipped" assert_no_selftest_skips
KERNEL=stock check_guest 'stock: ' "$(get_guest_command record_arrays stock)"

check "perf record -d --phys-data has each function's own addresses and frames" test_addresses
check "the sample count is within 2% of stock's" test_sample_count
check "stock has no address" test_stock_has_no_address
check "gdb's breakpoints and watchpoints work while addresses are sampled" test_debugger
