// SPDX-License-Identifier: GPL-2.0
/* Tests of the PMU model's script language, on whichever profile is running. */
#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"
#include "model.h"

#define ALL_LOADS	0x81d0
#define PERIOD		200
#define BLOCK_SIZE	512
#define UTF8_BOM	"\xef\xbb\xbf"

FIXTURE(script) {
	int fd;
};

FIXTURE_SETUP(script)
{
	self->fd = model_open();
	if (self->fd < 0)
		SKIP(return, "the PMU model is not running");
	ASSERT_TRUE(pin_to_cpu(0));
	model_reset_stats();
}

FIXTURE_TEARDOWN(script)
{
	close(self->fd);
}

static bool is_profile(const char *profiles)
{
	return strstr(profiles, model_get_profile());
}

static int open_counter(__u32 type, __u64 config, bool user_only)
{
	struct perf_event_attr attr = make_event_attr(type, config, 0);

	attr.sample_period = 0;
	attr.disabled = 0;
	attr.exclude_kernel = user_only;
	return CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
}

static __u64 read_counter(int fd)
{
	__u64 value;

	CHECK_SYSCALL(read(fd, &value, sizeof(value)));
	return value;
}

static struct perf_event_attr make_sampling_attr(__u32 type, __u64 config, int precise)
{
	struct perf_event_attr attr = make_event_attr(type, config, PERF_SAMPLE_IP);

	attr.sample_period = PERIOD;
	attr.precise_ip = precise;
	attr.disabled = 0;
	return attr;
}

/* Disable the event. Return the number of samples, or -1 if any has an IP other than @ip. */
static int count_samples_at(struct ring *ring, __u64 ip)
{
	struct sample s;
	int n = 0;

	ring_disable(ring);
	for (; ring_read_sample(ring, &s); n++)
		if (s.ip != ip)
			return -1;
	return n;
}

TEST_F(script, malformed)
{
	static const char * const cases[][2] = {
		{ "op\nlaod", "line 2: unknown verb 'laod'" },
		{ "op\n\nload adr=1", "line 3: unknown key 'adr'" },
		{ "op\nset ip=1", "line 2: unknown key 'ip'" },
		{ "op\nop ip=12g", "line 2: not a number: '12g'" },
		{ "op\nop ip=", "line 2: not a number: ''" },
		{ "op\nop repeat=-1", "line 2: not a number: '-1'" },
		{ "op\nload ilat=65536", "line 2: value out of range for 'ilat'" },
		{ "op\nbranch type=leap", "line 2: unknown branch type 'leap'" },
		{ "op\nevent", "line 2: missing key 'code' for 'event'" },
		{ "op\nop repeat=16 REPEAT=3", "line 2: repeated key 'repeat'" },
		{ "op\nbranch to=1 next=2", "line 2: repeated key 'next'" },
		{ "op\nbranch type=ret type=ret", "line 2: repeated key 'type'" },
		{ "op\nset arm arm", "line 2: repeated key 'arm'" },
		{ "op\r\rop\r\nlaod\r", "line 4: unknown verb 'laod'" },
		{ "op\nop\xc2\xa0repeat=16", "line 2: invalid byte 0xc2 in column 3" },
		{ "op\nop repeat=16\x1a", "line 2: invalid byte 0x1a in column 13" },
		{ "op\nop " UTF8_BOM, "line 2: invalid byte 0xef in column 4" },
		{ "\xff\xfeo", "line 1: invalid byte 0xff in column 1" },
	};
	struct perf_event_attr attr =
		make_sampling_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
	struct ring *ring = ring_open(&attr, 4);

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(-1, write(self->fd, cases[i][0], strlen(cases[i][0])));
		EXPECT_EQ(EINVAL, errno);
		EXPECT_STREQ(cases[i][1], model_read(MODEL_DIR "error"));
	}
	EXPECT_EQ(-1, write(self->fd, "op\0op", 5));
	EXPECT_STREQ("line 1: invalid byte 0x00 in column 3", model_read(MODEL_DIR "error"));

	/* The period ends at the last instruction only if no rejected script has run. */
	model_run(self->fd, " OP\tRepeat=0XBD \r\n\r\n# op\r\nop repeat=010 # op\r\nop ip=1\r\n");
	EXPECT_EQ(1, count_samples_at(ring, 1));
}

/* Write @text in pieces of at most @write_size bytes. Return false at the first error. */
static bool write_stream(int fd, const char *text, size_t write_size)
{
	for (size_t remaining = strlen(text); remaining;) {
		ssize_t size = write(fd, text, MIN(remaining, write_size));

		if (size < 0)
			return false;
		text += size;
		remaining -= size;
	}
	return true;
}

