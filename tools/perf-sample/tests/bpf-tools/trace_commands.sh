#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # check calls the functions
#
# In the guest: run each tool until it reports the commands of run_workload.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

TIMEOUT_SECONDS=200

run_workload() { /bin/cat /proc/version > /dev/null && /bin/sleep 0.3; }

# assert_traces REGEX TOOL...: a line of TOOL's output matches REGEX.
assert_traces()
{
	local deadline=$((SECONDS + TIMEOUT_SECONDS)) pid

	: > output
	stdbuf -oL "${@:2}" >> output 2>&1 &
	pid=$!
	while ! grep -qE "$1" output && ((SECONDS < deadline)) && kill -0 $pid; do
		run_workload
	done
	kill -KILL $pid
	tail -n 40 output
	grep -qE "$1" output
}

cd "$(mktemp -d /dev/shm/trace.XXXXXX)" || exit
check "opensnoop" assert_traces ' cat .* /proc/version$' opensnoop
check "execsnoop" assert_traces '^cat .* /bin/cat /proc/version' execsnoop
check "offcputime" assert_traces '^ +do_nanosleep' offcputime 3
check "bpftrace's kfunc reads a typed argument" assert_traces '^cat opens version$' bpftrace -e \
	'kfunc:vfs_open { printf("%s opens %s\n", comm, str(args->path->dentry->d_name.name)); }'
