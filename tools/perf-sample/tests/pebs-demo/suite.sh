# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# "make demo" on the PMU model, which checks its physical addresses against pagemap.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

# assert_demo_output PROFILE REGEX...
assert_demo_output()
{
	local output pattern

	output=$(make -s demo PMU="$1") || return
	echo "$output"
	for pattern in "${@:2}"; do
		grep -qE "$pattern" <<< "$output" || return
	done
}

plan 4
cycles='% +arrays +\[\.\] main'
memory=("$cycles" 'RAM hit' 'agree with pagemap'
	' 0x0 .* increment_counter ' ' 0x8 .* increment_counter ')
for profile in p4 penryn; do
	check "make demo PMU=$profile" assert_demo_output "$profile" "$cycles"
done
for profile in haswell graniterapids; do
	check "make demo PMU=$profile" assert_demo_output "$profile" "${memory[@]}" \
		'12000 +5 +TX SYNC CAP-WRITE'
done
