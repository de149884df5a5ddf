# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# "make memory-report": its tables, its picture and its error messages.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

SOURCES=$TESTS/memory-report
RECORDINGS=build/out/memory-report
HEATMAP=build/out/heatmap.svg
PEBS_RECORDING=$SHARED/corpus/quipper/perf.data.weight_struct

run_report() { make -s memory-report DATA="$1"; }

# assert_lines FILE REGEX...: each REGEX matches a whole line, in which spaces are squeezed.
assert_lines()
{
	local regex

	cat "$1"
	for regex in "${@:2}"; do
		grep -qxE -- " ?$regex" <(tr -s ' ' < "$1") || { echo "no line: $regex"; return 1; }
	done
}

# assert_report RECORDING REGEX...
assert_report() { run_report "$1" > "$SCRATCH/output" && assert_lines "$SCRATCH/output" "${@:2}"; }

# assert_picture_text REGEX...: the picture is well-formed, and has these text elements.
assert_picture_text()
{
	python3 -c 'import sys, xml.etree.ElementTree as tree
print(*tree.parse(sys.argv[1]).getroot().itertext(), sep="\n")' "$HEATMAP" > "$SCRATCH/text" &&
		assert_lines "$SCRATCH/text" "$@"
}

# check_error NAME DATA GLOB
check_error() { check "$1" assert_fails_with "$3" run_report "$2"; }

test_picture_renders()
{
	rsvg-convert -o "$SCRATCH/heatmap.png" "$HEATMAP" &&
		assert_equal_output 3 xmllint --xpath 'count(//*[local-name()="image"])' "$HEATMAP"
}

# The limit on the data segment is less than the size of the recording.
test_million_samples()
{
	python3 "$SOURCES/write_clock_recording.py" "$SCRATCH/large.data" 1000000 &&
		(ulimit -d 64000 && assert_report "$SCRATCH/large.data" 'task-clock.*: 1000000 samples.*') &&
		(($(stat -c %s "$HEATMAP") < 150000))
}

# shellcheck disable=SC2016,SC2088 # the command must expand the tilde, and nothing else
test_special_path()
{
	local name='a b"'\''$(id)`id`;.data'

	cp "$RECORDINGS/no-topology.data" "$SCRATCH/$name" &&
		HOME=$SCRATCH assert_report "~/$name" 'By mapping'
}

plan 34
install_packages gnuplot-nox librsvg2-bin libxml2-utils
rm -rf "$RECORDINGS" && mkdir -p "$RECORDINGS" &&
	compile_with_selftest_library "$RECORDINGS/regions" "$SOURCES/regions.c" &&
	PMU=none SMP=2 NUMA=2 run_in_guest \
		"tools/perf-sample/tests/memory-report/record_regions.sh $RECORDINGS" || exit
read -r anon_address huge_address file_address < "$RECORDINGS/addresses"

# The program's start causes up to 2% more faults than those of regions.c.
run_report "$RECORDINGS/all-fields.data" > "$SCRATCH/report"
# shellcheck disable=SC2016 # these are regular expressions
file_name='/dev/shm/<a>&"\$\(id\)`id`'\''\\xff' child_name='<b>&"`id`\\x1b/[0-9]+'
check "a growing mapping is one row" assert_lines "$SCRATCH/report" \
	"49\..% 5000 $anon_address 3.9M rw-p regions/[0-9]+ \[anon\]"
check "a hugetlb mapping has its share" assert_lines "$SCRATCH/report" \
	"29\..% 3000 $huge_address 2M rw-s regions/[0-9]+ /anon_hugepage.*"
check "a child has its parent's mapping, and names stay text" assert_lines "$SCRATCH/report" \
	"19\..% 2000 $file_address 1T rw-s $child_name $file_name"
check "each NUMA node has its share" \
	assert_lines "$SCRATCH/report" '(49|50)\..% 5[01].. 0' '(49|50)\..% 5[01].. 1'
check "each page size has its share" \
	assert_lines "$SCRATCH/report" '70\..% 7[01].. 4K' '29\..% 3000 2M'
check "the picture renders, with a panel for each hot mapping" test_picture_renders
check "the picture has the names as text, and resolves both ends of a sparse mapping" \
	assert_picture_text "19\..% of minor-faults:u: $file_name \(1T\) in $child_name, 32K per row"

