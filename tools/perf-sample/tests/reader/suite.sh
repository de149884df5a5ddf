# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The header-only reader: synthetic records, a short fuzz run, and recordings from real hardware.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
# shellcheck source=tools/perf-sample/tests/lib/reader.sh
. "$TESTS/lib/reader.sh"

# Without the corpus, the unexpanded pattern counts as the one skipped test.
recordings=("$SHARED"/corpus/*/*.data*)
plan $((4 + 1 + 1 + ${#recordings[@]}))

install_packages g++
for standard in c99 c23 c++11 c++23; do
	check "reader.h compiles alone as $standard" gcc -x "${standard%??}" -std=$standard \
		-Wall -Wextra -Wshadow -pedantic -Werror -isystem build/usr/include -fsyntax-only \
		-include "$READER_SOURCES/reader.h" /dev/null
done

build_reader_test unit || exit
"$READER_BUILD/unit" > "$SCRATCH/unit.tap"
echo $? > "$SCRATCH/unit.status"
relay_results 1 "$(python3 "$TESTS/lib/parse_selftest_logs.py" "$SCRATCH" '' unit)"
check "300,000 fuzzed records" fuzz_reader -seed=1 -runs=300000

if [ ! -d "$SHARED/corpus" ]; then
	skip "recordings from real hardware" "the directory $SHARED/corpus does not exist"
	exit
fi
build_reader_test dump && python3 -m scripts.perf || exit
for file in "${recordings[@]}"; do
	check "the reader agrees with perf on ${file##*/}" assert_reader_matches_perf "$file"
done
