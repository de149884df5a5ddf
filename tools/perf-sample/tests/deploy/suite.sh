# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# "make apply" on a partial copy of the base, and the input that "make deb" rejects.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

plan 12
base_tree=$(python3 -m scripts.source) || exit
patched_tree=$(KERNEL=patched python3 -m scripts.tree) || exit
paths=$("$TOOLS/series.py" paths) || exit
tree="$SCRATCH/my 'linux' \$tree"
lbr_source=$tree/arch/x86/events/intel/lbr.c

# assert_rejected MESSAGE MAKE_ARGUMENT...: make fails with MESSAGE, and the tree is unchanged.
assert_rejected()
{
	rm -rf "$SCRATCH/before" && cp -a "$tree" "$SCRATCH/before" &&
		assert_fails_with "error: *$1" make -s "${@:2}" &&
		diff -r --no-dereference "$SCRATCH/before" "$tree"
}

# assert_applies [MAKE_ARGUMENT...]
assert_applies()
{
	local path

	make -s apply KSRC="$tree/" "$@" || return
	while read -r path; do
		cmp "$patched_tree/$path" "$tree/$path" || return
	done <<< "$paths"
}

copy_series_files "$base_tree" "$tree"
check "apply gives the tree that is tested" assert_applies
check "apply rejects a patched tree" assert_rejected "patched already" apply KSRC="$tree"
check "apply needs KSRC" assert_rejected "KSRC=DIR" apply KSRC=
check "apply rejects a directory that is not a kernel tree" \
	assert_rejected "not a Linux source" apply KSRC="$SCRATCH"

copy_series_files "$base_tree" "$tree"
sed -i 's/= hsw_lbr_sel_map/= other_map/' "$lbr_source"
check "a conflict leaves the tree unchanged" assert_rejected "does not apply" apply KSRC="$tree"

copy_series_files "$base_tree" "$tree"
sed -i 's/bool compress = false;/bool compress = true;/' "$lbr_source"
check "a change to a removed definition fails apply" assert_rejected "FORCE=1" apply KSRC="$tree"
check "FORCE=1 overrides that" assert_applies FORCE=1

# A file has the name of a directory that the series creates.
copy_series_files "$base_tree" "$tree"
touch "${lbr_source%/*}/pebs"
check "a failed write leaves the tree unchanged" assert_rejected "cannot write" apply KSRC="$tree"

printf 'CONFIG_SYSTEM_TRUSTED_KEYS="debian/absent.pem"\r\n' | gzip > "$SCRATCH/a config.gz"
check "deb needs CONFIG" assert_rejected "CONFIG=/boot" deb CONFIG=
check "deb names a missing file" assert_rejected "No such file" deb CONFIG="$SCRATCH/absent"
check "deb rejects a file that is not a configuration" \
	assert_rejected "not a kernel conf" deb CONFIG=COPYING
check "deb names missing certificates" \
	assert_rejected "absent.pem," deb CONFIG="$SCRATCH/a config.gz"
