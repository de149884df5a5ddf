// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: -plugin FILE,memory_fd=N,qtest_fd=N
 *
 * memory_fd is the file behind the guest's ivshmem device, and qtest_fd a socket
 * whose other end is QEMU's qtest object.
 */
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "plugin.h"

[[gnu::visibility("default")]] int qemu_plugin_version = QEMU_API_VERSION;

static void translate_block(u64, struct qemu_tb *tb)
{
	struct block *block = block_decode(tb);

	qemu_plugin_register_vcpu_tb_exec_cb(tb, execute_block, QEMU_READ_REGS, block);
	access_instrument_block(tb, block);
}

static void register_callbacks(u64 id)
{
	qemu_plugin_register_vcpu_init_cb(id, guest_init_cpu);
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate_block);
	qemu_plugin_register_flush_cb(id, block_free_all);
}

[[gnu::visibility("default")]]
int qemu_plugin_install(u64 id, const void *, int argc, char **argv)
{
	size_t size = sizeof(struct model_plugin_area);
	int memory_fd, qtest_fd;
	struct stat status;
	void *memory;

	if (argc != 2 || sscanf(argv[0], "memory_fd=%d", &memory_fd) != 1 ||
	    sscanf(argv[1], "qtest_fd=%d", &qtest_fd) != 1)
		errx(1, "the PMU model's plugin expects memory_fd=N,qtest_fd=N");
	if (fstat(memory_fd, &status) || status.st_size < (off_t)size)
		errx(1, "memory_fd=%d is not a file of at least %zu bytes", memory_fd, size);
	memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory_fd, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap of memory_fd=%d", memory_fd);

	guest_init(memory, qtest_fd);
	access_init(id, register_callbacks);
	register_callbacks(id);
	return 0;
}