python3 "$SOURCES/write_clock_recording.py" "$SCRATCH/clock.data" 400
run_report "$SCRATCH/clock.data" > "$SCRATCH/report"
check "samples are weighted by period" assert_lines "$SCRATCH/report" \
	'40.0% 100 0x10000000000 1G rw-p ticks/42 \[anon\]' '10.0% 100 - - - - \[kernel\]'
check "address 0 has a share, and no row" \
	assert_equal_output 'No data address: 20.0% (100 samples)' grep -F 20.0% "$SCRATCH/report"
check "a single node has every present page" \
	assert_lines "$SCRATCH/report" '70.0% 200 0' '10.0% 100 unknown'
check "a million samples need 64 MB, and give a picture under 150 KB" test_million_samples
check "mappings and topologies are parsed" python3 "$SOURCES/test_parsers.py"

check "each event has its own tables" assert_report "$RECORDINGS/two-events.data" \
	'minor-faults/period=1/u: [0-9]+ samples.*' 'page-faults/period=2/u: [0-9]+ samples.*'
check "a missing topology and missing page sizes are named" \
	assert_report "$RECORDINGS/no-topology.data" \
	'Unavailable: no memory topology.*' 'Unavailable: no page sizes.* --data-page-size .*'
check "missing physical addresses are named, in a recording in pipe mode" \
	assert_report "$RECORDINGS/pipe.data" 'Unavailable: no physical addresses.* --phys-data .*'
check "missing timestamps are named" assert_report "$RECORDINGS/no-time.data" \
	'By mapping' 'The heat map is unavailable: no timestamps.* -T .*'
check "the picture of an earlier recording is then removed" test ! -e "$HEATMAP"
if [ -e "$PEBS_RECORDING" ]; then
	check "a recording of real PEBS hardware" \
		assert_report "$PEBS_RECORDING" '57.1% 8 - - - - \[kernel\]'
else
	skip "a recording of real PEBS hardware" "$PEBS_RECORDING is absent"
fi

check "DATA may have a tilde, spaces and quotes" test_special_path
if chown nobody "$SCRATCH/clock.data" 2> /dev/null; then
	check "DATA may belong to another user" assert_report "$SCRATCH/clock.data" 'By mapping'
else
	skip "DATA may belong to another user" "CAP_CHOWN is absent"
fi

source_file=$RECORDINGS/no-topology.data
: > "$SCRATCH/empty"
head -c 2000 "$source_file" > "$SCRATCH/short-data"
head -c -100 "$source_file" > "$SCRATCH/short-features"
head -c -20 "$RECORDINGS/pipe.data" > "$SCRATCH/short-pipe"
# The size of the data section is at offset 48, and that of an attribute at offset 16.
{ head -c 48 "$source_file"; head -c 8 /dev/zero; tail -c +57 "$source_file"; } > "$SCRATCH/killed"
{ head -c 16 "$source_file"; head -c 8 /dev/zero; tail -c +25 "$source_file"; } > "$SCRATCH/corrupt"
check_error "DATA is required" '' 'DATA is not set'
check_error "a missing file" "$SCRATCH/absent" 'absent: No such file'
check_error "a directory" "$SCRATCH" 'is not a regular file'
check_error "an empty file" "$SCRATCH/empty" 'is empty'
check_error "a foreign file" Makefile 'Makefile is not a perf.data file'
check_error "truncated samples" "$SCRATCH/short-data" 'is truncated: it has 2000 bytes'
check_error "truncated features" "$SCRATCH/short-features" 'is truncated'
check_error "a truncated recording in pipe mode" "$SCRATCH/short-pipe" 'is truncated'
check_error "an unfinished recording" "$SCRATCH/killed" 'still running, or was killed'
check_error "a corrupt header" "$SCRATCH/corrupt" 'is corrupt or unsupported'
check_error "no sampling event" "$RECORDINGS/dummy.data" 'has no sampling event'
check_error "no samples" "$RECORDINGS/no-samples.data" 'has no samples'
check_error "no address field" "$RECORDINGS/no-address.data" 'without -d*perf record -d --phys-data'
check_error "every address is 0" "$RECORDINGS/zero-address.data" \
	'every sample is 0*perf record -d --phys-data'
