# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The examples in the PMU model's manual, as they are printed there.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"

PROFILES=(haswell skylake sapphirerapids)
PAGES=(model-script model)
output_directory=$BUILD/out/model-examples

# extract_examples PAGE: print its literal blocks that run perf.
extract_examples()
{
	awk -v RS= '/^[^ ]/ { is_literal = /::$/; next } is_literal && /(^|\n) +perf /' \
		"Documentation/core-api/perf-sample/$1.rst"
}

# The script's load n, from 0, has the address 0x5000 + 64 * n.
test_script_samples()
{
	local index

	diff <(for ((index = 99; index < 1000; index += 100)); do
		printf '%x 40 401000\n' $((0x5000 + 64 * index))
	done) <(awk '{ $1 = $1; print }' "$1")
}

plan $((3 * ${#PROFILES[@]}))
install_packages gzip
rm -rf "$output_directory" && mkdir -p "$output_directory" || exit
for page in "${PAGES[@]}"; do
	extract_examples "$page" > "$output_directory/$page.sh" || exit
done
for profile in "${PROFILES[@]}"; do
	command='set -e'
	for page in "${PAGES[@]}"; do
		command+=$(printf '; bash -e %q > %q' "$output_directory/$page.sh" \
			   "$output_directory/$page.$profile")
	done
	PMU=$profile check_guest "$profile: " "$command"
	check "$profile: model-script.rst samples every 100th load" \
		test_script_samples "$output_directory/model-script.$profile"
	check "$profile: model.rst reports the branches of gzip" \
		grep -E '^ +[0-9.]+% +gzip +gzip +\[\.\] .* \[\.\] ' "$output_directory/model.$profile"
done
