# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by the lint suites: static checks of the series' own kernel code, for $BASE.

export KERNEL=patched

# Print the kernel path of each source file of the series, from the repository or from compat/.
list_kernel_sources()
{
	local path

	"$TOOLS/series.py" paths | grep -E '^(kernel|arch|include)/.*\.[ch]$' | grep -v /tests/ |
		while read -r path; do
			[[ ! -e $path && ! -e $TOOLS/compat/$BASE/$path ]] || echo "$path"
		done
}

# assert_no_diagnostics COMMAND...: COMMAND succeeds, and names no file of kernel_sources.
assert_no_diagnostics()
{
	local output

	if ! output=$("$@" 2>&1); then
		echo "$output"
		return 1
	fi
	# Such a note precedes a diagnostic about a header, which may be one of the base.
	! grep -v 'note: in included file' <<< "$output" |
		grep -Ff <(printf '%s:\n' "${kernel_sources[@]}")
}

# W=1 changes every command line, so it has an object directory of its own.
run_sparse()
{
	local targets

	mapfile -t targets < <(printf '%s\n' "${kernel_sources[@]}" | sed -n 's/\.c$/.o/p')
	QUIET=1 FLAVOUR=lint build_kernel W=1 C=2 "${targets[@]}"
}

# Two planned tests
check_kernel_sources()
{
	local kernel_sources tree

	install_packages sparse
	tree=$(python3 -m scripts.tree) || exit
	mapfile -t kernel_sources < <(list_kernel_sources)
	check "Linux $BASE: sparse and W=1" assert_no_diagnostics run_sparse
	check "Linux $BASE: kernel-doc" assert_no_diagnostics \
		env -C "$tree" scripts/kernel-doc -none -Wall "${kernel_sources[@]}"
}
