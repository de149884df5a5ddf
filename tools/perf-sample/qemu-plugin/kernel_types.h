/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's types and macros that arch/x86/events/model/shared/ needs. */
#ifndef QEMU_PLUGIN_KERNEL_TYPES_H
#define QEMU_PLUGIN_KERNEL_TYPES_H

#include <glib.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define GENMASK_ULL(high, low)	((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define FIELD_PREP(mask, value)	((u64)(value) << __builtin_ctzll(mask) & (mask))
#define min_t(type, a, b)	MIN((type)(a), (type)(b))
#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define fallthrough		__attribute__((__fallthrough__))

#endif /* QEMU_PLUGIN_KERNEL_TYPES_H */
