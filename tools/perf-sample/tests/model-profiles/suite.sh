# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The PMU model on the profiles that the model suite omits.
# shellcheck source=tools/perf-sample/tests/lib/selftests.sh
. "$(dirname "$0")/../lib/selftests.sh"
# shellcheck source=tools/perf-sample/tests/model/model_profile.sh
. "$TESTS/model/model_profile.sh"
# shellcheck source=tools/perf-sample/tests/model-accuracy/accuracy.sh
. "$TESTS/model-accuracy/accuracy.sh"

plan $((5 + 2 * 3 + 2 * (6 + RECORDING_TEST_COUNT + ACCURACY_TEST_COUNT)))
prepare_accuracy_references
test_model_selftests haswell model_follow "${PLUGIN_TESTS[@]}"
test_model_selftests ivybridge model_script model_counts
test_model_selftests icelake model_script model_counts
for profile in skylake sapphirerapids; do
	test_model_selftests "$profile" model_script model_follow "${PLUGIN_TESTS[@]}"
	test_model_programs "$profile"
	test_model_accuracy "$profile"
done
