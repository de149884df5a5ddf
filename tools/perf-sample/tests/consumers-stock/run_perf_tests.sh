#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run_perf_tests.sh CASE...
#
# In the guest: print a TAP line for each subtest of these "perf test" cases, and a verdict
# for each CASE: perf has it, and it reports a result before the timeout.
TIMEOUT_SECONDS=600

# Some cases write to the current directory.
cd "$(mktemp -d)" || exit
case_list=$(perf test list 2>&1)
for name; do
	number=$(grep -F ": $name" <<< "$case_list" | sed 's/:.*//; q')
	if [ -z "$number" ]; then
		printf '%s\n' "# perf has no case '$name'" "not ok - perf test: $name completes"
		continue
	fi
	timeout $TIMEOUT_SECONDS perf test $((number)) > case.log 2>&1
	status=$?
	results=$(sed -nE '
		s/^ *[0-9.]+: (.*[^ ]) *: Ok$/ok - perf test: \1/p
		s/^ *[0-9.]+: (.*[^ ]) *: Skip(.*)/ok - perf test: \1 # SKIP perf skips it\2/p
		s/^ *[0-9.]+: (.*[^ ]) *: FAILED!$/not ok - perf test: \1/p' case.log)
	echo "$results"
	[[ $status != 124 && -n $results ]] || printf '# exit status %s\nnot ' $status
	echo "ok - perf test: $name completes"
done
