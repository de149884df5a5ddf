// SPDX-License-Identifier: GPL-2.0
/* Generate random registers, and random instructions of which a useful share is valid. */
#include <stdcountof.h>
#include <stddef.h>

#include "generate.h"

__u64 random_seed;

/* SplitMix64 */
static __u64 get_random_u64(void)
{
	__u64 value = random_seed += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

static unsigned int get_random_below(unsigned int limit)
{
	return get_random_u64() % limit;
}

/* Return a random byte. With a probability of 7/8, its bits in @mask are those of @value. */
static __u8 get_biased_byte(__u8 mask, __u8 value)
{
	__u8 byte = get_random_u64();

	return get_random_below(8) ? (byte & ~mask) | value : byte;
}

/* The upper halves are random for 32-bit code too, since struct pt_regs has them. */
struct harness_cpu_state generate_state(bool is_64bit)
{
	static const __u64 count_masks[] = { 0, ~0xffffULL, ~0xffffffffULL, ~0ULL };
	struct harness_cpu_state state = { .ip = get_random_u64() >> (is_64bit ? 17 : 32) };

	for (size_t i = 0; i < countof(state.registers); i++)
		state.registers[i] = get_random_u64();
	for (size_t i = 0; i < countof(state.segment_bases); i++)
		state.segment_bases[i] = get_random_u64();
	/* A repeat count that is 0 at some address sizes */
	if (!get_random_below(4))
		state.registers[1] &= count_masks[get_random_below(countof(count_masks))];
	return state;
}

static void generate_legacy_prefixes(__u8 *code, bool is_64bit)
{
	static const __u8 mandatory_prefixes[] = { 0x66, 0x66, 0xf2, 0xf3 };
	unsigned int map = get_random_below(6);

	if (get_random_below(2))
		*code++ = mandatory_prefixes[get_random_below(countof(mandatory_prefixes))];
	if (is_64bit && get_random_below(2))
		*code++ = 0x40 + get_random_below(16);
	if (map < 4)
		*code++ = 0x0f;
	if (map < 2)
		*code++ = map ? 0x38 : 0x3a;
}

/* In 32-bit code, the top two bits after a VEX or EVEX escape byte must be set. */
static void generate_vex_prefix(__u8 *code, bool is_64bit)
{
	__u8 top_bits = is_64bit ? 0 : 0xc0, unused_vvvv = get_random_below(2) ? 0x78 : 0;

	if (get_random_below(4)) {
		code[0] = 0xc4;
		code[1] = get_biased_byte(0x1f, 1 + get_random_below(3)) | top_bits;
		code[2] |= unused_vvvv;
	} else {
		code[0] = 0xc5;
		code[1] |= unused_vvvv | top_bits;
	}
}

static void generate_evex_prefix(__u8 *code, bool is_64bit)
{
	static const __u8 maps[] = { 1, 2, 3, 5, 6 };

	code[0] = 0x62;
	code[1] = get_biased_byte(0x0f, maps[get_random_below(countof(maps))]);
	code[1] |= is_64bit ? 0 : 0xc0;
	/* Most opcodes need the 66 prefix. */
	code[2] = get_random_below(2) ? get_biased_byte(0x07, 0x05) : get_biased_byte(0x04, 0x04);
	code[2] |= get_random_below(2) ? 0x78 : 0;
	/* Usually no mask, no zeroing, and a vvvv below 16 */
	code[3] = get_biased_byte(0x8f, 0x08);
}

void generate_instruction(__u8 code[MAX_INSTRUCTION_SIZE], enum encoding encoding, bool is_64bit)
{
	static const __u8 prefixes[] = {
		0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0x67, 0x67, 0xf0, 0xf2, 0xf3, 0x48,
	};

	for (int i = 0; i < MAX_INSTRUCTION_SIZE; i++)
		code[i] = get_random_u64();
	for (int i = 0; i < 5 && !get_random_below(3); i++)
		*code++ = prefixes[get_random_below(countof(prefixes) - !is_64bit)];

	if (encoding == ENCODING_LEGACY)
		generate_legacy_prefixes(code, is_64bit);
	else if (encoding == ENCODING_VEX)
		generate_vex_prefix(code, is_64bit);
	else
		generate_evex_prefix(code, is_64bit);
}
