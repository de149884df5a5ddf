#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the guest, from the top of the repository: profile build/demo/pages, and
# compare every sample with pagemap.
set -eu -o pipefail

data=build/out/perf.data
scratch=$(mktemp -d /dev/shm/demo.XXXXXX)
mkfifo "$scratch"/{control,ack}
head -c 8M /dev/zero > "$scratch/file"
echo 4 > /proc/sys/vm/nr_hugepages

echo "Linux $(uname -r), $(perf --version)"
echo '$ perf record -e minor-faults -c 1 -d --phys-data --data-page-size pages'
perf record -q -N --no-bpf-event -o "$data" -e minor-faults -c 1 -d --phys-data --data-page-size \
	-D -1 --control "fifo:$scratch/control,$scratch/ack" \
	build/demo/pages "$scratch"/{control,ack,file} > "$scratch/expected"
chmod a+r "$data"

echo '$ perf report --mem-mode --sort symbol_daddr,phys_daddr,data_page_size'
perf report -f -i "$data" --stdio --mem-mode --sort symbol_daddr,phys_daddr,data_page_size |
	grep -vE '^#( \(| Total| Sort|$)|^$| To display'

echo
perf script -f -i "$data" -F addr,phys_addr,data_page_size | awk '
	BEGIN { row = "%-17s %15s %15s %5s  %s\n"
		printf row, "page", "virtual", "physical", "size", "pagemap" }
	NR == FNR { phys[$1] = $2; size[$1] = $3; type[$1] = $4; expected++; next }
	{
		is_equal = $1 in type && $2 "" == phys[$1] "" && $2 != "0" && $3 == size[$1]
		printf row, type[$1], $1, $2, $3, is_equal ? "agrees" : "DIFFERS: " phys[$1] " " size[$1]
		matches += is_equal
		total++
	}
	END {
		printf "\n%d of %d samples agree with pagemap; %d pages were touched.\n",
		       matches, total, expected
		exit !(matches == total && total == expected)
	}' "$scratch/expected" -
