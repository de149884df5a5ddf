#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: install-packages.sh PACKAGE...
#
# Install the Debian packages that are missing. On other distributions, list the
# packages whose program is not in PATH. This is a shell script because it also
# installs make and Python; Python code calls scripts.packages.
set -eu

missing=()
if [ ! -e /etc/debian_version ]; then
	declare -A program=([universal-ctags]=ctags [qemu-system-x86]=qemu-system-x86_64
			    [binutils]=objcopy [xz-utils]=xz [linux-perf]=perf [gnuplot-nox]=gnuplot
			    [iproute2]=ip)
	for package; do
		[[ $package == *-dev || $package == lib* ]] ||
			command -v "${program[$package]:-$package}" > /dev/null ||
			missing+=("$package")
	done
	[ ${#missing[@]} = 0 ] && exit
	echo "error: install the equivalents of these Debian packages: ${missing[*]}" >&2
	exit 1
fi

# shellcheck disable=SC2016 # dpkg-query expands these
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2> /dev/null) || :
for package; do
	[[ $installed$'\n' == *"installed $package"$'\n'* &&
	   $installed$'\n' != *"-installed $package"$'\n'* ]] || missing+=("$package")
done
[ ${#missing[@]} = 0 ] && exit

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
if [ "$(id -u)" != 0 ]; then
	apt=(sudo "${apt[@]}")
fi
[ -n "${QUIET:-}" ] || echo "Installing ${missing[*]}" >&2
# Ignore a failed update: the packages may come from another, reachable source.
log=$("${apt[@]}" update 2>&1) || :
if ! log+=$("${apt[@]}" install -y --no-install-recommends "${missing[@]}" 2>&1 < /dev/null); then
	printf '%s\nerror: could not install %s\n' "$log" "${missing[*]}" >&2
	exit 1
fi
