# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# Debian's own amd64 configuration compiles each file that the series modifies, with both compilers.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 2
install_packages make gcc clang-22 flex bison bc libelf-dev libssl-dev libdw-dev pahole xz-utils ccache
tree=$(KERNEL=patched python3 -m scripts.tree) || exit
version=$(make -s -C "$tree" kernelversion | cut -d . -f 1,2)
package=linux-config-$version
config_directory=/usr/src/$package
if [ "$version" = 6.12 ]; then
	install_packages "$package"
else
	python3 -m scripts.packages backport trixie "$package" "$BUILD/$package" || exit
	config_directory=$BUILD/$package$config_directory
fi

# Entire directories: all PMU drivers, including modules, use the modified headers.
mapfile -t targets < <("$TOOLS/series.py" paths | grep '\.c$' |
	grep -Ev '^(tools|samples|kernel/events|arch/x86/events)/|^arch/([^x]|xt)' | sed 's/c$/o/')
targets+=(kernel/events/ arch/x86/events/ kernel/trace/bpf_trace.o arch/x86/kvm/pmu.o)

# compile_targets COMPILER
compile_targets()
{
	local object_directory=$tree/.debian-$1
	local make=(make -s -j"$(nproc)" -C "$tree" O="$object_directory" CC="ccache $1"
		    KCFLAGS=-Werror)

	mkdir -p "$object_directory"
	xz -dc "$config_directory/config.amd64_none_amd64.xz" > "$object_directory/.config" &&
		"${make[@]}" olddefconfig && "${make[@]}" "${targets[@]}" &&
		ls "$object_directory"/arch/x86/events/intel/{lbr/decode,intel-uncore}.o
}

for compiler in gcc clang-22; do
	check "Debian's configuration of $version compiles with $compiler" \
		compile_targets "$compiler"
done
