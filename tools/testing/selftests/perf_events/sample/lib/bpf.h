/* SPDX-License-Identifier: GPL-2.0 */
/* Small BPF programs, assembled here so that the tests need neither clang nor libbpf. */
#ifndef SELFTESTS_SAMPLE_BPF_H
#define SELFTESTS_SAMPLE_BPF_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/bpf.h>

#include "../../../../../include/linux/filter.h"

/* An array map of one value, which the kernel allocates in vmalloc space. */
struct array_map {
	int fd;
	void *data;
};

/* A program that passes @map's first bytes to bpf_perf_event_output(). */
struct output_prog {
	int prog;
	struct array_map map;
};

long bpf_call(int command, union bpf_attr *attr);
bool bpf_is_supported(void);
struct array_map array_map_create(size_t size);
int prog_load(enum bpf_prog_type type, const struct bpf_insn *insns, size_t size);
int prog_load_map_address(struct array_map map);
int prog_load_accept_all(void);
int prog_run(int prog, const void *packet, size_t size);
struct output_prog output_prog_create(int event_fd, size_t size, size_t packet_size);

#endif
