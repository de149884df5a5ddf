# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The PMU model's counts, branch profiles and call stacks, against callgrind and the code.
# PMU selects the profile; see also model-profiles.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"
# shellcheck source=tools/perf-sample/tests/model-accuracy/accuracy.sh
. "$TESTS/model-accuracy/accuracy.sh"

profile=${PMU:-none}
profile=${profile,,}
plan $ACCURACY_TEST_COUNT
prepare_accuracy_references
test_model_accuracy "${profile/#none/haswell}"
