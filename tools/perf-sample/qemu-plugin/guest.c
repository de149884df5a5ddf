// SPDX-License-Identifier: GPL-2.0
/* Read the guest's registers and memory, and send it NMIs. */
#include <err.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "plugin.h"

#define MSI_ADDRESS		0xfee00000
#define MSI_DESTINATION_SHIFT	12
#define MSI_DELIVERY_NMI	0x400
/* QEMU's main thread does not reply while it waits for this CPU, as it does at exit. */
#define REPLY_TIMEOUT_MS	2000

#define REGISTER_INDEX(member)	(offsetof(struct model_plugin_regs, member) / sizeof(u64))

/* QEMU's names, in the order of struct model_plugin_regs */
static const char * const register_names[] = {
	"rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp",
	"r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rip", "eflags",
};

static_assert(G_N_ELEMENTS(register_names) * sizeof(u64) == sizeof(struct model_plugin_regs));

struct model_plugin_area *shared_area;
struct cpu cpus[MODEL_PLUGIN_CPUS];
/* The CPU that this host thread ran last */
thread_local struct cpu *latest_cpu = cpus;

static struct qemu_register *register_handles[G_N_ELEMENTS(register_names)];

static struct {
	GMutex lock;
	int fd;
	unsigned int pending_reply_count;
} qtest;

void guest_init(struct model_plugin_area *memory, int qtest_fd)
{
	shared_area = memory;
	shared_area->magic = MODEL_PLUGIN_MAGIC;
	qtest.fd = qtest_fd;
}

/* QEMU calls this on each CPU before its first instruction. The handles are the same for all. */
void guest_init_cpu(u64, unsigned int cpu_index)
{
	g_autoptr(GArray) descriptors = qemu_plugin_get_registers();

	if (cpu_index >= MODEL_PLUGIN_CPUS)
		errx(1, "the PMU model's plugin supports at most %d CPUs", MODEL_PLUGIN_CPUS);
	cpus[cpu_index].qemu_cpu = current_cpu;
	cpus[cpu_index].index = cpu_index;
	cpus[cpu_index].shared = &shared_area->cpus[cpu_index];
	cpus[cpu_index].buffer = g_byte_array_new();

	for (unsigned int i = 0; i < descriptors->len; i++) {
		auto descriptor = g_array_index(descriptors, struct qemu_register_descriptor, i);

		for (size_t index = 0; index < G_N_ELEMENTS(register_names); index++)
			if (!strcmp(descriptor.name, register_names[index]))
				register_handles[index] = descriptor.handle;
	}
}

[[gnu::noinline]] struct cpu *guest_find_cpu(void)
{
	for (latest_cpu = cpus; latest_cpu < cpus + MODEL_PLUGIN_CPUS; latest_cpu++)
		if (latest_cpu->qemu_cpu == current_cpu)
			return latest_cpu;
	errx(1, "the PMU model's plugin was called on a CPU before its init callback");
}

static u64 read_register(struct cpu *cpu, size_t index)
{
	cpu->buffer->len = 0;
	if (qemu_plugin_read_register(register_handles[index], cpu->buffer) == sizeof(u32))
		return *(u32 *)cpu->buffer->data;
	return *(u64 *)cpu->buffer->data;
}

/* QEMU keeps RIP current only at the start of a block. */
u64 guest_read_ip(struct cpu *cpu)
{
	return read_register(cpu, REGISTER_INDEX(ip));
}

u64 guest_read_sp(struct cpu *cpu)
{
	return read_register(cpu, REGISTER_INDEX(sp));
}

/* Read the registers as they were at @next. An interrupt changes only those in its frame. */
void guest_read_regs(struct cpu *cpu, const struct continuation *next,
		     struct model_plugin_regs *regs)
{
	u64 values[G_N_ELEMENTS(register_names)];

	for (size_t index = 0; index < G_N_ELEMENTS(values); index++)
		values[index] = read_register(cpu, index);
	memcpy(regs, values, sizeof(values));
	regs->ip = next->ip;
	if (next->is_interrupted) {
		regs->sp = next->sp;
		regs->flags = next->flags;
	}
}

/* Return false if the virtual @address is not mapped. */
bool guest_read_memory(struct cpu *cpu, u64 address, void *data, size_t size)
{
	if (!qemu_plugin_read_memory_vaddr(address, cpu->buffer, size))
		return false;
	memcpy(data, cpu->buffer->data, size);
	return true;
}

/*
 * Make @cpu take an NMI before its next block.
 *
 * A plugin cannot raise an interrupt. QEMU's qtest protocol can write an MSI, and
 * replies with a line when the interrupt is pending.
 */
void guest_send_nmi(struct cpu *cpu)
{
	struct pollfd reply_event = { .fd = qtest.fd, .events = POLLIN };

	cpu->shared->nmi_sent = true;

	g_mutex_lock(&qtest.lock);
	if (dprintf(qtest.fd, "writel %#x %#x\n",
		    MSI_ADDRESS | (u8)cpu->shared->apic_id << MSI_DESTINATION_SHIFT,
		    MSI_DELIVERY_NMI) < 0)
		err(1, "write to the qtest socket");
	qtest.pending_reply_count++;
	while (qtest.pending_reply_count && poll(&reply_event, 1, REPLY_TIMEOUT_MS)) {
		char reply[64];
		ssize_t size = reply_event.revents ? read(qtest.fd, reply, sizeof(reply)) : -1;

		if (!size)
			break;
		for (ssize_t i = 0; i < size; i++)
			qtest.pending_reply_count -= reply[i] == '\n';
	}
	g_mutex_unlock(&qtest.lock);
}
