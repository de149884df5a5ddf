# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The kernel's code must reproduce each sample of third-party recordings, byte for byte.
# shellcheck source=tools/perf-sample/tests/lib/harness.sh
. "$(dirname "$0")/../lib/harness.sh"

if [ ! -d "$SHARED/corpus" ]; then
	plan 1
	skip "recordings" "the directory $SHARED/corpus does not exist"
	exit
fi

# perf parses the file format, and counts the samples independently.
replay_recording()
{
	local recorded replayed

	recorded=$("$PERF" report -f --stats -i "$1" | awk '/SAMPLE events/ && !n++ { print $3 }')
	replayed=$("$PERF" inject -f -i "$1" -o - | "${HARNESS[@]}" replay) || return
	echo "replayed $replayed of $recorded samples"
	[ "$replayed" -gt 0 ] && [ "$replayed" = "$recorded" ]
}

recordings=("$SHARED"/corpus/*/*perf.*)
plan "${#recordings[@]}"
python3 -m scripts.perf || exit
build_harness
for file in "${recordings[@]}"; do
	check "${file##*/} is reproduced" replay_recording "$file"
done
