/* SPDX-License-Identifier: GPL-2.0 */
/* The part of QEMU's plugin ABI, version 4, that this plugin uses. Debian ships no header. */
#ifndef QEMU_PLUGIN_QEMU_API_H
#define QEMU_PLUGIN_QEMU_API_H

#include <glib.h>

#include "kernel_types.h"

#define QEMU_API_VERSION	4

struct qemu_tb;
struct qemu_insn;
struct qemu_hwaddr;
struct qemu_register;

enum qemu_callback_flags { QEMU_NO_REGS, QEMU_READ_REGS };
enum qemu_access_types { QEMU_LOADS_AND_STORES = 3 };

struct qemu_register_descriptor {
	struct qemu_register *handle;
	const char *name, *feature;
};

/*
 * Not in the plugin ABI, but exported for QEMU's modules. If CPUs share a host
 * thread, QEMU 10.0 passes a callback the index of the CPU that translated its
 * block. Comparing this pointer identifies the CPU that executes it.
 */
[[gnu::tls_model("initial-exec")]] extern thread_local void *current_cpu;

typedef void qemu_exec_callback_t(unsigned int cpu_index, void *data);
typedef void qemu_access_callback_t(unsigned int cpu_index, u32 info, u64 address, void *data);

void qemu_plugin_register_vcpu_init_cb(u64 id, void (*callback)(u64, unsigned int));
void qemu_plugin_register_vcpu_tb_trans_cb(u64 id, void (*callback)(u64, struct qemu_tb *));
void qemu_plugin_register_flush_cb(u64 id, void (*callback)(u64));
void qemu_plugin_reset(u64 id, void (*callback)(u64));

size_t qemu_plugin_tb_n_insns(const struct qemu_tb *tb);
u64 qemu_plugin_tb_vaddr(const struct qemu_tb *tb);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *tb, size_t index);
u64 qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
size_t qemu_plugin_insn_data(const struct qemu_insn *insn, void *buffer, size_t size);

void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *tb, qemu_exec_callback_t *callback,
					  enum qemu_callback_flags flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, qemu_exec_callback_t *callback,
					    enum qemu_callback_flags flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn, qemu_access_callback_t *callback,
				      enum qemu_callback_flags flags, enum qemu_access_types types,
				      void *data);

bool qemu_plugin_mem_is_store(u32 info);
struct qemu_hwaddr *qemu_plugin_get_hwaddr(u32 info, u64 address);
u64 qemu_plugin_hwaddr_phys_addr(const struct qemu_hwaddr *hwaddr);

GArray *qemu_plugin_get_registers(void);
int qemu_plugin_read_register(struct qemu_register *handle, GByteArray *buffer);
bool qemu_plugin_read_memory_vaddr(u64 address, GByteArray *buffer, size_t size);

#endif /* QEMU_PLUGIN_QEMU_API_H */
