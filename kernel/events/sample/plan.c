// SPDX-License-Identifier: GPL-2.0
/*
 * Precompute an event's record layout from its attributes. No function here is
 * called in NMI.
 */
#include <uapi/linux/perf_sample.h>

#include "internal.h"

#define WORD(NAME, name)	{ PERF_SAMPLE_##NAME, PERF_WORD_##NAME },
#define SECTION(NAME, name)	{ PERF_SAMPLE_##NAME, PERF_FIELD_SECTION(PERF_SAMPLE_##NAME) },

#define ALL_FIELDS_MASK		(PERF_SAMPLE_MAX - 1)

struct field {
	u32	sample_type;
	u8	descriptor;
};

static const struct field sample_fields[] = { PERF_SAMPLE_FIELDS(WORD, SECTION) };
static const struct field trailer_fields[] = { PERF_SAMPLE_ID_FIELDS(WORD) };

/* PERF_SAMPLE_WEIGHT and PERF_SAMPLE_WEIGHT_STRUCT share one entry. */
static_assert(BIT_ULL(ARRAY_SIZE(sample_fields) + 1) == PERF_SAMPLE_MAX,
	      "each PERF_SAMPLE_* bit needs an entry in PERF_SAMPLE_FIELDS()");
static_assert(ARRAY_SIZE(sample_fields) < sizeof_field(struct perf_sample_plan, fields));
static_assert(ARRAY_SIZE(trailer_fields) < sizeof_field(struct perf_sample_plan, trailer_fields));
static_assert(sizeof(struct perf_sample_data) <= U8_MAX + 1);

static u64 get_required_flags(u64 sample_type)
{
	u64 flags = sample_type;

	if (flags & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE))
		flags |= PERF_SAMPLE_ADDR;
	if (flags & PERF_SAMPLE_CODE_PAGE_SIZE)
		flags |= PERF_SAMPLE_IP;
	if (flags & PERF_SAMPLE_STACK_USER)
		flags |= PERF_SAMPLE_REGS_USER;
	if (flags & PERF_SAMPLE_READ)
		flags ^= PERF_SAMPLE_READ | PERF_SAMPLE_READ_SIZED;

	return flags;
}

/* Store and count a descriptor for each bit of @sample_type. All must be in the table @field. */
static size_t list_fields(u8 *descriptors, const struct field *field, u32 sample_type)
{
	size_t nr = 0;

	for (; sample_type; field++) {
		if (sample_type & field->sample_type) {
			sample_type &= ~field->sample_type;
			descriptors[nr++] = field->descriptor;
		}
	}

	return nr;
}

static void init_sample_layout(struct perf_sample_plan *plan, u32 sample_type)
{
	size_t nr_words = list_fields(plan->fields, sample_fields, sample_type);
	u32 sections = sample_type & ~PERF_SAMPLE_WORD_MASK;
	size_t nr_leading_words = nr_words;

	if (sections) {
		nr_words -= hweight32(sections);
		nr_leading_words = 0;
		while (!perf_field_is_section(plan->fields[nr_leading_words]))
			nr_leading_words++;
	}

	plan->size = sizeof(struct perf_event_header) + nr_words * sizeof(u64);
	plan->nr_leading_words = nr_leading_words;
}

static void init_trailer_layout(struct perf_event *event)
{
	u32 sample_type = event->attr.sample_type & (PERF_SAMPLE_ID_MASK | PERF_SAMPLE_TIME);

	event->id_header_size =
		list_fields(event->plan.trailer_fields, trailer_fields, sample_type) * sizeof(u64);
}

/**
 * perf_sample_plan_init() - compute an event's plan
 * @event: a new event with a zeroed plan, after its PMU's event_init()
 *
 * Context: Process context, before @event can be sampled.
 */
void perf_sample_plan_init(struct perf_event *event)
{
	struct perf_event *primary_event = event->parent ?: event;
	struct perf_sample_plan *plan = &event->plan;
	const struct perf_event_attr *attr = &event->attr;

	plan->required_flags = get_required_flags(attr->sample_type);
	plan->id = primary_event->id;
	plan->ns = primary_event->ns;
	plan->primary_event = primary_event;
	plan->wakeup_events = attr->watermark ? 0 : attr->wakeup_events;
	plan->backward = attr->write_backward;
	/* With inherit_stat, a child writes PERF_RECORD_READ on the CPU where it exits. */
	plan->multi_cpu = attr->inherit && (event->cpu < 0 || attr->inherit_stat);
	plan->plain_overflow = is_sampling_event(event) && !attr->freq && !attr->sigtrap &&
			       !attr->aux_pause && !attr->aux_resume;
	plan->direct = (attr->sample_type & PERF_SAMPLE_RAW) && !attr->write_backward &&
		       !(attr->sample_type & ~(u64)PERF_SAMPLE_DIRECT_MASK);

	init_sample_layout(plan, attr->sample_type & ALL_FIELDS_MASK);
	if (attr->sample_id_all)
		init_trailer_layout(event);
}
