# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use these variables
#
# Sourced instead of suite.sh by the suites that run the user-space harness.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

# For TAP plans: the number of HARNESS_TEST()s on each base, and of configs[] in host/race.c
declare -A DIFFERENTIAL_TEST_COUNT=([6.12]=12 [7.3]=14)
RACE_TEST_COUNT=13

# build_harness: build it, and store the start of its command line in the array HARNESS.
build_harness()
{
	local command

	command=$(python3 -m harness.run) || exit
	eval "HARNESS=($command)"
}

# run_harness_tests PREFIX COMMAND [ARGUMENT...]: print the results of a harness command as
# tests of this suite, with PREFIX before each name.
run_harness_tests()
{
	python3 -m harness.run "${@:2}" | sed -Eu "/^1\.\./d; s/^((not )?ok) [0-9]+ - /\1 - $1/"
}
