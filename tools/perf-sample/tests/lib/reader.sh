# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced after suite.sh by the suites that use the header-only reader.

READER_SOURCES=tools/lib/perf-sample
READER_BUILD=build/reader
READER_CFLAGS=(-O1 -g -Wall -Wextra -Werror -isystem build/usr/include
	       "-fsanitize=address,undefined" -fno-sanitize-recover=all)

python3 -m scripts.headers || exit
mkdir -p "$READER_BUILD"

# build_reader_test NAME
build_reader_test()
{
	gcc "${READER_CFLAGS[@]}" -o "$READER_BUILD/$1" "$READER_SOURCES/tests/$1.c"
}

# fuzz_reader LIBFUZZER_OPTION...
fuzz_reader()
{
	install_packages clang libclang-rt-dev
	clang "${READER_CFLAGS[@]}" -fsanitize=fuzzer -o "$READER_BUILD/fuzz" \
		"$READER_SOURCES/tests/fuzz.c" &&
		"$READER_BUILD/fuzz" -max_len=1024 -use_value_profile=1 \
			-artifact_prefix="$READER_BUILD/" "$@"
}

# dump_samples_with_perf FILE: print perf's view of the samples, in the format of tests/dump.c.
dump_samples_with_perf()
{
	DEBUGINFOD_URLS='' "$PERF" report -f -D -i "$1" 2> /dev/null | grep -av '^\.  ' | sed -nE '
		s/.* PERF_RECORD_SAMPLE\(.*\): ([-0-9/]+: \w+) period.*/\1/p
		s/^\.\.\.\.\. id \w+, (value \w+).*/\1/p
		s/^\.\.\. (FP chain: nr:\w+)/\1/p
		s/^\.\.\. branch (call)?(stack: nr:\w+)/\2/p
		s/^\.\.\.\. [A-Z0-9]+ +(0x\w{16})$/register \1/p
		s/^\.\.\. (ustack: size \w+).*/\1/p
		s/^ ?\.+ ((weight|data_src|phys_addr): \S+)$/\1/p'
}

# Print one line for each sample, sorted: perf orders samples by time, and the file does not.
sort_samples() { awk '{ printf "%s%s", /^[-0-9]+\// ? "\n" : "; ", $0 }' | sort; }

# assert_reader_matches_perf FILE: needs "build_reader_test dump".
assert_reader_matches_perf()
{
	local actual=$SCRATCH/reader-samples

	"$READER_BUILD/dump" "$1" | sort_samples > "$actual" && grep -q / "$actual" &&
		dump_samples_with_perf "$1" | sort_samples | diff - "$actual" | head -n 20
}
