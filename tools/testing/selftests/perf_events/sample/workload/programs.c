// SPDX-License-Identifier: GPL-2.0
/* Attach, detach and run BPF programs. */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "../lib/bpf.h"
#include "workload.h"

#define OUTPUT_EVENT_COUNT	4	/* a power of two */
#define MAX_OUTPUT_SIZE		16

static int output_map_fd, output_program_fd;

const char *check_bpf(void)
{
	return bpf_is_supported() ? NULL : "no bpf() system call";
}

const char *check_bpf_tracepoints(void)
{
	return check_bpf() ?: check_tracepoints();
}

/* The program writes to a random BPF output event, and then rejects one sample in four. */
static int load_program(enum bpf_prog_type type)
{
	const int output_size = 1 + random_below(MAX_OUTPUT_SIZE);
	const struct bpf_insn insns[] = {
		BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_prandom_u32),
		BPF_MOV64_REG(BPF_REG_7, BPF_REG_0),
		BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_7, -8),
		BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_7, -MAX_OUTPUT_SIZE),
		BPF_MOV64_REG(BPF_REG_1, BPF_REG_6),
		BPF_LD_MAP_FD(BPF_REG_2, output_map_fd),
		BPF_MOV64_REG(BPF_REG_3, BPF_REG_7),
		BPF_ALU64_IMM(BPF_AND, BPF_REG_3, OUTPUT_EVENT_COUNT - 1),
		BPF_MOV64_REG(BPF_REG_4, BPF_REG_10),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_4, -MAX_OUTPUT_SIZE),
		BPF_MOV64_IMM(BPF_REG_5, output_size),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output),
		BPF_MOV64_REG(BPF_REG_0, BPF_REG_7),
		BPF_ALU64_IMM(BPF_RSH, BPF_REG_0, 30),
		BPF_EXIT_INSN(),
	};

	return prog_load(type, insns, sizeof(insns));
}

/* Each attachment has its own program, so that detaching frees the program. */
static int load_program_for_event(const struct event *event)
{
	return load_program(event->format->attr.type == PERF_TYPE_TRACEPOINT ?
			    BPF_PROG_TYPE_TRACEPOINT : BPF_PROG_TYPE_PERF_EVENT);
}

void init_programs(void)
{
	union bpf_attr attr;

	if (check_bpf())
		return;
	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	attr.key_size = sizeof(int);
	attr.value_size = sizeof(int);
	attr.max_entries = OUTPUT_EVENT_COUNT;
	output_map_fd = bpf_call(BPF_MAP_CREATE, &attr);
	output_program_fd = load_program(BPF_PROG_TYPE_RAW_TRACEPOINT);
}

/* The update fails for an inherited event. */
void register_output_event(int fd)
{
	int key = random_below(OUTPUT_EVENT_COUNT);
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = output_map_fd;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&fd;
	syscall(__NR_bpf, BPF_MAP_UPDATE_ELEM, &attr, sizeof(attr));
}

bool attach_program_by_ioctl(struct event *event)
{
	int program_fd = load_program_for_event(event);
	bool attached = !ioctl(event->fd, PERF_EVENT_IOC_SET_BPF, program_fd);

	CHECK_SYSCALL(close(program_fd));
	return attached;
}

/* Return whether the event had a link, which is now closed. */
static bool replace_link(struct event *event, int link_fd)
{
	int old_fd = __atomic_exchange_n(&event->link_fd, link_fd, __ATOMIC_ACQ_REL);

	return old_fd >= 0 && !CHECK_SYSCALL(close(old_fd));
}

bool attach_program_by_link(struct event *event)
{
	union bpf_attr attr;
	int link_fd;

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = load_program_for_event(event);
	attr.link_create.target_fd = event->fd;
	attr.link_create.attach_type = BPF_PERF_EVENT;
	link_fd = syscall(__NR_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));
	CHECK_SYSCALL(close(attr.link_create.prog_fd));
	if (link_fd >= 0)
		replace_link(event, link_fd);
	return link_fd >= 0;
}

bool detach_link(struct event *event)
{
	return replace_link(event, -1);
}

bool query_programs(struct event *event)
{
	/* struct perf_event_query_bpf: ids_len, prog_cnt and ids[] */
	__u32 query[2 + 64] = { 64 };

	return !ioctl(event->fd, PERF_EVENT_IOC_QUERY_BPF, query);
}

bool run_output_program(void)
{
	for (int i = 0; i < 4 * OUTPUT_EVENT_COUNT; i++)
		prog_run(output_program_fd, NULL, 0);
	return true;
}
