# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Style, static checks and layout. checkpatch reads the kernel's files as the exported patches.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
# shellcheck source=tools/perf-sample/tests/lint/kernel_sources.sh
. "$TESTS/lint/kernel_sources.sh"

# find_sources FIND_EXPRESSION...
find_sources() { find .ci tools arch include kernel -type f \( "$@" \) | sort; }

assert_at_most_three_top_files()
{
	find "$TOOLS" -maxdepth 1 -type f | awk '{ print } END { exit NR > 3 }'
}

assert_each_selftest_has_a_suite()
{
	local source

	for source in "$SELFTEST_SOURCES"/*.c; do
		sed 's/#.*//' "$TESTS"/*/*.sh | grep -cw "$(basename "$source" .c)" > /dev/null ||
			{ echo "no suite runs $source"; return 1; }
	done
}

assert_no_repository_commands()
{
	! grep -nE 'make (vm|test|demo|bench|series|deb|figures|apply)\b|tools/perf-sample' \
		"${shipped_files[@]}"
}

install_packages shellcheck flake8 mypy git
"$TOOLS/series.py" export >&2 || exit
patches=(build/series/*.patch)
mapfile -t shipped_files < <("$TOOLS/series.py" paths | xargs ls -d 2> /dev/null)
mapfile -t other_c_files < <(find_sources -name '*.[ch]' |
			     grep -vxFf <(printf '%s\n' "${shipped_files[@]}"))
mapfile -t shell_scripts < <(find_sources -name '*.sh' -o -path .ci/run)
mapfile -t python_files < <(find_sources -name '*.py')
mapfile -t python_sources < <(find_sources -name '*.py' ! -path '*/tests/*')

plan $((9 + ${#patches[@]} + ${#other_c_files[@]}))
check shellcheck shellcheck -x "${shell_scripts[@]}"
check flake8 /usr/bin/flake8 --max-line-length=100 "${python_files[@]}"
check mypy /usr/bin/mypy --strict --cache-dir="$BUILD/mypy" "${python_sources[@]}"
python3 -m scripts.checkpatch "${patches[@]}" "${other_c_files[@]}"
check_kernel_sources

check "the top of tools/perf-sample has at most three files" assert_at_most_three_top_files
check "series/ has no C source" assert_equal_output '' find "$TOOLS/series" -name '*.[chS]'
check "a suite runs each selftest program" assert_each_selftest_has_a_suite
check "no file of the series mentions the repository's commands" assert_no_repository_commands
