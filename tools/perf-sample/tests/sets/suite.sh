# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# "make series SET=NAME", as maintainers take it: each set on a branch that starts from the
# sets that it needs, and then one merge of all branches. Nothing is compiled.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

install_packages git
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.org}
bases=(6.12 7.3)
# KSRC is a tree of one base.
[ -z "${KSRC:-}" ] || bases=("$BASE")
mapfile -t set_lines < <("$TOOLS/series.py" sets)
set_names=("${set_lines[@]%% *}")
plan $((${#bases[@]} * (${#set_names[@]} + 1) + 4))
tree=$SCRATCH/linux

run_git() { git -C "$tree" "$@"; }

create_repository()
{
	copy_series_files "$base_tree" "$tree" && run_git init -q -b base &&
		run_git add --all --force && run_git commit -q -m base
}

# merge_sets NAME...: check out the merge of these branches.
merge_sets()
{
	local name merged=base

	run_git checkout -q --force --detach base || return
	for name; do
		run_git checkout -q --detach "$name" && run_git merge -q --no-edit "$merged" &&
			merged=$(run_git rev-parse HEAD) || return
	done
}

# apply_set NAME REQUIRED_SET...
apply_set()
{
	local letter=$BUILD/series/$1/0000-cover-letter.txt required_sets=${*:2}

	make -s series SET="$1" && grep -x "Base: Linux $BASE\.[0-9]*" "$letter" &&
		grep -xF "Depends on: ${required_sets:-nothing}" "$letter" &&
		merge_sets "${@:2}" || return
	run_git am -q "$BUILD/series/$1"/*.patch || { run_git am --abort; return 1; }
	run_git branch "$1"
}

assert_merge_equals_tested_tree()
{
	local patched_tree

	patched_tree=$(KERNEL=patched python3 -m scripts.tree) && merge_sets "${set_names[@]}" &&
		copy_series_files "$patched_tree" "$SCRATCH/expected" &&
		diff -r -x .git "$SCRATCH/expected" "$tree"
}

for BASE in "${bases[@]}"; do
	export BASE
	base_tree=$(python3 -m scripts.source) && create_repository || exit
	for line in "${set_lines[@]}"; do
		read -ra words <<< "$line"
		check "$BASE: ${words[0]} applies after its dependencies" apply_set "${words[@]}"
	done
	check "$BASE: all sets give the tree that is tested" assert_merge_equals_tested_tree
done

check "a cover letter has the manual's figures" grep -E "^ +pebs-mem +$(
	awk '$1 == "pebs-mem" { printf "%.1f +%.1f", $2, $3 }' \
		Documentation/repository/benchmarks.tsv) " "$BUILD/series/pebs/0000-cover-letter.txt"
check "SET ignores case" assert_output 'in build/series/operand$' make -s series SET=Operand
check "an invalid SET lists the valid ones" \
	assert_fails_with 'SET=fix is not one of: *fixes' make series SET=fix
sed -i 's/^VERSION = .*/VERSION = 6/; s/^PATCHLEVEL = .*/PATCHLEVEL = 18/' "$tree/Makefile"
check "the error for another kernel version names the fixes" \
	assert_fails_with 'Linux 6.18, not*SET=fixes' make apply KSRC="$tree"

# These exports have the test's author, and must not be mistaken for the user's.
rm -rf "${set_names[@]/#/$BUILD/series/}"
