// SPDX-License-Identifier: GPL-2.0
/* A pseudorandom sequence for each thread. It takes no lock, so a child of fork() may use it. */
#include <stdlib.h>

#include "workload.h"

static __thread unsigned short random_state[3];

void seed_random(__u64 seed)
{
	/* The multiplication spreads consecutive seeds over the 48 bits of state. */
	seed *= 0x9e3779b97f4a7c15ULL;
	for (int i = 0; i < ARRAY_SIZE(random_state); i++)
		random_state[i] = seed >> (16 * (i + 1));
}

__u64 random_u64(void)
{
	__u64 high = (__u32)jrand48(random_state);

	return high << 32 | (__u32)jrand48(random_state);
}

/* The low bits of a linear congruential generator have short periods, so use the high bits. */
__u64 random_below(__u64 limit)
{
	return erand48(random_state) * limit;
}

bool random_one_in(unsigned int count)
{
	return !random_below(count);
}
