# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The Pentium 4 driver on the model, with and without Hyper-Threading, and stock's bugs in it.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"
# shellcheck source=tools/perf-sample/tests/lib/reader.sh
. "$TESTS/lib/reader.sh"

stock_failures=(
	p4.shared_event_has_its_own_mask
	p4.missing_generic_events
	p4.counts_exactly
	p4.raw_event_is_never_aliased
	p4.counter_is_never_shared
)
plan $((2 * 8 + ${#stock_failures[@]}))

install_packages libpfm4-dev
python3 -m scripts.headers p4-config && build_reader_test dump || exit
compile -o build/libpfm-events "$TESTS/p4-config/libpfm-events.c" -lpfm || exit
compile -o build/open-raw "$TESTS/p4/open-raw.c" || exit
export PMU=p4
output_directory=build/out/p4
mkdir -p $output_directory

# libpfm4's configs must all open. On random ones, the tool and the kernel must agree.
{
	build/libpfm-events | sed 's/.* \(.*\)/\1 valid/'
	RANDOM=1
	for _ in {1..300}; do
		printf -v config r%x $((RANDOM % 128 << 57 | 1 << RANDOM % 6 << 41 |
					RANDOM << 26 | RANDOM << 11 | (RANDOM & RANDOM & 0x78f)))
		build/usr/bin/p4-config "$config" &> /dev/null && verdict=valid || verdict=invalid
		echo "$config $verdict"
	done
} > $output_directory/expected

# Both events need a thread's first counter, so they would be multiplexed in one recording.
cycles=r3000020c0403c000
misses=r120e00030803e000
model=/sys/kernel/debug/pmu_model
printf '%s\n' 'op cycles=100 repeat=9990' 'load miss repeat=1000' > $output_directory/script
workload="dd if=$output_directory/script of=$model/script status=none"
record="perf record -q -B -N --no-bpf-event -I -d --phys-data --call-graph dwarf,64"
record_commands="
	cut -d' ' -f1 $output_directory/expected |
		taskset -c 1 build/open-raw > $output_directory/opened
	echo off > $model/execution
	perf stat -x, -o $output_directory/$cycles.csv -e $cycles $workload
	perf stat -x, -o $output_directory/$misses.csv -e $misses $workload
	$record -o $output_directory/$cycles.data -e $cycles -c 100000 $workload
	$record -o $output_directory/$misses.data -e $misses -c 50 $workload
"

# count_samples EVENT
count_samples() { "$PERF" script -f -i "$output_directory/$1.data" -F event | grep -c "$1"; }

for thread_count in 1 2; do
	prefix="threads=$thread_count: "
	rm -f $output_directory/{opened,*.csv,*.data}
	command=$(get_selftests_command p4) || exit
	SMP=2,cores=$((2 / thread_count)),threads=$thread_count check_guest "$prefix" \
		"$command $record_commands"
	report_selftests "$prefix" p4
	check "${prefix}libpfm4's and random configs" diff $output_directory/{expected,opened}
	check "${prefix}perf stat counts cycles" grep ^1000000, $output_directory/$cycles.csv
	check "${prefix}perf stat counts misses" grep ^1000, $output_directory/$misses.csv
	check "${prefix}perf record samples cycles" assert_equal_output 10 count_samples $cycles
	check "${prefix}perf record samples misses" assert_equal_output 20 count_samples $misses
	check "${prefix}the reader agrees with perf" \
		assert_reader_matches_perf $output_directory/$misses.data
done

command=$(get_selftests_command p4) || exit
KERNEL=stock SMP=2,cores=1,threads=2 run_in_guest "$command" >&2
check_listed_failures "$(parse_selftest_logs '' p4)" "${stock_failures[@]}"
