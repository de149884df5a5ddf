# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use RECORDING_TEST_COUNT
#
# Sourced by the model's suites.

# The planned tests of test_model_programs: the guest, and those of check_recordings.py
RECORDING_TEST_COUNT=10
PLUGIN_TESTS=(model_counts model_overflow model_memory)
# Further options of scripts.vm for test_model_selftests
VM_OPTIONS=()

# test_model_selftests PROFILE PROGRAM...: one planned test for each PROGRAM, and one more.
test_model_selftests()
{
	local command

	command=$(get_selftests_command "${@:2}") || exit
	PMU=$1 SMP=2 NUMA=2 check_guest "$1: " "${VM_OPTIONS[@]}" "$command"
	report_selftests "$1: " "${@:2}"
}

# test_model_programs PROFILE: record ordinary programs with the real perf.
test_model_programs()
{
	local output_directory=$BUILD/out/model-$1 name

	install_packages binutils gzip
	rm -rf "$output_directory" && mkdir -p "$output_directory" || exit
	for name in arrays sharing calls; do
		compile -O2 -g -fomit-frame-pointer -pthread -o "$output_directory/$name" \
			"$TESTS/model/$name.c" || exit
	done
	compile -m32 -nostdlib -static -o "$output_directory/compat" "$TESTS/model/compat.S" || exit
	PMU=$1 SMP=2 check_guest "$1: perf record: " \
		"$(printf '%q ' "$TESTS/model/record_programs.sh" "$output_directory")"
	"$TESTS/model/check_recordings.py" "$PERF" "$output_directory" "$1" || exit
}
