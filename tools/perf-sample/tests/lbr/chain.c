// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: chain [deep]
 *
 * Call down to f00() from f07(), or with an argument from f39(). Each level
 * runs a loop first, so that samples see the stack grow.
 */
#define SPIN(nr_iterations) do {				\
	for (int remaining = (nr_iterations); remaining; remaining--)		\
		asm volatile("");			\
} while (0)

#define LEVEL(name, callee)				\
	static void name(void) { SPIN(40); callee(); }

static void f00(void)
{
	SPIN(2500);
}

LEVEL(f01, f00) LEVEL(f02, f01) LEVEL(f03, f02) LEVEL(f04, f03)
LEVEL(f05, f04) LEVEL(f06, f05) LEVEL(f07, f06) LEVEL(f08, f07)
LEVEL(f09, f08) LEVEL(f10, f09) LEVEL(f11, f10) LEVEL(f12, f11)
LEVEL(f13, f12) LEVEL(f14, f13) LEVEL(f15, f14) LEVEL(f16, f15)
LEVEL(f17, f16) LEVEL(f18, f17) LEVEL(f19, f18) LEVEL(f20, f19)
LEVEL(f21, f20) LEVEL(f22, f21) LEVEL(f23, f22) LEVEL(f24, f23)
LEVEL(f25, f24) LEVEL(f26, f25) LEVEL(f27, f26) LEVEL(f28, f27)
LEVEL(f29, f28) LEVEL(f30, f29) LEVEL(f31, f30) LEVEL(f32, f31)
LEVEL(f33, f32) LEVEL(f34, f33) LEVEL(f35, f34) LEVEL(f36, f35)
LEVEL(f37, f36) LEVEL(f38, f37) LEVEL(f39, f38)

int main(int argc, char **argv)
{
	if (argc > 1)
		f39();
	else
		f07();
	return 0;
}
