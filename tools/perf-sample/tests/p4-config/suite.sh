# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The Pentium 4 tool, alone and compared with libpfm4.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 34
install_packages libpfm4-dev
python3 -m scripts.headers p4-config || exit
compile -o build/libpfm-events "$TESTS/p4-config/libpfm-events.c" -lpfm || exit
P4=build/usr/bin/p4-config

# assert_line LINE ARGUMENT...: the tool succeeds, and LINE is one of its lines.
assert_line()
{
	local output

	output=$("$P4" "${@:2}") && echo "$output" && grep -qxF -- "$1" <<< "$output"
}

# assert_error_line MESSAGE ARGUMENT...: the tool fails with one line, which contains MESSAGE.
assert_error_line()
{
	assert_fails_with "$1" "$P4" "${@:2}" | awk '{ print } END { exit NR != 1 }'
}

for config in r3000020c0403c000 R3000020C0403C000 0x3000020c0403c000 0X3000020C0403C000 \
	      3000020c0403c000 r0x3000020c0403c000 r3000020c0403c000:uk $' 3000020C0403C000\r\n'; do
	check "decodes ${config@Q}" assert_line "name     GLOBAL_POWER_EVENTS:RUNNING" "$config"
done
misses=BSQ_CACHE_REFERENCE:RD_2ndL_MISS:RD_3rdL_MISS:WR_2ndL_MISS
check "decodes cache misses" assert_line "name     $misses" r120e00030803e000
check "shows the bits that the kernel keeps" \
	assert_line "kept     r120e000000030000" r120e00030803e000
check "names the bits that the kernel ignores" assert_line "ignored  0x30800e000 T1_OS T1_USR OVF_PMI_T1 ESCR_SELECT" \
	r120e00030803e000

check "encodes cache misses" assert_line r120e000000030000 "$misses"
check "encodes from words in any case" \
	assert_line r3000020000030000 p4_event_Global_Power_Events running
check "encodes a metric" assert_line r4a00020000030001 \
	replay_event,nbogus,metric=1STL_cache_load_miss_retired
check "a threshold turns compare on" \
	assert_line r3000020000f70000 global_power_events:running:threshold=15
check "a tag turns tagging on" assert_line r2100005000030000 packed_sp_uop:all:tag=0x2

check "names the invalid event key" assert_error_line "event key (bits 57-62): 46" r5c00000000000000
check "names the invalid mask" assert_error_line "X87_FP_UOP has no mask 0x1," r2c00020000030000
check "names the invalid metric" assert_error_line "metric (bits 0-5): 10" r4a0002000003000a
check "names the invalid PEBS bit" assert_error_line "PEBS enable" r3000020000030080
check "rejects 17 digits" assert_error_line "64 bits" r13000020c0403c000
for word in r 0x -1 r30g0 cycles; do
	check "rejects $word" assert_error_line "neither a hexadecimal config nor an event" "$word"
done
check "rejects a second config" assert_error_line "one config at a time" r0 r0
check "rejects another event's mask" assert_error_line "has only RUNNING" global_power_events:all
check "rejects an event without a mask" assert_error_line "counts nothing" global_power_events
check "rejects a large threshold" assert_error_line "threshold: \"16\"" bnr:bit0:threshold=16
check "rejects an option twice" assert_error_line "tag: given twice" bnr:bit0:tag=1:tag=2
check "rejects an unknown metric" assert_error_line "metric: \"l1\"" replay_event:nbogus:metric=l1

get_event_name() { "$P4" "$1" | sed -n 's/^name *//p'; }

test_round_trip()
{
	local config

	RANDOM=1
	for _ in {1..100}; do
		printf -v config r%x $((9 << 57 | (RANDOM & 0x73f) << 41 | RANDOM % 32 << 36 |
					RANDOM % 128 << 18 | 3 << 16 | RANDOM % 10))
		assert_line "$config" "$(get_event_name "$config")" > /dev/null || { echo "$config"; return 1; }
	done
}
check "a decoded name encodes to the same config" test_round_trip

# Print the tool's name for libpfm4's event $1. p4.rst explains the differences.
get_expected_name()
{
	case $1 in
	uops_type:*)			echo "uop_type:${1#*:}" ;;
	mispred_branch_retired:BOGUS)	echo "${1%:*}:NBOGUS" ;;
	b2b_cycles:BIT[56])		echo "${1%:*}:BIT4" ;;
	*:TAG[0-3])			echo "${1%:*}:mask=0:tag=$((1 << ${1: -1})):tag_enable" ;;
	replay_event:*BOGUS)		echo "$1" ;;
	replay_event:*)			echo "${1%:*}:mask=0" ;;
	*)				echo "$1" ;;
	esac
}

test_libpfm_names()
{
	local name config

	build/libpfm-events > build/libpfm-events.txt || return
	[ "$(cut -d: -f1 build/libpfm-events.txt | uniq | wc -l)" = 46 ] || return
	while read -r name config; do
		diff -i <(get_expected_name "$name") <(get_event_name "$config") || return
	done < build/libpfm-events.txt
}
check "all of libpfm4's events and masks decode to its names" test_libpfm_names
