/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parse perf samples, validating every length field. This needs only the
 * installed kernel headers, compiles as C99 and C++, and keeps no state.
 *
 * Records are in the machine's byte order, 8-byte aligned, and contiguous:
 * copy one that wraps around the end of the ring, or that the kernel may still
 * overwrite. See Documentation/core-api/perf-sample/reading.rst.
 */
#ifndef _TOOLS_PERF_SAMPLE_READER_H
#define _TOOLS_PERF_SAMPLE_READER_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <linux/perf_sample.h>

/* PERF_SAMPLE_REGS_ABI_SIMD, which is in newer kernels' headers only */
#define PERF_READER_ABI_SIMD	4

/* One counter of PERF_SAMPLE_READ */
struct perf_reader_count {
	__u64 value, id, lost;
};

struct perf_reader_regs {
	__u64 abi;		/* PERF_SAMPLE_REGS_ABI_* */
	__u64 nr;
	const __u64 *values;	/* in the order of the attribute's mask */
	struct {
		__u64 nr, qwords;
		const __u64 *values;
	} vectors, predicates;
};

/*
 * The members are named as in PERF_SAMPLE_FIELDS(). Absent fields are
 * zero, and the pointers point into the record.
 */
struct perf_reader_sample {
	struct perf_event_header header;
	__u64 identifier, ip, time, addr, id, stream_id, period, transaction;
	__u64 phys_addr, cgroup, data_page_size, code_page_size;
	struct {
		__u32 pid, tid;
	} tid;
	struct {
		__u32 cpu, reserved;
	} cpu;
	union perf_sample_weight weight;
	union perf_mem_data_src data_src;
	struct {
		__u64 nr, time_enabled, time_running;
		__u64 format;		/* these two are for perf_reader_count_at() */
		const __u64 *words;
	} read;
	struct {
		__u64 nr;
		const __u64 *ips;
	} callchain;
	struct {
		__u64 nr, hw_idx;
		const struct perf_branch_entry *entries;
		const __u64 *counters;
	} branch_stack;
	struct perf_reader_regs regs_user, regs_intr;
	struct {
		__u64 size;		/* of a stack, only the part that was filled */
		const void *data;
	} raw, stack_user, aux;
	const char *bad_field;		/* after an error: the name of the invalid field */
};

struct __perf_reader {
	const struct perf_event_attr *attr;
	struct perf_reader_sample *sample;
	const __u64 *next;
	size_t words_left;
	const char *field;
	__u64 known_types;		/* the sample_type bits processed so far */
};

/* If !@condition, record the current field as invalid. Only the first error is kept. */
static inline void __perf_reader_require(struct __perf_reader *r, int condition)
{
	if (!condition && !r->sample->bad_field)
		r->sample->bad_field = r->field;
}

/* Consume @nr items of @words words each. Divide, because their product may overflow. */
static inline const __u64 *__perf_reader_consume(struct __perf_reader *r, __u64 nr, __u64 words)
{
	const __u64 *start = r->next;

	__perf_reader_require(r, !words || nr <= r->words_left / words);
	if (r->sample->bad_field)
		return NULL;
	r->next += nr * words;
	r->words_left -= nr * words;
	return start;
}

static inline void __perf_reader_copy_u64(struct __perf_reader *r, void *dest)
{
	const __u64 *word = __perf_reader_consume(r, 1, 1);

	if (word)
		memcpy(dest, word, sizeof(*word));
}

static inline __u64 __perf_reader_read_u64(struct __perf_reader *r)
{
	__u64 word = 0;

	__perf_reader_copy_u64(r, &word);
	return word;
}

static inline const void *__perf_reader_consume_bytes(struct __perf_reader *r, __u64 size)
{
	__perf_reader_require(r, size % sizeof(__u64) == 0);
	return __perf_reader_consume(r, size / sizeof(__u64), 1);
}

static inline int __perf_reader_get_count_words(__u64 format)
{
	return 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
}

