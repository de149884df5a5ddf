// SPDX-License-Identifier: GPL-2.0
/*
 * Explain a raw Pentium 4 perf config, or build one from names. The format is
 * taken entirely from the installed <asm/perf_event_p4.h>.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <asm/perf_event_p4.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define SEPARATORS		":,+| \t\r\n"
#define EVENT_KEY		P4_CONFIG_ESCR(P4_ESCR_EVENT_MASK)
#define EVENT_MASK		P4_CONFIG_ESCR(P4_ESCR_EVENTMASK_MASK)
#define METRIC			P4_PEBS_CONFIG_METRIC_MASK

/* A named bit field of a config. Each table of these ends with a NULL name. */
struct field {
	const char *name;
	__u64 bits;
	unsigned int event;	/* only in masks[] */
};

#define NAME_EVENT(name, key) \
	[key] = #name,
#define NAME_METRIC(name, value) \
	[value] = #name,
#define NAME_MASK(event, name, ...) \
	{ #name, P4_CONFIG_ESCR(P4_EVENT_##event##__##name), P4_EVENT_##event },

static const char *const events[] = { P4_EVENT_LIST(NAME_EVENT) };
static const char *const metrics[] = { P4_METRIC_LIST(NAME_METRIC) };
static const struct field masks[] = { P4_EMASK_LIST(NAME_MASK) {} };

static const struct field options[] = {
	{ .name = "mask",	.bits = EVENT_MASK },
	{ .name = "metric",	.bits = METRIC },
	{ .name = "tag",	.bits = P4_CONFIG_ESCR(P4_ESCR_TAG_MASK) },
	{ .name = "tag_enable",	.bits = P4_CONFIG_ESCR(P4_ESCR_TAG_ENABLE) },
	{ .name = "compare",	.bits = P4_CCCR_COMPARE },
	{ .name = "complement",	.bits = P4_CCCR_COMPLEMENT },
	{ .name = "threshold",	.bits = P4_CCCR_THRESHOLD_MASK },
	{ .name = "edge",	.bits = P4_CCCR_EDGE },
	{}
};

static const struct field kernel_fields[] = {
	{ .name = "HT",		 .bits = P4_CONFIG_HT },
	{ .name = "T0_OS",	 .bits = P4_CONFIG_ESCR(P4_ESCR_T0_OS) },
	{ .name = "T0_USR",	 .bits = P4_CONFIG_ESCR(P4_ESCR_T0_USR) },
	{ .name = "T1_OS",	 .bits = P4_CONFIG_ESCR(P4_ESCR_T1_OS) },
	{ .name = "T1_USR",	 .bits = P4_CONFIG_ESCR(P4_ESCR_T1_USR) },
	{ .name = "OVF",	 .bits = P4_CCCR_OVF },
	{ .name = "CASCADE",	 .bits = P4_CCCR_CASCADE },
	{ .name = "OVF_PMI_T1",	 .bits = P4_CCCR_OVF_PMI_T1 },
	{ .name = "OVF_PMI_T0",	 .bits = P4_CCCR_OVF_PMI_T0 },
	{ .name = "FORCE_OVF",	 .bits = P4_CCCR_FORCE_OVF },
	{ .name = "ESCR_SELECT", .bits = P4_CCCR_ESCR_SELECT_MASK },
	{ .name = "ENABLE",	 .bits = P4_CCCR_ENABLE },
	{}
};

/* The hardware ignores the fields in @dependent_fields unless @bit is set. */
static const struct {
	__u64 bit, dependent_fields;
} enable_bits[] = {
	{ P4_CONFIG_ESCR(P4_ESCR_TAG_ENABLE), P4_CONFIG_ESCR(P4_ESCR_TAG_MASK) },
	{ P4_CCCR_COMPARE, P4_CCCR_COMPLEMENT | P4_CCCR_THRESHOLD_MASK | P4_CCCR_EDGE },
};

static const char usage[] =
	"usage: p4-config CONFIG                     explain r..., 0x... or bare hex\n"
	"       p4-config EVENT:MASK...[:OPTION...]  print the config, for perf -e\n"
	"       p4-config --list                     list the events, masks and metrics\n"
	"options: metric=NAME tag=0..15 tag_enable compare complement threshold=0..15\n"
	"         edge mask=NUMBER\n";

static __u64 get_field(__u64 config, __u64 bits)
{
	return (config & bits) >> __builtin_ctzll(bits);
}

static __u64 make_field(__u64 value, __u64 bits)
{
	return value << __builtin_ctzll(bits);
}

static int find_name(const char *const *names, size_t count, const char *name)
{
	while (count--)
		if (!strcasecmp(names[count], name))
			return count;
	return -1;
}

static const char *skip_prefix(const char *token, const char *prefix)
{
	return strncasecmp(token, prefix, strlen(prefix)) ? token : token + strlen(prefix);
}

static __u64 get_defined_masks(unsigned int event)
{
	__u64 bits = 0;

	for (const struct field *mask = masks; mask->name; mask++)
		if (mask->event == event)
			bits |= mask->bits;
	return bits;
}

/* Return ":NAME" for each mask of @event in @bits. The next call overwrites it. */
static const char *format_mask_names(unsigned int event, __u64 bits)
{
	static char text[512];
	char *end = text;

	*end = '\0';
	for (const struct field *mask = masks; mask->name; mask++)
		if (mask->event == event && (mask->bits & bits))
			end = stpcpy(stpcpy(end, ":"), mask->name);
	return text;
}

static __u64 get_implied_bits(__u64 config)
{
	__u64 bits = 0;

	for (size_t i = 0; i < ARRAY_SIZE(enable_bits); i++)
		if (config & enable_bits[i].dependent_fields)
			bits |= enable_bits[i].bit;
	return bits;
}

/* Exit with an error that names the field if @config is invalid on every Pentium 4. */
static void validate_config(__u64 config)
{
	unsigned int event = get_field(config, EVENT_KEY);
	__u64 undefined = config & EVENT_MASK & ~get_defined_masks(event);

	if (event >= ARRAY_SIZE(events))
		errx(1, "event key (bits 57-62): %u exceeds the maximum, %zu",
		     event, ARRAY_SIZE(events) - 1);
	if (undefined)
		errx(1, "event mask (bits 41-56): %s has no mask %#llx, only %#llx (%s)",
		     events[event], get_field(undefined, EVENT_MASK),
		     get_field(get_defined_masks(event), EVENT_MASK),
		     format_mask_names(event, EVENT_MASK) + 1);
	if (get_field(config, METRIC) >= ARRAY_SIZE(metrics))
		errx(1, "metric (bits 0-5): %llu exceeds the maximum, %zu",
		     get_field(config, METRIC), ARRAY_SIZE(metrics) - 1);
	if (config & P4_PEBS_CONFIG_ENABLE)
		errx(1, "PEBS enable (bit 7): the driver does not support PEBS");
}

/* Print @config in the syntax that build_config() parses. */
static void print_name(__u64 config)
{
	unsigned int event = get_field(config, EVENT_KEY);

	printf("%s%s", events[event],
	       config & EVENT_MASK ? format_mask_names(event, config) : ":mask=0");
	for (const struct field *option = options; option->name; option++) {
		__u64 value = get_field(config, option->bits);

		if (!((config | get_implied_bits(config)) & option->bits) ||
		    option->bits == EVENT_MASK)
			continue;
		printf(":%s", option->name);
		if (option->bits == METRIC)
			printf("=%s", metrics[value]);
		else if (!value || get_field(~0ULL, option->bits) > 1)
			printf("=%llu", value);
	}
}

static void explain_config(__u64 config)
{
	__u64 ignored = config & ~P4_CONFIG_MASK;

	validate_config(config);
	printf("name     ");
	print_name(config);
	printf("\nkey      %llu\n", get_field(config, EVENT_KEY));
	printf("mask     0x%04llx%s\n", get_field(config, EVENT_MASK),
	       config & EVENT_MASK ? "" : " (selects nothing)");
	printf("kept     r%llx\n", config & P4_CONFIG_MASK);
	if (!ignored)
		return;

	printf("ignored  %#llx", ignored);
	for (const struct field *field = kernel_fields; field->name; field++) {
		if (ignored & field->bits)
			printf(" %s", field->name);
		ignored &= ~field->bits;
	}
	puts(ignored ? " reserved" : "");
}

static bool parse_number(const char *digits, int base, __u64 *value)
{
	const char *allowed = base == 16 ? "0123456789abcdefABCDEF" : "0123456789";

	if (!*digits || digits[strspn(digits, allowed)])
		return false;

	errno = 0;
	*value = strtoull(digits, NULL, base);
	if (errno)
		errx(1, "%s does not fit in 64 bits", digits);
	return true;
}

static __u64 parse_value(const struct field *option, const char *text)
{
	const char *digits = skip_prefix(text, "0x");
	__u64 value, max = get_field(~0ULL, option->bits);

	if (option->bits == METRIC) {
		int metric = find_name(metrics, ARRAY_SIZE(metrics),
				       skip_prefix(text, "P4_PEBS_METRIC__"));

		if (metric >= 0)
			return metric;
		if (!parse_number(digits, digits == text ? 10 : 16, &value))
			errx(1, "metric: \"%s\" is not a metric in --list", text);
	}
	if (!*text && max == 1)
		return 1;
	if (!parse_number(digits, digits == text ? 10 : 16, &value) || value > max)
		errx(1, "%s: \"%s\" is not a number from 0 to %llu", option->name, text, max);
	return value;
}

/*
 * Return the config bits that @token (MASK, OPTION or OPTION=VALUE) sets. Add
 * an option's field to @seen_options.
 */
static __u64 parse_token(unsigned int event, char *token, __u64 *seen_options)
{
	const char *name = strsep(&token, "=");

	for (const struct field *mask = masks; mask->name && !token; mask++)
		if (mask->event == event && !strcasecmp(mask->name, name))
			return mask->bits;

	for (const struct field *option = options; option->name; option++) {
		if (strcasecmp(option->name, name))
			continue;
		if (*seen_options & option->bits)
			errx(1, "%s: given twice", option->name);
		*seen_options |= option->bits;
		return make_field(parse_value(option, token ?: ""), option->bits);
	}
	errx(1, "event mask: \"%s\" is not an option, and %s has only %s",
	     name, events[event], format_mask_names(event, EVENT_MASK) + 1);
}

/* Print the config for @event and the remaining strtok() tokens. */
static void build_config(unsigned int event)
{
	__u64 config = make_field(event, EVENT_KEY) | P4_CCCR_THREAD_ANY, seen_options = 0;
	char *token;

	while ((token = strtok(NULL, SEPARATORS)))
		config |= parse_token(event, token, &seen_options);
	if (!((config | seen_options) & EVENT_MASK))
		errx(1, "event mask: %s counts nothing without some of %s",
		     events[event], format_mask_names(event, EVENT_MASK) + 1);

	config |= get_implied_bits(config) & ~seen_options;
	validate_config(config);
	printf("r%llx\n", config);
}

static void list_events(void)
{
	for (size_t event = 0; event < ARRAY_SIZE(events); event++)
		printf("%s%s\n", events[event], format_mask_names(event, EVENT_MASK));
	for (size_t metric = 0; metric < ARRAY_SIZE(metrics); metric++)
		printf("metric=%s\n", metrics[metric]);
}

static void convert_arguments(const char *token)
{
	int event = find_name(events, ARRAY_SIZE(events), skip_prefix(token, "P4_EVENT_"));
	__u64 config;

	if (event >= 0) {
		build_config(event);
		return;
	}
	if (!parse_number(skip_prefix(skip_prefix(token, "r"), "0x"), 16, &config))
		errx(1, "\"%s\" is neither a hexadecimal config nor an event in --list", token);

	/* perf's privilege modifiers are not part of the config. */
	while ((token = strtok(NULL, SEPARATORS)))
		if (token[strspn(token, "ukh")])
			errx(1, "\"%s\" follows the config; give one config at a time", token);
	explain_config(config);
}

int main(int argc, char **argv)
{
	char *line, *token;
	size_t size;
	FILE *line_stream = open_memstream(&line, &size);

	if (!line_stream)
		err(1, NULL);
	for (int i = 1; i < argc; i++)
		fprintf(line_stream, "%s ", argv[i]);
	fclose(line_stream);

	token = strtok(line, SEPARATORS);
	if (!token)
		fputs(usage, stderr);
	else if (!strcmp(token, "--help") || !strcmp(token, "-h"))
		fputs(usage, stdout);
	else if (!strcmp(token, "--list"))
		list_events();
	else
		convert_arguments(token);
	if (fflush(stdout))
		err(1, "stdout");
	free(line);
	return token ? 0 : 2;
}
