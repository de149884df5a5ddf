#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: model_overhead.sh [ROUND_COUNT]
#
# Measure how much perf on the PMU model slows real programs, in the host's time: with
# ACCEL=icount, the guest's clock counts instructions. The results are medians of interleaved
# rounds, and include perf's own start-up and exit.
# shellcheck source=tools/perf-sample/scripts/environment.sh
. "$(dirname "$0")/../scripts/environment.sh"

PROGRAMS=(gzip xz sqlite3)
PERF_COMMANDS=(stat 'record -b' 'record --call-graph lbr')
output_directory=$BUILD/out/bench-model
round_count=${1:-3}
export PMU=${PMU:-skylake} SMP=${SMP:-1}

# run_workloads DIRECTORY [PERF_COMMAND...]
run_workloads()
{
	mkdir -p "$1" &&
		python3 -m scripts.vm "$(printf '%q ' "$TOOLS/benchmarks/model_workloads.sh" "$1" \
					 "$round_count" "${PROGRAMS[*]}" unsampled "${@:2}")"
}

# get_median_ms DIRECTORY: of the rounds in DIRECTORY, from the times of their marker files.
get_median_ms()
{
	local round start end

	for ((round = 0; round < round_count; round++)); do
		start=$(date -r "$1/$round.start" +%s%3N) && end=$(date -r "$1/$round.end" +%s%3N) &&
			echo $((end - start))
	done | sort -n | sed -n "$((round_count / 2 + 1))p"
}

# print_row LABEL DIRECTORY: each program's time, and its ratio to the unsampled time.
print_row()
{
	local program

	printf '%-30s' "$1"
	for program in "${PROGRAMS[@]}"; do
		awk -v ms="$(get_median_ms "$output_directory/$2/$program")" \
		    -v baseline_ms="$(get_median_ms "$output_directory/model/unsampled/$program")" \
		    'BEGIN { printf " %7.1f s %5.2fx", ms / 1000, ms / baseline_ms }'
	done
	echo
}

if ! [[ $round_count =~ ^[1-9][0-9]*$ && $# -le 1 ]]; then
	echo "error: ARGS=$* is not a number of rounds" >&2
	exit 1
fi
install_packages gzip xz-utils sqlite3
rm -rf "$output_directory"
run_workloads "$output_directory/model" "${PERF_COMMANDS[@]}" || exit
PMU=none run_workloads "$output_directory/no-model" || exit

printf '%-30s' "PMU=$PMU, host time"
printf ' %16s' "${PROGRAMS[@]}"
echo
print_row 'PMU=none' no-model/unsampled
print_row unsampled model/unsampled
for command in "${PERF_COMMANDS[@]}"; do
	print_row "perf $command" "model/$command"
done
