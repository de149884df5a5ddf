/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The order of the fields in a PERF_RECORD_SAMPLE, in a form that code can
 * expand. The kernel writes its records from this list.
 */
#ifndef _UAPI_LINUX_PERF_SAMPLE_H
#define _UAPI_LINUX_PERF_SAMPLE_H

#include <linux/perf_event.h>

/* Wraps a list, which cannot be parenthesized. */
#define __PERF_SAMPLE_LIST(rows)	rows

/*
 * A field follows the header if attr.sample_type has any of PERF_SAMPLE_<NAME>.
 *
 * WORD(NAME, name) stands for eight bytes: a __u64, or for TID and CPU a pair
 * of __u32. SECTION(NAME, name) stands for a multiple of eight bytes whose
 * length varies; <linux/perf_event.h> has the layout of each.
 */
#define PERF_SAMPLE_FIELDS(WORD, SECTION) __PERF_SAMPLE_LIST(	\
	WORD(IDENTIFIER, identifier)				\
	WORD(IP, ip)						\
	WORD(TID, tid)						\
	WORD(TIME, time)					\
	WORD(ADDR, addr)					\
	WORD(ID, id)						\
	WORD(STREAM_ID, stream_id)				\
	WORD(CPU, cpu)						\
	WORD(PERIOD, period)					\
	SECTION(READ, read)					\
	SECTION(CALLCHAIN, callchain)				\
	SECTION(RAW, raw)					\
	SECTION(BRANCH_STACK, branch_stack)			\
	SECTION(REGS_USER, regs_user)				\
	SECTION(STACK_USER, stack_user)				\
	WORD(WEIGHT_TYPE, weight)				\
	WORD(DATA_SRC, data_src)				\
	WORD(TRANSACTION, transaction)				\
	SECTION(REGS_INTR, regs_intr)				\
	WORD(PHYS_ADDR, phys_addr)				\
	WORD(CGROUP, cgroup)					\
	WORD(DATA_PAGE_SIZE, data_page_size)			\
	WORD(CODE_PAGE_SIZE, code_page_size)			\
	SECTION(AUX, aux)					\
)

/* The sample_id trailer of every other record type, if attr.sample_id_all is set. */
#define PERF_SAMPLE_ID_FIELDS(WORD) __PERF_SAMPLE_LIST(	\
	WORD(TID, tid)					\
	WORD(TIME, time)				\
	WORD(ID, id)					\
	WORD(STREAM_ID, stream_id)			\
	WORD(CPU, cpu)					\
	WORD(IDENTIFIER, identifier)			\
)

#endif /* _UAPI_LINUX_PERF_SAMPLE_H */
