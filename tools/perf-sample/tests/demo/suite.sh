# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# "make demo", which compares each of its samples with pagemap.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 1
check "make demo" make -s demo PMU=none
