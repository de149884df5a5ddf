# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# The installed headers: each compiles alone, and passes the kernel's own checks.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan $((3 * (6 + 1)))
install_packages gcc g++ rsync
export KERNEL=patched FLAVOUR=guest
python3 -m scripts.headers || exit

# compile_header LANGUAGE STANDARD HEADER CODE: only the installed headers are on the path.
compile_header()
{
	printf '#include <%s>\n#include <%s>\n%s\n' "$3" "$3" "$4" |
		gcc -x "$1" -std="$2" -Wall -Wextra -Werror -nostdinc -I build/usr/include \
			-fsyntax-only -
}

# A macro is checked only where it is expanded.
declare -A code=(
	[linux/perf_event.h]='struct perf_event_attr attr;'
	[linux/perf_sample.h]='
		#define BIT(NAME, name) | PERF_SAMPLE_##NAME
		#define ALL (0 PERF_SAMPLE_FIELDS(BIT, BIT))
		char lists_every_field[ALL == PERF_SAMPLE_MAX - 1 ? 1 : -1];
		int trailer = 0 PERF_SAMPLE_ID_FIELDS(BIT);'
	[asm/perf_event_p4.h]='
		#define CYCLES (P4_CCCR_THREAD_ANY | P4_CONFIG_ESCR(			\
			P4_ESCR_EVENT(P4_EVENT_GLOBAL_POWER_EVENTS) |			\
			P4_ESCR_EMASK_BIT(P4_EVENT_GLOBAL_POWER_EVENTS, RUNNING)))
		char builds_cycles[CYCLES == (0x3000020c0403c000 & P4_CONFIG_MASK) ? 1 : -1];'
)
for header in "${!code[@]}"; do
	for standard in c89 c11 c23 c++98 c++17 c++23; do
		check "$header alone, as $standard" \
			compile_header "${standard%??}" "$standard" "$header" "${code[$header]}"
	done
done

# The script that CONFIG_UAPI_HEADER_TEST runs. It takes the architecture on 6.12 only.
tree=$(python3 -m scripts.tree) || exit
arch=(x86)
[ "$BASE" = 6.12 ] || arch=()
for header in "${!code[@]}"; do
	check "$header passes headers_check.pl" perl "$tree/usr/include/headers_check.pl" \
		build/usr/include "${arch[@]}" "build/usr/include/$header"
done
