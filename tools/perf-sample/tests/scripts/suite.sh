# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The unit tests of the scripts package, in scripts/tests.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 45
python3 -m scripts.packages install perl universal-ctags && python3 -m scripts.tests
