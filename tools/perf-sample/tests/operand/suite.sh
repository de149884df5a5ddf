# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tier: default
# Compare the kernel's compiled operand decoder with Zydis, on real and on random code.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

RANDOM_INSTRUCTION_COUNT=3000000
LIBRARIES=/usr/lib/x86_64-linux-gnu

plan $((4 * 3 + 6 * 2))
install_packages libzydis-dev libc6-i386 binutils python3-minimal
image=$(python3 -m harness.build 1) || exit
compile -O2 -D_GNU_SOURCE -fPIE -pie -o "$SCRATCH/compare" "$TESTS"/operand/*.c \
	"$TOOLS/harness/host/image.c" -lZydis || exit

# compare_binary BITS PATH [REASON=PERCENT...]: three planned tests
compare_binary()
{
	local text=$SCRATCH/${2##*/}

	objcopy -O binary --only-section=.text "$2" "$text" &&
		"$SCRATCH/compare" "$image" "$1" text "$text" "${@:3}" || exit
}

# compare_random BITS ENCODING [REASON=PERCENT...]: two planned tests
compare_random()
{
	"$SCRATCH/compare" "$image" "$1" "$2" $RANDOM_INSTRUCTION_COUNT "${@:3}" || exit
}

compare_binary 64 $LIBRARIES/libc.so.6 masked=0.2 xsave=0.01
compare_binary 64 /usr/bin/python3
compare_binary 64 $LIBRARIES/libmvec.so.1 masked=1 vector-index=1
compare_binary 32 /usr/lib32/libc.so.6 xsave=0.01 prefixes=0.05

# These limits reflect the generator's distribution. No access may be declined without a reason.
for bits in 64 32; do
	compare_random $bits legacy masked=0.1 xsave=0.15 system=12 extension=0.4 prefixes=9 \
		insn-decode=1.5
	compare_random $bits vex masked=1.2 vector-index=0.15 extension=6 prefixes=3
	compare_random $bits evex masked=11 vector-index=0.05 extension=1.2 prefixes=3
done
