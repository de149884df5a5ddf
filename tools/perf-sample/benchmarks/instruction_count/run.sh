#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Count the instructions of whole paths in the guest, on the stock and the patched kernel.
# shellcheck source=tools/perf-sample/scripts/environment.sh
. "$(dirname "$0")/../../scripts/environment.sh"

set -e
format=${FORMAT:-table}
case ${format,,} in
table) row_format='%-18s %8s %8s %6s %9s %12s %12s %14s\n' ;;
tsv) row_format='%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n' ;;
*) echo "error: FORMAT=$format is not one of: table tsv" >&2; exit 1 ;;
esac

library_directory=$(python3 -m scripts.selftests lib-{bpf,record,ring,system}.o)
tree=$(KERNEL=patched python3 -m scripts.tree)
mkdir -p "$BUILD/instruction_count"
compile -O2 -fno-omit-frame-pointer -Wl,-z,now -I"$library_directory/include" -idirafter "$tree/tools/include" \
	-I"$tree/tools/testing/selftests/perf_events/sample" \
	"$TOOLS/benchmarks/instruction_count/count.c" \
	"$library_directory"/lib-{bpf,record,ring,system}.o -o "$BUILD/instruction_count/count"

# QEMU counts each byte of a "rep movsb" as an instruction, so the kernel must not use it.
for kernel in stock patched; do
	KERNEL=$kernel PMU=icelake SMP=1 ACCEL=icount run_in_guest \
		--append clearcpuid=erms,fsrm build/instruction_count/count \
		> "$BUILD/instruction_count/$kernel.tsv"
done
paste "$BUILD"/instruction_count/{stock,patched}.tsv | awk -v row="$row_format" '
	BEGIN { printf row, "path", "stock", "patched", "ratio", "no_event", "added_ratio",
			   "stock_added", "patched_added" }
	{ printf row, $1, $2, $5, sprintf("%.2f", $2 / $5), $6,
		      sprintf("%.2f", ($2 - $3) / ($5 - $6)), $2 - $3, $5 - $6 }'
