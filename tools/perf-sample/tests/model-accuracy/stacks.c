// SPDX-License-Identifier: GPL-2.0
/*
 * Fill 16 MiB, and then run a tree of calls. Each function has one caller, so a sample's IP
 * determines its stack. Compile with -fomit-frame-pointer -fno-optimize-sibling-calls.
 */
#include <stddef.h>

enum { WORD_COUNT = (16 << 20) / sizeof(long), ROUND_COUNT = 2000, SPIN_COUNT = 2000 };

static unsigned long words[WORD_COUNT];

[[gnu::always_inline]] static inline void spin_loop(void)
{
	for (int i = 0; i < SPIN_COUNT; i++)
		asm volatile("" : : "r" (words) : "memory");
}

[[gnu::noipa]] static void fill_memory(void)
{
	for (size_t i = 0; i < WORD_COUNT; i++)
		words[i] = i * i;
}

[[gnu::noipa]] static void read_token(void)
{
	spin_loop();
}

[[gnu::noipa]] static void parse_term(void)
{
	read_token();
	spin_loop();
}

[[gnu::noipa]] static void parse_input(void)
{
	spin_loop();
	parse_term();
}

[[gnu::noipa]] static void emit_byte(void)
{
	spin_loop();
}

[[gnu::noipa]] static void emit_output(void (*emit)(void))
{
	emit();
	spin_loop();
}

int main(void)
{
	fill_memory();
	for (int round = 0; round < ROUND_COUNT; round++) {
		parse_input();
		emit_output(emit_byte);
	}
	return 0;
}
