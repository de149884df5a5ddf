# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# make report, in a guest on the PMU model, where it cannot build the selftests.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

output_directory=$BUILD/out/report
export KERNEL=patched PMU=skylake

# run_report NAME SETUP_COMMAND PROGRAM...: write the report to NAME.log, with the exit status.
run_report()
{
	local directory=$output_directory/$1 program_directory

	program_directory=$(python3 -m scripts.selftests "${@:3}") && mkdir "$directory" &&
		env -C "$program_directory" cp -t "$directory" "${@:3}" &&
		run_in_guest "$2 && { make report ARGS=${directory@Q}; echo \"status \$?\"; }" \
			> "$directory.log" || exit
}

# assert_report NAME REGEX...: each REGEX matches a line of that report.
assert_report()
{
	local pattern

	cat "$output_directory/$1.log"
	for pattern in "${@:2}"; do
		grep -qE -- "$pattern" "$output_directory/$1.log" ||
			{ echo "no line matches $pattern"; return 1; }
	done
}

plan 6
rm -rf "$output_directory" && mkdir -p "$output_directory" || exit

run_report correct true hardware_pebs hardware_lbr
check "the report passes, with the numbers of checked records" assert_report correct '^status 0$' \
	'^ok - the selftests checked [1-9][0-9]+ '{PEBS,LBR}' records$'
check "the report has the results of make bench-host" assert_report correct \
	'^# whole-callchain +[0-9]+ +[0-9]+$' '^ok - make bench-host$'

run_report corrupt 'echo 1 > /sys/kernel/debug/pmu_model/corrupt' hardware_pebs hardware_lbr
check "the report fails if the model corrupts its records" assert_report corrupt '^status 2$' \
	'^# hardware_lbr.c:[0-9]+:all_branches:Expected'
check "each PEBS test detects the corruption" assert_report corrupt \
	'^not ok - hardware_pebs.pebs.cpu.'{precise_ip,load_,store_,l1_hit,cache_miss,large_pebs}
check "each LBR test detects the corruption" assert_report corrupt \
	'^not ok - hardware_lbr.lbr.cpu.'{all_branches,precise_event,filters,call_stack}

run_report unchecked true attrs
check "the report fails if no selftest checks a record" assert_report unchecked '^status 2$' \
	'^not ok - the selftests checked 0 '{PEBS,LBR}' records$' ', 2 failed, '
