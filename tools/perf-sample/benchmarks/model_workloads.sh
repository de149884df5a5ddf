#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: model_workloads.sh DIRECTORY ROUND_COUNT 'PROGRAM...' MODE...
#
# The guest's part of model_overhead.sh. A MODE is "unsampled", or perf's arguments. Create
# DIRECTORY/MODE/PROGRAM/ROUND.start and .end around each run: the host sets their times.
set -eu -o pipefail

SQL="CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT);
     WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
       INSERT INTO item SELECT i, printf('%x', i * 2654435761) FROM n;
     CREATE INDEX item_name ON item(name);
     SELECT count(*) FROM item a JOIN item b ON a.name = b.name WHERE a.name LIKE '%a%';"

# run_program PROGRAM [WRAPPER...]
run_program()
{
	case $1 in
	gzip) "${@:2}" gzip -c /bin/bash{,,,,} ;;
	xz) "${@:2}" xz -T1 -c /bin/bash ;;
	sqlite3) "${@:2}" sqlite3 :memory: "$SQL" ;;
	esac
}

directory=$1 round_count=$2
read -ra programs <<< "$3"
modes=("${@:4}")
cd /tmp
# These runs also fill the page cache.
for program in "${programs[@]}"; do
	run_program "$program" > "$program.expected"
done
perf record -q -o warm-up.data true

for ((round = 0; round < round_count; round++)); do
	for program in "${programs[@]}"; do
		for mode in "${modes[@]}"; do
			read -ra wrapper <<< "perf $mode -o perf.output --"
			[ "$mode" != unsampled ] || wrapper=()
			marker=$directory/$mode/$program/$round
			mkdir -p "${marker%/*}"
			: > "$marker.start"
			run_program "$program" "${wrapper[@]}" > output 2> errors ||
				{ cat errors >&2; exit 1; }
			: > "$marker.end"
			cmp output "$program.expected"
		done
	done
done
