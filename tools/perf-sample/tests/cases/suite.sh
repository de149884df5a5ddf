# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Stand-alone programs of $SHARED/cases, each of which shows a bug of the stock kernel.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

if [ ! -d "$SHARED/cases" ]; then
	plan 1
	skip "stand-alone cases" "the directory $SHARED/cases does not exist"
	exit
fi
sources=("$SHARED"/cases/*.c)
plan ${#sources[@]}
install_packages gcc libc6-dev
rm -rf "$BUILD/cases" && mkdir -p "$BUILD/cases"
for source in "${sources[@]}"; do
	gcc -O1 -fno-omit-frame-pointer -fno-strict-aliasing -Wl,-z,now "$source" \
		-o "$BUILD/cases/$(basename "$source" .c)" || exit
done
PMU=none SMP=1 run_in_guest tools/perf-sample/tests/cases/run_cases.sh