/* Return @count copies of @line, followed by @last_line. */
static char *repeat_line(const char *line, int count, const char *last_line)
{
	char *text = map_anon(count * strlen(line) + strlen(last_line) + 1), *end = text;

	while (count--)
		end = stpcpy(end, line);
	stpcpy(end, last_line);
	return text;
}

/* Write one block that ends with @text. */
static void write_block(int fd, const char *text)
{
	model_run(fd, "%*s", BLOCK_SIZE, text);
}

static int open_instruction_counter(void)
{
	return open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true);
}

TEST_F(script, text_encodings)
{
	int counter = open_instruction_counter();

	model_run(self->fd, UTF8_BOM "op repeat=1\n" UTF8_BOM "# 1 \xc2\xb5s\nop repeat=20\n");
	EXPECT_EQ(21, read_counter(counter));
	model_run(self->fd, "# comment\rop repeat=300\rop repeat=4000\r");
	EXPECT_EQ(4321, read_counter(counter));
}

TEST_F(script, line_spans_writes)
{
	/* The last size exceeds what one write accepts. */
	static const size_t write_sizes[] = { BLOCK_SIZE, 4096, 128 << 10, 2 << 20 };
	/* The length is odd, so a write ends at each offset in the line. */
	const char *line = "op repeat=10 # a comment of an odd line length.\r\n";
	int counter = open_instruction_counter();

	for (int i = 0; i < ARRAY_SIZE(write_sizes); i++) {
		int line_count = MAX(write_sizes[i] / 32, 1000);
		__u64 start = read_counter(counter);

		EXPECT_TRUE(write_stream(self->fd, repeat_line(line, line_count, "op"),
					 write_sizes[i]));
		EXPECT_EQ(10 * line_count + 1, read_counter(counter) - start);
	}
	EXPECT_FALSE(write_stream(self->fd, repeat_line(line, 1000, "laod"), BLOCK_SIZE));
	EXPECT_STREQ("line 1001: unknown verb 'laod'", model_read(MODEL_DIR "error"));
	EXPECT_FALSE(write_stream(self->fd, repeat_line(" ", 2 << 20, ""), 128 << 10));
	EXPECT_STREQ("line 1: longer than 1048576 bytes", model_read(MODEL_DIR "error"));
}

TEST_F(script, partial_line)
{
	int counter = open_instruction_counter(), fd = model_open();

	write_block(fd, "op\nop repeat=1");
	EXPECT_EQ(1, read_counter(counter));
	model_run(fd, "0");
	EXPECT_EQ(11, read_counter(counter));

	/* A rejected write discards its partial line. */
	EXPECT_FALSE(write_stream(fd, repeat_line("\n", BLOCK_SIZE - 7, "laod\nop"), BLOCK_SIZE));
	model_run(fd, "op");
	EXPECT_EQ(12, read_counter(counter));

	write_block(fd, "op repeat=100");
	CHECK_SYSCALL(close(fd));
	EXPECT_EQ(112, read_counter(counter));
}

TEST_F(script, counts)
{
	int cycles, misses;

	if (is_profile("p4"))
		SKIP(return, "the p4 program tests counting on this profile");
	cycles = open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, true);
	misses = open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, false);
	model_run(self->fd, "op cycles=7 repeat=1000\n"
			    "op cycles=4000000000 miss repeat=3\n"
			    "load ip=0xffffffff81000000 miss repeat=20");
	EXPECT_EQ(12000007000, read_counter(cycles));
	EXPECT_EQ(23, read_counter(misses));
}

TEST_F(script, raw_event)
{
	/* On the Pentium 4: ITLB_reference's MISS, which needs an ITLB ESCR. */
	struct perf_event_attr attr =
		make_sampling_attr(PERF_TYPE_RAW,
				   is_profile("p4") ? 0x0400040000036000 : 0x0185, 0);
	struct ring *ring = ring_open(&attr, 4);

	model_run(self->fd, "event code=%s ip=0x1000 repeat=1000\n"
			    "event code=%s ip=0x2000 repeat=1000",
		  is_profile("p4") ? "0x3b600180002" : "0x0185",
		  is_profile("p4") ? "0x3a200180002" : "0x0285");
	EXPECT_EQ(1000 / PERIOD, count_samples_at(ring, 0x1000));
}

