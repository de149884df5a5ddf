// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#include "bpf.h"
#include "system.h"

/**
 * bpf_call() - Call bpf(), which must succeed
 * @command: BPF_*
 * @attr: its arguments
 *
 * Return: the system call's return value.
 */
long bpf_call(int command, union bpf_attr *attr)
{
	long result = syscall(__NR_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		die("bpf(%d): %m", command);
	return result;
}

/**
 * bpf_is_supported() - Test for the bpf() system call
 *
 * Return: true if the kernel has it.
 */
bool bpf_is_supported(void)
{
	/* 0x7fff is an invalid command; higher bits are flags on newer kernels. */
	return syscall(__NR_bpf, 0x7fff, NULL, 0) < 0 && errno == EINVAL;
}

static int map_create(enum bpf_map_type type, size_t size, int flags)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = sizeof(int);
	attr.value_size = size;
	attr.max_entries = 1;
	attr.map_flags = flags;
	return bpf_call(BPF_MAP_CREATE, &attr);
}

/**
 * array_map_create() - Create a map value that programs address with BPF_LD_MAP_VALUE()
 * @size: in bytes
 *
 * Return: the map, and its value mapped into this process.
 */
struct array_map array_map_create(size_t size)
{
	int fd = map_create(BPF_MAP_TYPE_ARRAY, size, BPF_F_MMAPABLE);

	return (struct array_map){ fd, map_pages(size, PROT_READ | PROT_WRITE, MAP_SHARED, fd) };
}

/**
 * prog_load() - Load a program
 * @type: BPF_PROG_TYPE_*
 * @insns: its instructions
 * @size: their size in bytes
 *
 * Return: the program's file descriptor.
 */
int prog_load(enum bpf_prog_type type, const struct bpf_insn *insns, size_t size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insns = (unsigned long)insns;
	attr.insn_cnt = size / sizeof(*insns);
	attr.license = (unsigned long)"GPL";
	return bpf_call(BPF_PROG_LOAD, &attr);
}

/**
 * prog_load_map_address() - Load a program that stores a map value's kernel address in that value
 * @map: a map whose value has at least 8 bytes
 *
 * Return: the program's file descriptor, for prog_run().
 */
int prog_load_map_address(struct array_map map)
{
	const struct bpf_insn insns[] = {
		BPF_LD_MAP_VALUE(BPF_REG_1, map.fd, 0),
		BPF_STX_MEM(BPF_DW, BPF_REG_1, BPF_REG_1, 0),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};

	return prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, insns, sizeof(insns));
}

/**
 * prog_load_accept_all() - Load a sample filter that accepts every sample
 *
 * Return: the program's file descriptor.
 */
int prog_load_accept_all(void)
{
	const struct bpf_insn insns[] = {
		BPF_MOV64_IMM(BPF_REG_0, 1),
		BPF_EXIT_INSN(),
	};

	return prog_load(BPF_PROG_TYPE_PERF_EVENT, insns, sizeof(insns));
}

/**
 * prog_run() - Run a program once, in this task
 * @prog: the program
 * @packet: for a network program, or NULL
 * @size: of @packet
 *
 * Return: the program's return value.
 */
int prog_run(int prog, const void *packet, size_t size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.test.prog_fd = prog;
	attr.test.data_in = (unsigned long)packet;
	attr.test.data_size_in = size;
	bpf_call(BPF_PROG_TEST_RUN, &attr);
	return attr.test.retval;
}

/**
 * output_prog_create() - Load a program that writes one record, and returns the helper's result
 * @event_fd: a PERF_COUNT_SW_BPF_OUTPUT event
 * @size: the number of bytes of the map value to output; byte i is initially i % 251
 * @packet_size: if not 0, load a network program, which appends this many packet bytes
 *
 * Return: the program and its map.
 */
struct output_prog output_prog_create(int event_fd, size_t size, size_t packet_size)
{
	int event_array = map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(event_fd), 0);
	struct array_map map = array_map_create(size + 1);
	const struct bpf_insn insns[] = {
		BPF_LD_MAP_FD(BPF_REG_2, event_array),
		BPF_LD_IMM64(BPF_REG_3, (__u64)packet_size << 32),
		BPF_LD_MAP_VALUE(BPF_REG_4, map.fd, 0),
		BPF_MOV64_IMM(BPF_REG_5, size),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output),
		BPF_EXIT_INSN(),
	};
	union bpf_attr attr;
	int key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = event_array;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&event_fd;
	bpf_call(BPF_MAP_UPDATE_ELEM, &attr);
	for (size_t i = 0; i < size; i++)
		((char *)map.data)[i] = i % 251;
	return (struct output_prog){
		prog_load(packet_size ? BPF_PROG_TYPE_SCHED_CLS : BPF_PROG_TYPE_RAW_TRACEPOINT,
			  insns, sizeof(insns)),
		map,
	};
}
