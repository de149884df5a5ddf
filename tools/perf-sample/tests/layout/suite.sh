# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The layout of the structs, as pahole reads it from the compiled kernel.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 5
layout=$(make -s layout) || exit
patched_objects=$(build_kernel kernel/events/core.o) || exit
stock_objects=$(KERNEL=stock build_kernel kernel/events/core.o) || exit

# assert_members_within BYTES MEMBER...: each MEMBER ends at or below the offset BYTES.
assert_members_within()
{
	local member

	for member in "${@:2}"; do
		awk -v member="$member;" -v limit="$1" '
			/^\t[^\t]/ && NF > 4 && $(NF - 4) == member { print; fits = $(NF - 2) + $(NF - 1) <= limit }
			END { exit !fits }' <<< "$layout" || return
	done
}

parse_struct_size() { sed -nE 's|^\t/\* size: ([0-9]+),.*|\1|p'; }
get_event_size() { pahole -C perf_event "$1/kernel/events/core.o" | parse_struct_size; }

check "perf_sample_data_init() writes one cacheline" \
	assert_members_within 64 sample_flags dyn_size period addr
check "a memory profile uses two cachelines" assert_members_within 128 \
	ip tid_entry time cpu_entry id weight data_src phys_addr data_page_size
check "the members that BPF filters name exist" assert_members_within 256 txn cgroup code_page_size
check "the struct has at most 256 bytes" test "$(parse_struct_size <<< "$layout")" -le 256
check "struct perf_event grows by at most 128 bytes" \
	test "$(get_event_size "$patched_objects")" -le $(($(get_event_size "$stock_objects") + 128))