TEST_F(script, skid)
{
	struct perf_event_attr attr =
		make_sampling_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
	struct ring *ring = ring_open(&attr, 4);

	model_run(self->fd, "set skid=2\nop ip=1 repeat=%d\nop ip=2\nop ip=3\nop ip=4", PERIOD);
	EXPECT_EQ(1, count_samples_at(ring, 3));
	EXPECT_EQ(1, model_get_stat("interrupts"));
}

TEST_F(script, arming_delay)
{
	struct perf_event_attr attr =
		make_sampling_attr(PERF_TYPE_RAW, is_profile("penryn") ? 0xc0 : ALL_LOADS, 1);
	struct ring *ring;

	if (is_profile("p4"))
		SKIP(return, "the profile has no PEBS");
	ring = ring_open(&attr, 4);
	model_run(self->fd, "set arm=2\nload ip=1 repeat=%d\nload ip=2\nload ip=3\nload ip=4",
		  PERIOD);
	EXPECT_EQ(1, count_samples_at(ring, 3));
}

TEST_F(script, collision)
{
	struct perf_event_attr attr = make_sampling_attr(PERF_TYPE_RAW, ALL_LOADS, 1);
	struct ring *rings[2];

	if (is_profile("p4 penryn"))
		SKIP(return, "the profile has fewer than two PEBS counters");
	for (int i = 0; i < 2; i++)
		rings[i] = ring_open(&attr, 4);
	model_run(self->fd, "load ip=1 repeat=%d", PERIOD);
	EXPECT_EQ(1, model_get_stat("collisions"));
	/* PEBS formats 1 and 2 cannot attribute a collision to a counter. */
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(!is_profile("ivybridge haswell"), count_samples_at(rings[i], 1));
}

TEST_F(script, full_buffer)
{
	struct perf_event_attr attr = make_sampling_attr(PERF_TYPE_RAW, ALL_LOADS, 1);
	struct ring *ring;

	if (is_profile("p4 penryn"))
		SKIP(return, "the profile has no large PEBS");
	ring = ring_open(&attr, 16);
	model_run(self->fd, "set skid=1000000\nload ip=1 repeat=%d", 2100 * PERIOD);
	EXPECT_LT(0, model_get_stat("pebs_dropped"));
	/* A context switch may lengthen a period. */
	EXPECT_LT(2050, model_get_stat("pebs_records") + model_get_stat("pebs_dropped"));
	EXPECT_EQ(model_get_stat("pebs_records"), count_samples_at(ring, 1));
}

TEST_F(script, bts)
{
	struct perf_event_attr attr =
		make_sampling_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0);
	struct ring *ring;
	struct sample s;

	if (is_profile("p4 haswell"))
		SKIP(return, "the driver has no BTS (p4) or rejects sample_period=1 (haswell)");
	attr.sample_period = 1;
	attr.sample_type |= PERF_SAMPLE_ADDR;
	attr.exclude_kernel = 1;
	ring = ring_open(&attr, 64);
	model_run(self->fd, "branch ip=0x10 to=0x20\nbranch ip=0x30 repeat=3000");
	EXPECT_EQ(1, model_get_stat("interrupts"));
	model_run(self->fd, "set skid=100000\nbranch ip=0x30 repeat=3000");
	EXPECT_LT(0, model_get_stat("bts_dropped"));
	ASSERT_TRUE(ring_read_sample(ring, &s));
	EXPECT_EQ(0x10, s.ip);
	EXPECT_EQ(0x20, s.addr);
	EXPECT_EQ(6000 - model_get_stat("bts_dropped"), count_samples_at(ring, 0x30));
}

TEST_F(script, lbr)
{
	struct perf_event_attr attr =
		make_sampling_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
	struct ring *ring;
	struct sample s;

	if (is_profile("p4"))
		SKIP(return, "the profile has no LBRs");
	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	ring = ring_open(&attr, 4);
	/* The LBRs freeze at the overflow, regardless of the interrupt's skid. */
	model_run(self->fd, "set skid=1\nbranch ip=0x10 to=0x20 repeat=%d\n"
			    "branch ip=0x30 to=0x40 mispredict\nbranch ip=0x50", PERIOD - 1);
	ASSERT_TRUE(ring_read_sample(ring, &s));
	ASSERT_EQ(is_profile("penryn") ? 4 : is_profile("ivybridge haswell") ? 16 : 32,
		  s.nr_branches);
	for (int i = 0; i < s.nr_branches; i++) {
		EXPECT_EQ(i ? 0x10 : 0x30, s.branches[i].from);
		EXPECT_EQ(i ? 0x20 : 0x40, s.branches[i].to);
		if (!is_profile("penryn"))
			EXPECT_EQ(!i, !!s.branches[i].mispred);
	}
}

TEST_HARNESS_MAIN
