# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by the pebs suite. Each check_WORKLOAD PROFILE DIRECTORY tests perf's reports on a
# recording of record_scripted.sh.

# print_report PERF_ARGUMENT...: print a report without its comments, padding and blank lines.
print_report()
{
	"$PERF" "$@" -f --stdio | sed -E '/^#/d; s/^ +| +$//g; s/ +/ /g; s/( -)+$//; /^$/d'
}

list_register_dumps()
{
	"$PERF" script -f -i "$1/registers.data" -F iregs | awk '{ print $2, $3, $4 }'
}

check_registers()
{
	check "$1: --intr-regs shows each record's registers" assert_equal_output \
		"$(for i in {1..1000}; do
			printf 'AX:%#x BX:%#x R15:%#x\n' "$i" $((2 * i)) $((3 * i))
		done)" list_register_dumps "$2"
	# Penryn's buffer is one page: 24 records for each interrupt.
	check "$1: 1,000 samples take a few interrupts" \
		test "$(awk '/^interrupts/ { print $2 }' "$2/registers.stats")" \
		-le "$([ "$1" = penryn ] && echo 42 || echo 4)"
}

list_phys_addrs()
{
	"$PERF" script -f -i "$1/memory.data" -F addr,phys_addr | awk '{ print $1, $2 }' | sort -u
}

list_loads()
{
	print_report mem report -i "$1/memory.data" -F sample,local_weight,mem,snoop,symbol \
		--sort local_weight,mem,snoop,symbol | grep -v '^[0-9]* 0 ' | sort
}

list_stores()
{
	print_report mem report -i "$1/memory.data" -F sample,local_weight,mem,symbol \
		--sort local_weight,mem,symbol | grep '^[0-9]* 0 ' | sort
}

# Print the number of shared cachelines, and each offset in them that has a HITM.
list_shared_cachelines()
{
	print_report c2c report -i "$1/memory.data" | awk '
		/^Total Shared Cache Lines/ { print $NF }
		$2 ~ /%$/ && $3 ~ /%$/ && $2 != "0.00%" {
			for (i = 1; $i !~ /^0x/; i++);
			offset = $i
			for (; $i != "[.]"; i++);
			print offset, $(i + 1)
		}'
}

check_memory()
{
	check "$1: --phys-data agrees with pagemap" \
		assert_equal_output "$(sort -u "$2/memory.out")" list_phys_addrs "$2"
	check "$1: perf mem report shows each load's level, snoop and latency" \
		assert_equal_output \
		"10 130 L3 hit HitM [.] count_hits
10 130 L3 hit HitM [.] count_misses
20 300 RAM hit Hit [.] walk_list
40 35 L2 hit None [.] read_table" list_loads "$2"
	[ "$1" = ivybridge ] || check "$1: perf mem report shows the stores" assert_equal_output \
		"10 0 L1 hit [.] count_hits
10 0 L1 hit [.] count_misses" list_stores "$2"
	check "$1: perf c2c report finds the falsely shared cacheline" assert_equal_output \
		$'1\n0x0 count_hits\n0x8 count_misses' list_shared_cachelines "$2"
}

list_aborts()
{
	print_report report -i "$1/aborts.data" -F sample,local_weight,transaction,symbol | sort -n
}

check_aborts()
{
	check "$1: TSX aborts have their cost, cause and code" assert_equal_output \
		"5 12000 TX SYNC CAP-WRITE [.] rehash
30 900 TX ASYNC RETRY CON [.] transfer
65 200 TX SYNC :42 [.] try_lock" list_aborts "$2"
}

get_lost_sample_count()
{
	"$PERF" report -f -i "$1/collisions.data" --stdio | awk '/Total Lost Samples/ { print $NF }'
}

# perf adds PERF_FORMAT_LOST to the PERF_RECORD_LOST_SAMPLES records, so only one may count these.
check_collisions()
{
	check "$1: 10 collisions of two events are 20 lost samples" \
		assert_equal_output 20 get_lost_sample_count "$2"
}
