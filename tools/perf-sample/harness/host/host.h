/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HARNESS_HOST_H
#define HARNESS_HOST_H

#include <elf.h>
#include <setjmp.h>
#include <stddef.h>

#include "../abi.h"

#define PAGE_SIZE	4096UL
#define CACHELINE_SIZE	64UL

#define MAX_KERNELS	3
#define MAX_ROUNDS	1001

/* A loaded image. */
struct kernel {
	const char *path;
	const struct harness_image *image;
	const Elf64_Ehdr *elf;
	char *start, *text_end, *end;
};

/* The kernel under test, its base's stock kernel, and any other peer. */
extern struct kernel kernels[MAX_KERNELS];
extern int nr_kernels;

#define SUBJECT		(&kernels[0])
#define REFERENCE	(&kernels[1])

/* A failure in an image jumps to *recovery_point or, if that is NULL, exits the program. */
extern sigjmp_buf *recovery_point;
extern char failure_message[512];

/* image.c */
void load_kernel(const char *path);
const char *format_address(__u64 address);
void select_cpu(int cpu);

/* main.c */
double parse_number(const char *name, const char *text, double min, double max);

/* compare.c */
bool outputs_match(const struct kernel *a, const struct kernel *b);
void print_difference(const struct kernel *a, const struct kernel *b);

/* benchmark.c */
const struct harness_benchmark *set_up_benchmark(const struct kernel *kernel, const char *name);
double get_time_ns(void);
double get_quartile(double *values, int count, int index);
int run_list_command(char **arguments);
int run_bench_command(char **arguments);

/* cold.c */
int run_cold_command(char **arguments);

/* corpus.c */
int run_replay_command(char **arguments);

/* race.c */
int run_race_command(char **arguments);

/* test.c */
int run_test_command(char **arguments);

#endif /* HARNESS_HOST_H */
