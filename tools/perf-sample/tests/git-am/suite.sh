# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# The exported patches, as a maintainer applies them: git am on the unmodified base,
# a build after each, and the kernel's own kunit.py at the end.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

install_packages git make gcc flex bison bc libelf-dev ccache
qemu=$(python3 -m scripts.packages qemu) || exit
export GIT_CONFIG_GLOBAL=/dev/null CCACHE_NOHASHDIR=1
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org

# apply_and_build PATCH: git replaces files, so hard links are safe.
apply_and_build()
{
	local make=(make -s -j"$(nproc)" O=.objects ARCH=x86_64 "${options[@]}")

	git am -q "$1" && "${make[@]}" KCONFIG_ALLCONFIG=requested.config allnoconfig &&
		"${make[@]}" vmlinux
}

assert_equals_tree() { xargs -I {} cmp {} "$1/{}" <<< "$paths"; }

run_kunit_py()
{
	# kunit.py tries KVM first, which can hang under nested virtualisation.
	printf '#!/bin/sh\nexec %s -accel tcg "$@"\n' "${qemu@Q}" \
		> .objects/qemu-system-x86_64 && chmod +x .objects/qemu-system-x86_64 || return
	PATH=$PWD/.objects:$PATH python3 tools/testing/kunit/kunit.py run --arch x86_64 \
		--kunitconfig kernel/events/sample/tests "${options[@]/#/--make_options=}" |
		tee .objects/summary &&
		grep -q 'PASSED.* perf_sample_' .objects/summary
}

base_tree=$(python3 -m scripts.source) || exit
patched_tree=$(KERNEL=patched python3 -m scripts.tree) || exit
paths=$("$TOOLS/series.py" paths) && "$TOOLS/series.py" export >&2 || exit
patches=(build/series/*.patch)
plan $((${#patches[@]} + 3))
tree=$base_tree-am
rm -rf "$tree" && cp -al "$base_tree" "$tree" && cp -r "$BUILD/series" "$tree/.series" || exit
cd "$tree" || exit

# git needs to know only the files that change.
git init -q
xargs ls -d <<< "$paths" 2> /dev/null | xargs git add --force
git commit -q --author "test <$GIT_COMMITTER_EMAIL>" -m base || exit

options=("CC=ccache gcc" KCFLAGS=-Werror)

# A small kernel, since there is one for each patch. Kconfig ignores undefined options.
mkdir .objects
cat "$TOOLS/config/parts/tiny.config" - <<< CONFIG_64BIT=y > .objects/requested.config
for patch in .series/*.patch; do
	check "${patch#*/} applies and builds" apply_and_build "$patch"
done
check "the last kernel has the new code" grep -w intel_pmu_drain_pebs .objects/System.map
check "the result is the tree that is tested" assert_equals_tree "$patched_tree"
check "kunit.py passes" run_kunit_py
rm -rf "$tree"
