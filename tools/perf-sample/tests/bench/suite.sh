# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# "make bench" runs, gets the same bytes from both kernels, and parses its variables.
# No test asserts on a time.
# shellcheck source=tools/perf-sample/tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

export PEER=none FORMAT=tsv SHAPES='' SAMPLE_TYPE=''

# run_bench VARIABLE=VALUE...
run_bench() { env "$@" python3 -m benchmarks.bench; }

# assert_case_name VARIABLE=VALUE NAME: the table has one case, NAME.
assert_case_name() { [ "$(run_bench "$1" | cut -f 1 | xargs)" = "shape $2" ]; }

test_equal_output()
{
	"${HARNESS[@]}" list | cut -f 1 | xargs "${HARNESS[@]}" bench 1
}

test_main_table()
{
	run_bench SHAPES=main | awk -F '\t' '
		{ print }
		NR == 1 && $0 != "shape\tstock_ns\tpatched_ns\tratio\tfloor_ns" { failed = 1 }
		NR > 1 && !(NF == 5 && $2 > 0 && $3 > 0 && $5 > 0) { failed = 1; next }
		NR > 1 && ($2 / $3 / $4 - 1) ^ 2 >= 1e-4 { failed = 1 }
		END { exit failed || NR != 10 }'
}

# A sample with more fields must touch more cachelines of code and of data, on both kernels.
test_cacheline_counts()
{
	"${HARNESS[@]}" cold 1 ip mem-phys | awk '
		{ print }
		NR == 2 { passed = $3 > code && $4 > data && $7 > stock_code && $8 > stock_data }
		$3 > 0 && $4 > 0 { code = $3; data = $4; stock_code = $7; stock_data = $8 }
		END { exit !passed }'
}

plan 8
build_harness
check "every benchmark case writes the same bytes on both kernels" test_equal_output
check "the TSV has the nine main cases and their ratios" test_main_table
check "cachelines are counted" test_cacheline_counts
check "SAMPLE_TYPE as a number" assert_case_name SAMPLE_TYPE=' 0X107' 0x107
check "SAMPLE_TYPE as names" assert_case_name SAMPLE_TYPE='ip|PERF_SAMPLE_RAW' 0x401
check "both weights are rejected" \
	assert_fails_with "mutually exclusive" run_bench SAMPLE_TYPE=0x1004000
check "an undefined bit is rejected" \
	assert_fails_with "undefined bits" run_bench SAMPLE_TYPE=0x80000000
check "an unknown case is rejected" assert_fails_with "matches none of" run_bench SHAPES=nothing
