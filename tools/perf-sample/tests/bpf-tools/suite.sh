# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Debian's BPF tools, which need complete BTF and trampolines, trace a known command in the guest.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 4
install_packages libbpf-tools bpftrace
PMU=none SMP=2 run_in_guest tools/perf-sample/tests/bpf-tools/trace_commands.sh
