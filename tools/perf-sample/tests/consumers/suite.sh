# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The real perf records a known workload with each of its common options.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

# The stock kernel omits the last test of record_task.sh.
plan "$([ "$KERNEL" = stock ] && echo 11 || echo 12)"
install_packages binutils util-linux
mkdir -p "$BUILD/consumers"
for bits in 32 64; do
	compile "-m$bits" -O0 -g -static -nostdlib -fno-pie -fno-stack-protector \
		"$TESTS/consumers/task.c" -o "$BUILD/consumers/task$bits" || exit
done
PMU=none SMP=2 run_in_guest "tools/perf-sample/tests/consumers/record_task.sh $KERNEL"
