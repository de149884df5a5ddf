# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use ACCURACY_TEST_COUNT
#
# Sourced by the suites that compare the PMU model with callgrind.

# The planned tests of test_model_accuracy: the guest, and those of check_accuracy.py
ACCURACY_TEST_COUNT=15
ACCURACY_SOURCES=$TESTS/model-accuracy
ACCURACY_OUTPUT=$BUILD/out/model-accuracy
# Large enough that Valgrind's start-up code and choice of memcpy() differ by far less than 0.1%
GZIP_INPUT=/bin/bash
LOOP_ITERATION_COUNT=20000000

# run_callgrind NAME COMMAND...
run_callgrind()
{
	valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --skip-plt=no \
		--separate-recs=1 --compress-pos=no --compress-strings=no \
		--callgrind-out-file="$ACCURACY_OUTPUT/$1.callgrind" "${@:2}" > /dev/null
}

# Build the programs, and profile them with callgrind on the host.
prepare_accuracy_references()
{
	install_packages binutils gzip valgrind libsqlite3-dev bolt-22
	rm -rf "$ACCURACY_OUTPUT" && mkdir -p "$ACCURACY_OUTPUT" &&
		compile -O2 -o "$ACCURACY_OUTPUT/loops" "$ACCURACY_SOURCES/loops.c" &&
		compile -O2 -fomit-frame-pointer -fno-optimize-sibling-calls \
			-o "$ACCURACY_OUTPUT/stacks" "$ACCURACY_SOURCES/stacks.c" &&
		compile -O2 -no-pie -o "$ACCURACY_OUTPUT/database" "$ACCURACY_SOURCES/database.c" \
			-l:libsqlite3.a -lm &&
		run_callgrind gzip gzip < "$GZIP_INPUT" &&
		run_callgrind loops "$ACCURACY_OUTPUT/loops" $LOOP_ITERATION_COUNT &&
		run_callgrind database "$ACCURACY_OUTPUT/database" || exit
}

# test_model_accuracy PROFILE
test_model_accuracy()
{
	local output_directory=$ACCURACY_OUTPUT/$1

	mkdir "$output_directory" || exit
	PMU=$1 SMP=2 check_guest "$1: accuracy: " \
		"$(printf '%q ' "$ACCURACY_SOURCES/record_workloads.sh" "$output_directory" \
			  "$GZIP_INPUT" $LOOP_ITERATION_COUNT)"
	python3 -B "$ACCURACY_SOURCES/check_accuracy.py" "$PERF" "$output_directory" "$1: " || exit
}