static inline int __perf_reader_get_time_words(__u64 format)
{
	return __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					      PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static inline void __perf_reader_parse_read(struct __perf_reader *r)
{
	struct perf_reader_sample *s = r->sample;
	__u64 format = r->attr->read_format;
	int group = !!(format & PERF_FORMAT_GROUP);

	s->read.format = format;
	s->read.words = r->next;
	/* The first word is a group's size, or else the only counter's value. */
	s->read.nr = __perf_reader_read_u64(r);
	if (!group)
		s->read.nr = 1;
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		s->read.time_enabled = __perf_reader_read_u64(r);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		s->read.time_running = __perf_reader_read_u64(r);
	__perf_reader_consume(r, s->read.nr, __perf_reader_get_count_words(format) - !group);
}

static inline void __perf_reader_parse_callchain(struct __perf_reader *r)
{
	r->sample->callchain.nr = __perf_reader_read_u64(r);
	r->sample->callchain.ips = __perf_reader_consume(r, r->sample->callchain.nr, 1);
}

/* The size is a __u32, and the data starts in the same word. */
static inline void __perf_reader_parse_raw(struct __perf_reader *r)
{
	const char *start = (const char *)r->next;
	__u32 first[2] = { 0, 0 };

	__perf_reader_copy_u64(r, first);
	__perf_reader_consume_bytes(r, (__u64)first[0] - sizeof(first[1]));
	if (r->sample->bad_field)
		return;
	r->sample->raw.size = first[0];
	r->sample->raw.data = start + sizeof(first[0]);
}

static inline void __perf_reader_parse_branch_stack(struct __perf_reader *r)
{
	struct perf_reader_sample *s = r->sample;
	__u64 nr = __perf_reader_read_u64(r);

	s->branch_stack.nr = nr;
	if (r->attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		s->branch_stack.hw_idx = __perf_reader_read_u64(r);
	s->branch_stack.entries = (const struct perf_branch_entry *)
		__perf_reader_consume(r, nr, sizeof(struct perf_branch_entry) / sizeof(__u64));
	if (r->attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
		s->branch_stack.counters = __perf_reader_consume(r, nr, 1);
}

static inline void __perf_reader_parse_regs(struct __perf_reader *r, struct perf_reader_regs *regs,
					    __u64 mask)
{
	regs->abi = __perf_reader_read_u64(r);
	if (regs->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	regs->nr = __builtin_popcountll(mask);
	regs->values = __perf_reader_consume(r, regs->nr, 1);
	if (!(regs->abi & PERF_READER_ABI_SIMD))
		return;

	regs->vectors.nr = __perf_reader_read_u64(r);
	regs->vectors.qwords = __perf_reader_read_u64(r);
	regs->predicates.nr = __perf_reader_read_u64(r);
	regs->predicates.qwords = __perf_reader_read_u64(r);
	/*
	 * Each count is the weight of a 64-bit mask. With qwords == 0, no
	 * length check limits it.
	 */
	__perf_reader_require(r, regs->vectors.nr <= 64 && regs->predicates.nr <= 64);
	regs->vectors.values = __perf_reader_consume(r, regs->vectors.nr, regs->vectors.qwords);
	regs->predicates.values = __perf_reader_consume(r, regs->predicates.nr,
							regs->predicates.qwords);
}

static inline void __perf_reader_parse_regs_user(struct __perf_reader *r)
{
	__perf_reader_parse_regs(r, &r->sample->regs_user, r->attr->sample_regs_user);
}

static inline void __perf_reader_parse_regs_intr(struct __perf_reader *r)
{
	__perf_reader_parse_regs(r, &r->sample->regs_intr, r->attr->sample_regs_intr);
}

static inline void __perf_reader_parse_stack_user(struct __perf_reader *r)
{
	__u64 reserved = __perf_reader_read_u64(r);

	if (!reserved)
		return;
	r->sample->stack_user.data = __perf_reader_consume_bytes(r, reserved);
	r->sample->stack_user.size = __perf_reader_read_u64(r);
	__perf_reader_require(r, r->sample->stack_user.size <= reserved);
}

static inline void __perf_reader_parse_aux(struct __perf_reader *r)
{
	r->sample->aux.size = __perf_reader_read_u64(r);
	r->sample->aux.data = __perf_reader_consume_bytes(r, r->sample->aux.size);
}

/* Zero @sample, so that a caller that ignores the error sees no unvalidated length. */
static inline int __perf_reader_fail(struct perf_reader_sample *sample, const char *field,
				     int error)
{
	memset(sample, 0, sizeof(*sample));
	sample->bad_field = field;
	return -error;
}

static inline int __perf_reader_begin(struct __perf_reader *r, const void *record, size_t size)
{
	struct perf_reader_sample *s = r->sample;

	if ((uintptr_t)record % sizeof(__u64))
		return __perf_reader_fail(s, "alignment", EINVAL);
	if (size < sizeof(s->header))
		return __perf_reader_fail(s, "header", EBADMSG);

	memset(s, 0, sizeof(*s));
	memcpy(&s->header, record, sizeof(s->header));
	if (s->header.size < sizeof(s->header) || s->header.size > size ||
	    s->header.size % sizeof(__u64))
		return __perf_reader_fail(s, "header", EBADMSG);

	r->next = (const __u64 *)record + 1;
	r->words_left = s->header.size / sizeof(__u64) - 1;
	return 0;
}

static inline int __perf_reader_end(struct __perf_reader *r)
{
	r->field = "trailing bytes";
	__perf_reader_require(r, !r->words_left);
	if (r->sample->bad_field)
		return __perf_reader_fail(r->sample, r->sample->bad_field, EBADMSG);
	return 0;
}

static inline int __perf_reader_select_field(struct __perf_reader *r, __u64 bits, const char *field)
{
	r->field = field;
	r->known_types |= bits;
	return !!(r->attr->sample_type & bits);
}

static inline void __perf_reader_parse_scalar(struct __perf_reader *r, __u64 bits,
					      const char *field, void *dest)
{
	if (__perf_reader_select_field(r, bits, field))
		__perf_reader_copy_u64(r, dest);
}

static inline void __perf_reader_parse_section(struct __perf_reader *r, __u64 bits,
					       const char *field,
					       void (*parse)(struct __perf_reader *r))
{
	if (__perf_reader_select_field(r, bits, field))
		parse(r);
}

#define __PERF_READER_SELECT(NAME, name) \
	__perf_reader_select_field(&r, PERF_SAMPLE_##NAME, #name);
#define __PERF_READER_WORD(NAME, name) \
	__perf_reader_parse_scalar(&r, PERF_SAMPLE_##NAME, #name, &sample->name);
#define __PERF_READER_SECTION(NAME, name) \
	__perf_reader_parse_section(&r, PERF_SAMPLE_##NAME, #name, __perf_reader_parse_##name);

/**
 * perf_reader_parse - parse a PERF_RECORD_SAMPLE
 * @sample: the result; after an error, all zero except @sample->bad_field
 * @attr: the event's attributes
 * @record: the record, from its header on
 * @size: how many bytes may be read at @record
 *
 * Return: 0; -EBADMSG unless the fields fill header.size exactly; -EOPNOTSUPP
 * if @attr requests a field that is newer than the kernel headers; -EINVAL if
 * @record is misaligned or of another type.
 */
static inline int perf_reader_parse(struct perf_reader_sample *sample,
				    const struct perf_event_attr *attr,
				    const void *record, size_t size)
{
	struct __perf_reader r = { attr, sample, NULL, 0, NULL, 0 };
	int error = __perf_reader_begin(&r, record, size);

	if (error)
		return error;
	if (sample->header.type != PERF_RECORD_SAMPLE)
		return __perf_reader_fail(sample, "type", EINVAL);

	PERF_SAMPLE_FIELDS(__PERF_READER_WORD, __PERF_READER_SECTION)
	if (attr->sample_type & ~r.known_types)
		return __perf_reader_fail(sample, "sample_type", EOPNOTSUPP);
	if (attr->sample_type & PERF_SAMPLE_READ && attr->read_format >= PERF_FORMAT_MAX)
		return __perf_reader_fail(sample, "read_format", EOPNOTSUPP);
	return __perf_reader_end(&r);
}

/**
 * perf_reader_parse_id - parse the sample_id trailer of a non-sample record
 * @sample: the result; only its header is set unless @attr has sample_id_all
 * @attr: the event's attributes
 * @record: the record, from its header on
 * @size: how many bytes may be read at @record
 *
 * Return: 0; -EBADMSG if the record is too short; -EINVAL if it is misaligned
 * or a sample.
 */
static inline int perf_reader_parse_id(struct perf_reader_sample *sample,
				       const struct perf_event_attr *attr,
				       const void *record, size_t size)
{
	struct __perf_reader r = { attr, sample, NULL, 0, NULL, 0 };
	int error = __perf_reader_begin(&r, record, size);
	size_t words;

	if (error)
		return error;
	if (sample->header.type == PERF_RECORD_SAMPLE)
		return __perf_reader_fail(sample, "type", EINVAL);
	if (!attr->sample_id_all)
		return 0;

	PERF_SAMPLE_ID_FIELDS(__PERF_READER_SELECT)
	words = __builtin_popcountll(attr->sample_type & r.known_types);
	if (r.words_left > words)
		__perf_reader_consume(&r, r.words_left - words, 1);
	PERF_SAMPLE_ID_FIELDS(__PERF_READER_WORD)
	return __perf_reader_end(&r);
}

#undef __PERF_READER_SELECT
#undef __PERF_READER_WORD
#undef __PERF_READER_SECTION

/**
 * perf_reader_count_at - get one counter of a sample's PERF_SAMPLE_READ
 * @sample: a parsed sample
 * @index: below @sample->read.nr; the group's leader is 0
 *
 * Return: the counter, or zeros if there is none.
 */
static inline struct perf_reader_count
perf_reader_count_at(const struct perf_reader_sample *sample, __u64 index)
{
	struct perf_reader_count count = { 0, 0, 0 };
	__u64 format = sample->read.format;
	const __u64 *word;

	if (index >= sample->read.nr)
		return count;

	word = sample->read.words + 1 + __perf_reader_get_time_words(format) +
	       index * __perf_reader_get_count_words(format);
	count.value = format & PERF_FORMAT_GROUP ? *word++ : sample->read.words[0];
	if (format & PERF_FORMAT_ID)
		count.id = *word++;
	if (format & PERF_FORMAT_LOST)
		count.lost = *word;
	return count;
}

#endif /* _TOOLS_PERF_SAMPLE_READER_H */
