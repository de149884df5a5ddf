# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: slow
# Package the guest's configuration, boot the kernel from the package, and profile on it.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

export KERNEL=patched PMU=none
plan 5
object_directory=$(build_kernel olddefconfig) || exit

CONFIG=$object_directory/.config check "the packages build" python3 -m scripts.deb

for package in "$BUILD"/deb/linux-image-*-perf-sample_*.deb; do
	check "the image package unpacks" dpkg-deb --extract "$package" "$SCRATCH"
done
image=("$SCRATCH"/boot/vmlinuz-*)
check "the model is off" grep -x '# CONFIG_X86_PMU_MODEL is not set' "$SCRATCH"/boot/config-*
check "the packaged kernel boots, and has the series" \
	run_in_guest --image "${image[0]}" \
	'uname -r | grep -e -perf-sample && grep -w perf_sample_plan_init /proc/kallsyms'
check "it runs the demo's profile" "$TOOLS/demo/demo.sh" --image "${image[0]}"
