# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: ci
# The manual builds without a warning: the shipped pages with the kernel's Sphinx, and the
# repository's pages with docutils.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

repository_pages=(Documentation/repository/*.rst)
plan $((1 + ${#repository_pages[@]}))
# Without the last two packages, the kernel's figure extension warns.
install_packages make python3-sphinx python3-yaml graphviz imagemagick
tree=$(KERNEL=patched python3 -m scripts.tree) || exit

build_shipped_pages()
{
	local pages=core-api/perf-sample output_directory=$tree/.docs

	rm -rf "$output_directory" && mkdir "$output_directory" || return
	PATH=/usr/bin:$PATH make -s -C "$tree" O="$output_directory" SPHINXDIRS=$pages \
		SPHINXOPTS="-q -w $output_directory/warnings" htmldocs &&
		ls "$output_directory/Documentation/output/$pages/design.html" &&
		! grep . "$output_directory/warnings"
}

check "the shipped pages build without warnings" build_shipped_pages
for page in "${repository_pages[@]}"; do
	check "$page builds without warnings" \
		/usr/bin/rst2html --report=warning --exit-status=warning "$page" /dev/null
done
