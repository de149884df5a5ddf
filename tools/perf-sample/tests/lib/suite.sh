# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use these variables
#
# Sourced by every suite. A suite calls plan, and then prints one TAP line for each test.
# shellcheck source=tools/perf-sample/scripts/environment.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/environment.sh"

TESTS=$TOOLS/tests
SHARED=${SHARED:-$ROOT/../shared}	# optional third-party recordings and test programs

# plan COUNT: declare the number of tests, and create SCRATCH, a temporary directory.
# The plan is printed at exit, since relay_results may extend it.
plan()
{
	planned_test_count=$1
	SCRATCH=$(mktemp -d) || exit
	trap 'echo "1..$planned_test_count"; rm -rf "$SCRATCH"' EXIT
}

# relay_results VERDICT_COUNT TAP: print another program's results, whose own plan has been
# checked. VERDICT_COUNT lines of TAP report that check, and count towards the suite's plan.
relay_results()
{
	local result_count

	echo "$2"
	result_count=$(grep -cE '^(not )?ok\b' <<< "$2")
	((result_count < $1)) || ((planned_test_count += result_count - $1, 1))
}

ok() { echo "ok - $*"; }
not_ok() { echo "not ok - $*"; }

# skip NAME REASON
skip() { echo "ok - $1 # SKIP $2"; }

# report_known_failure NAME REASON
report_known_failure() { echo "not ok - $1 # TODO $2"; }

# check NAME COMMAND...: the test passes if COMMAND succeeds. Otherwise print its output.
check()
{
	local name=$1 output

	shift
	if output=$("$@" 2>&1); then
		ok "$name"
	else
		printf '# %s\n' "${output//$'\n'/$'\n'# }"
		not_ok "$name"
	fi
}

# assert_output REGEX COMMAND...: COMMAND succeeds, and a line of its output matches REGEX.
assert_output()
{
	local output status

	output=$("${@:2}" 2>&1)
	status=$?
	echo "$output"
	[ $status = 0 ] && grep -qE -- "$1" <<< "$output"
}

# assert_equal_output EXPECTED COMMAND...: COMMAND succeeds, and prints exactly EXPECTED.
assert_equal_output()
{
	local actual

	actual=$("${@:2}") && diff <(echo "$1") <(echo "$actual")
}

# assert_fails_with GLOB COMMAND...: COMMAND fails without a traceback, and prints GLOB.
assert_fails_with()
{
	local output status

	output=$("${@:2}" 2>&1 < /dev/null)
	status=$?
	echo "$output"
	[[ $status != 0 && $output == *$1* && $output != *Traceback* ]]
}

# copy_series_files SOURCE_TREE DESTINATION: copy the files of a kernel that the series modifies.
copy_series_files()
{
	rm -rf "$2" && mkdir "$2" || return
	{ echo Makefile; "$TOOLS/series.py" paths; } |
		tar -C "$1" -c --ignore-failed-read -T - 2> /dev/null | tar -C "$2" -x
}
