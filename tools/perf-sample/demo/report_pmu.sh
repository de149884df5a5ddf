#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: report_pmu.sh [VM_OPTION...]
#
# Profile programs on the PMU model, with the features of the profile that PMU names.
# shellcheck source=tools/perf-sample/scripts/environment.sh
. "$(dirname "$0")/../scripts/environment.sh"

set -e
output_directory=$BUILD/out/demo
rm -rf "$output_directory" && mkdir -p "$output_directory"
compile_with_selftest_library "$output_directory/scripted" "$TOOLS/tests/pebs/scripted.c"
for name in arrays sharing; do
	compile -O2 -g -pthread -o "$output_directory/$name" "$TOOLS/tests/model/$name.c"
done
run_in_guest "$@" tools/perf-sample/demo/record_pmu.sh
cd "$output_directory"

# print_report TITLE LINE_COUNT PERF_ARGUMENT...: print the first lines of a report.
print_report()
{
	printf '\n%s\n$ perf %s\n' "$1" "${*:3}"
	"$PERF" "${@:3}" -f --stdio 2> /dev/null |
		sed -E '/^#( \(| Total| Sort| Samples| Event| To display|$)|^ *$/d' |
		sed -E 's/ +IPC +\[IPC Coverage\]//; s/(\.{4}) +\.{20} *$/\1/; s/( +-)* *$//' |
		awk -v lines="$2" 'NR <= lines'
}

print_report "Cycles by symbol" 5 report -i cycles.data --sort dso,symbol

if [ -e memory.data ]; then
	print_report "Loads by the level that served them" 8 \
		mem report -i memory.data -F overhead,sample,mem --sort mem
	print_report "The slowest loads, and their physical addresses" 8 \
		mem report -i memory.data -F local_weight,mem,symbol_daddr,phys_daddr \
		--sort local_weight,mem,symbol_daddr,phys_daddr
	"$PERF" script -f -i memory.data -F addr,phys_addr | awk '
		function get_page(addr) { return substr(addr, 1, length(addr) - 3) }
		NR == FNR { pfn[$1] = $2 ""; next }
		get_page($1) in pfn { total++; matches += get_page($2) == pfn[get_page($1)] }
		END {
			printf "%d of %d samples in the arrays agree with pagemap.\n", matches, total
			exit !(total && matches == total)
		}' memory.pfns -
fi

if [ -e sharing.data ]; then
	printf '\nTwo threads with a counter each, in the cacheline at %s\n' "$(< sharing.address)"
	echo '$ perf c2c report -i sharing.data'
	"$PERF" c2c report -f -i sharing.data --stdio 2> /dev/null |
		sed -n '/Shared Cache Line Distribution Pareto/,$ { /^#* *$/d; p }' | tail -n +3
fi

if [ -e aborts.data ]; then
	print_report "TSX aborts by cost in cycles (scripted, since QEMU has no TSX)" 8 report \
		-i aborts.data -F local_weight,sample,transaction,symbol
fi

printf '\nThe PMU is a model, and so are the latencies. '
echo "The recordings are in build/out/demo. Open them with ${PERF#"$ROOT/"}."
