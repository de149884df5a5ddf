# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The repository's commands: invalid input, the guest's command, and a modified base.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

# assert_one_line_error GLOB VARIABLE=VALUE...: make vm prints only that error, and make's own line.
assert_one_line_error()
{
	local output

	output=$(assert_fails_with "error: $1" make -s vm "${@:2}") && echo "$output" &&
		[ "$(grep -cvE '^make(\[[0-9]+\])?: ' <<< "$output")" = 1 ]
}

plan 22

check "help lists the commands" assert_output 'make test-all' make help
check "an invalid PMU lists the valid ones" \
	assert_fails_with 'not one of: none penryn' make vm PMU=zen
check "an invalid BASE lists the valid ones" \
	assert_fails_with 'not one of: 6.12 7.3' make vm BASE=5.4
check "an invalid KERNEL lists the valid ones" \
	assert_fails_with 'not one of: patched stock' make vm KERNEL=new
check "an invalid ACCEL lists the valid ones" \
	assert_fails_with 'not one of: tcg mttcg icount kvm' make vm ACCEL=fast
check "an invalid SUITE lists the valid ones" \
	assert_fails_with 'not one of: *kunit' make test SUITE=none
check "an invalid SMP is named" assert_fails_with 'SMP=many is not' make vm SMP=many
check "more CPUs than the kernel supports are an error" \
	assert_one_line_error '*16 CPUs*supports 8' SMP=sockets=4,cores=4
check "an invalid MEM is named" assert_one_line_error 'MEM=much is not' MEM=much
check "an invalid NUMA is named" assert_one_line_error 'NUMA=two is not' NUMA=two
check "KSRC with an unknown user is an error" \
	assert_one_line_error 'KSRC=*~nosuchuser is not' 'KSRC=~nosuchuser'
check "run_in_vm.py names an unknown option" \
	assert_fails_with 'unknown option --pmu' "$TOOLS/run_in_vm.py" --pmu skylake
check "KSRC must be a kernel tree" \
	assert_fails_with 'not a Linux source tree' make layout KSRC="$SCRATCH"
printf '#!/bin/sh\necho 12\n' > "$SCRATCH/gcc" && chmod +x "$SCRATCH/gcc"
check "an old gcc is named" \
	assert_fails_with 'GCC 16*12' env PATH="$SCRATCH:$PATH" python3 -m scripts.cc
check "a selftest without a source file is named" \
	assert_fails_with 'absent.c' python3 -m scripts.selftests absent

test_guest_command_passthrough()
{
	local output status=0
	# shellcheck disable=SC2016 # only the guest's shell expands this
	local command='x="a  $(id -u)"; echo "$x" '\''$(x) `y`'\'' "$PWD"; touch /tmp/new &&
		echo written > build/out/passthrough && ! touch /usr/new 2> /dev/null && exit 3'

	output=$(make -s vm PMU=None SMP=1 CMD="$command" 2> "$SCRATCH/errors") || status=$?
	echo "$output" && cat "$SCRATCH/errors"
	[ "$output" = "a  0 \$(x) \`y\` $ROOT" ] && [ $status != 0 ] &&
		grep -q 'Error 3' "$SCRATCH/errors" && grep written build/out/passthrough &&
		rm build/out/passthrough
}

check "the guest gets CMD verbatim, and make reports its status" test_guest_command_passthrough
export SMP=1
check "a panic fails the command, and prints the console" \
	assert_fails_with 'Kernel panic' run_in_guest 'echo c > /proc/sysrq-trigger'
check "a kernel warning fails the command" \
	assert_fails_with 'logged a warning' run_in_guest 'echo "<2>WARNING: test" > /dev/kmsg'
check "a guest is stopped at its timeout" \
	assert_fails_with 'still running' run_in_guest --timeout 2 'sleep 100'

# A base with a stable update to a function that the series removes
base_tree=$(python3 -m scripts.source) || exit
copy_series_files "$base_tree" "$SCRATCH/my linux"
export KERNEL=patched KSRC="$SCRATCH/my linux"
sed -i '/^static u64 perf_virt_to_phys/,/^}/ s/^{/{\n\tbarrier();/' "$KSRC/kernel/events/core.c"

# Use a copy of the repository, so that its build directory is not modified.
cp -r Makefile Documentation arch include kernel tools "$SCRATCH"
export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.org}
check "a build names a definition that the base has changed" \
	assert_output 'function perf_virt_to_phys.*changed' \
	env PYTHONPATH="$SCRATCH/tools/perf-sample" python3 -m scripts.tree
check "make series fails for that definition" \
	assert_fails_with perf_virt_to_phys make -C "$SCRATCH" series
check "FORCE=1 overrides that" make -C "$SCRATCH" series FORCE=1
