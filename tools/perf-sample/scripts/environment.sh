# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the callers use these variables
#
# The paths and commands of this package, for the shell scripts of the tests, the demo
# and the benchmarks. Changes to the repository's root directory.

set -u -o pipefail

TOOLS=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
ROOT=${TOOLS%/tools/perf-sample}
BUILD=$ROOT/build
PERF=$BUILD/perf/usr/bin/perf	# exists after "scripts.perf", or after any guest
SELFTEST_SOURCES=tools/testing/selftests/perf_events/sample
export PYTHONPATH=$TOOLS
cd "$ROOT" || exit

install_packages() { "$TOOLS/scripts/install-packages.sh" "$@" || exit; }

compile() { python3 -m scripts.cc "$@"; }

# build_kernel [MAKE_ARGUMENT...]: build, and print the object directory.
build_kernel() { python3 -m scripts.kbuild "$@"; }

# run_in_guest [VM_OPTION...] COMMAND: as in "PMU=haswell KERNEL=stock run_in_guest 'perf list'".
run_in_guest() { python3 -m scripts.vm --isolated --timeout 900 "$@"; }

# compile_with_selftest_library OUTPUT COMPILER_ARGUMENT...: link with the selftests' lib/system.c.
compile_with_selftest_library()
{
	local library_directory

	library_directory=$(python3 -m scripts.selftests lib-system.o) &&
		compile -O1 -I"$SELFTEST_SOURCES" -o "$@" "$library_directory/lib-system.o"
}
