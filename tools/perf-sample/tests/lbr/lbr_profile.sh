# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use these variables
#
# Sourced by the LBR suites. The guest records, and the host, which is faster, reads the files.

FILTERS=(any any_call any_ret ind_call call cond ind_jmp 'any,u' 'any,k' 'any,u,in_tx'
	 'any,u,no_tx' 'any_call,abort_tx' 'any,save_type')
# The planned tests of test_lbr_profile, apart from one for each filter
SELFTEST_TEST_COUNT=2
CALL_STACK_TEST_COUNT=4

selftest_directory=$(python3 -m scripts.selftests lbr) || exit
mkdir -p "$BUILD/lbr"
compile -static -I"$selftest_directory/include" -I"$SELFTEST_SOURCES" \
	-o "$BUILD/lbr/branches" "$TESTS/lbr/branches.c" || exit
# Static, because the model single-steps every instruction. perf's unwinder needs .eh_frame_hdr.
compile -static -O0 -Wl,--eh-frame-hdr -o "$BUILD/lbr/chain" "$TESTS/lbr/chain.c" || exit

# assert_branches PATH: PATH.data has one sample, with the branches in PATH.expected.
assert_branches()
{
	"$PERF" script -i "$1.data" -F brstack > "$1.actual" && [ "$(wc -l < "$1.actual")" = 1 ] &&
		tr -s ' ' '\n' < "$1.actual" | cut -s -d / -f 1-5 | sed '/^0x0\//d' |
		diff "$1.expected" -
}

# assert_callers FILE CALLERS [PERF_OPTION]: each sample in f00 has exactly CALLERS, up to main.
assert_callers()
{
	local trim=

	# The first and the last sample may be in f00's prologue or epilogue, without its frame.
	[[ $1 != */fp.data ]] || trim="1d; \$d"
	"$PERF" script -i "$1" -F ip,sym --no-inline "${@:3}" | awk -v RS= '$2 == "f00" {
		for (i = 4; i <= NF && $(i - 2) != "main"; i += 2)
			printf "%s ", $i
		print ""
	}' | sed "$trim" | sort -u | diff - <(echo "$2 ")
}

# list_callers COUNT: print "f01 f02 ...".
list_callers() { seq -f f%02g -s ' ' "$1"; }

# test_lbr_profile PROFILE [FILTER...]: the selftests, and the real perf with these filters.
test_lbr_profile()
{
	local profile=$1 output_directory=$BUILD/out/lbr-$1 has_call_stack=true command filter mode

	shift
	[[ $profile != penryn && $profile != ivybridge && $# -gt 0 ]] || has_call_stack=false
	rm -rf "$output_directory" && mkdir -p "$output_directory"
	command=$(get_selftests_command lbr) || exit
	command+="; $(printf '%q ' "$TESTS/lbr/record_branches.sh" "$output_directory" \
				   $has_call_stack "$@")"
	PMU=$profile SMP=1 check_guest "$profile: " "$command"
	report_selftests "$profile: " lbr

	for filter; do
		check "$profile: perf record -j $filter" assert_branches "$output_directory/$filter"
	done
	$has_call_stack || return 0
	for mode in fp lbr dwarf; do
		check "$profile: the user stack with --call-graph $mode" \
			assert_callers "$output_directory/$mode.data" "$(list_callers 7) main"
	done
	# --stitch-lbr needs the top-of-stack index, which an architectural LBR lacks.
	if [[ $profile == *rapids ]]; then
		check "$profile: 40 calls keep their innermost frames" \
			assert_callers "$output_directory/deep.data" "$(list_callers 32)"
	else
		check "$profile: --stitch-lbr recovers 40 calls" \
			assert_callers "$output_directory/deep.data" "$(list_callers 39) main" --stitch-lbr
	fi
}
