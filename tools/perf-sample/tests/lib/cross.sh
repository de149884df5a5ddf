# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced instead of suite.sh by the suites that compile other configurations.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

export KERNEL=patched

# read_flavour FLAVOUR: print config/FLAVOUR.config and the files that it includes.
read_flavour()
{
	local include

	cat "$TOOLS/config/$1.config"
	sed -n 's/^# include: //p' "$TOOLS/config/$1.config" | while read -r include; do
		read_flavour "$include"
	done
}

# compile_flavour FLAVOUR: build the targets of its "# objects:" and "# objects for BASE:"
# lines, with CONFIG_WERROR.
compile_flavour()
{
	local object_directory targets

	read -ra targets <<< "$(read_flavour "$1" | sed -En "s/^# objects( for $BASE)?: //p" |
			       xargs)"
	object_directory=$(FLAVOUR=$1 build_kernel -k "${targets[@]}") || return
	# Kconfig silently drops an option whose dependencies are not met.
	! read_flavour "$1" | grep -E '^(# )?CONFIG_(WERROR|PERF_EVENTS|CPU_BIG_ENDIAN)\b' |
		grep -vxFf "$object_directory/.config"
}

# check_cross_build NAME: one planned test, for config/cross-NAME.config.
check_cross_build()
{
	check "Linux $BASE compiles without warnings: $1" compile_flavour "cross-$1"
}
