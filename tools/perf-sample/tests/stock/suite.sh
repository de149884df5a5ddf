# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The core's selftests on the stock kernel: those that show one of its bugs must fail,
# and all others must pass.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

expected_failures=(
	size.{full_stack_{then_registers,then_aux,and_every_field},stack_sizes_near_the_limit}
	size.{deep_callchain,deep_callchain_then_stack,group_then_deep_callchain}
	size.{empty_stack,raw_size_truncates_stack_dump}
	size.stack_pointer_{null,outside_user_space,unaligned_near_the_top,in_the_last_word}
	size.{raw_too_long,larger_than_a_{forward,backward}_overwrite_ring}
	size.{larger_than_an_overwrite_ring_with_lost,side_band_larger_than_an_overwrite_ring}
	identity.{{sample,side_band}_after_loss_keeps_stream_id,sample_after_loss_keeps_time}
	user_address.{zero_page,{,transparent_huge_,hugetlb_}prot_none}
	user_address.{protection_key,numa_hinting,device_memory}
	kernel_address.{kernel_stack,vmalloc,module_space}
	skid.kernel_page_size_excluded
	wakeup.drop.{poll,epoll,epoll_edge}.{full_ring_is_readable,oversized_record_is_reported}
	wakeup_each.one_irq_work_for_each_poll
	user_callchain.caller.{endbr,push,mov,ret,scheduled_push,scheduled_mov}.appears_once
	user_callchain.frame_points_to_itself
	lost.pending.{own,running,sleeping,zombie,reaped}_task.delivered_by_{poll,disable}
	lost.pending.{task_on,remote,offline}_cpu.delivered_by_{poll,disable}
	lost.pending.{backward,redirected,redirect_target,shared_ring}.delivered_by_{poll,disable}
	lost.{group_disable_flushes_sibling,poll_races_with_writer,unfiltered_sample_counts_as_lost}
)
if [ "$BASE" = 6.12 ]; then
	expected_failures+=(skid.{kernel_excluded,hw_index_without_branches})
else
	expected_failures+=(user_address.huge_zero_page)
fi
# These depend on a race between two CPUs, so they are repeated until they fail.
race_failures=(size.sibling_joins_during_a_group_read user_address.mapping_changes_during_the_sample)

plan $((${#expected_failures[@]} + ${#race_failures[@]} + 2))
export KERNEL=stock SMP=2 NUMA=2
python3 -m scripts.kbuild > /dev/null || exit
program_directory=$(python3 -m scripts.selftests "${CORE_TESTS[@]}") || exit
command=$(get_selftests_command "${CORE_TESTS[@]}") || exit
for name in "${race_failures[@]}"; do
	command+="; for _ in {1..100}; do
		${program_directory@Q}/${name/./ -t } | grep -c '^not ok' > /dev/null &&
			echo 'not ok - $name' && break
	done"
done

# The stock kernel warns about some of its records, so the guests' statuses are ignored.
# A program that does not finish fails its verdict.
mkdir -p "$BUILD/logs"
results=$({
	PMU=none run_in_guest "$command"
	parse_selftest_logs '' "${CORE_TESTS[@]}"
	PMU=skylake run_in_guest "$(get_selftests_command skid)"
	parse_selftest_logs '' skid
} 2> "$BUILD/logs/stock-console.log")
check_stock_failures "$results" "${expected_failures[@]}" "${race_failures[@]}"
check "each program completes its plan on stock" assert_equal_output $((${#CORE_TESTS[@]} + 1)) \
	grep -c '^ok - .* completes its plan$' <<< "$results"
