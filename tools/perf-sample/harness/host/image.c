// SPDX-License-Identifier: GPL-2.0
/* Load kernel images into this process, and handle their traps. */
#include <asm/prctl.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host.h"

#define PAGE_ALIGN(address)	(((address) + 4095) & ~4095UL)

/* The kernel keeps its stack aligned to 8 bytes only. */
#define CALLED_BY_KERNEL	__attribute__((force_align_arg_pointer))

struct kernel kernels[MAX_KERNELS];
int nr_kernels;
sigjmp_buf *recovery_point;
char failure_message[512];

static CALLED_BY_KERNEL void print_message(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
}

static CALLED_BY_KERNEL void fail_case(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(failure_message, sizeof(failure_message), format, arguments);
	va_end(arguments);
	if (recovery_point)
		siglongjmp(*recovery_point, 1);
	errx(1, "%s", failure_message);
}

static const struct kernel *find_kernel(__u64 address)
{
	for (const struct kernel *k = kernels; k < kernels + nr_kernels; k++)
		if ((char *)address >= k->start && (char *)address < k->end)
			return k;
	return NULL;
}

/* Return "symbol+offset" for @address, in one of two alternating static buffers. */
const char *format_address(__u64 address)
{
	const struct kernel *kernel = find_kernel(address);
	const Elf64_Sym *symbol, *end, *best = NULL;
	const Elf64_Shdr *sections, *table;
	static char texts[2][200];
	static int text_index;
	const char *file;

	if (!kernel)
		return "an address outside the images";

	file = (const char *)kernel->elf;
	sections = (const Elf64_Shdr *)(file + kernel->elf->e_shoff);
	for (table = sections; table->sh_type != SHT_SYMTAB; table++)
		;
	symbol = (const Elf64_Sym *)(file + table->sh_offset);
	for (end = symbol + table->sh_size / sizeof(*symbol); symbol < end; symbol++)
		if (symbol->st_name && symbol->st_value <= address &&
		    (!best || symbol->st_value > best->st_value))
			best = symbol;

	text_index = !text_index;
	snprintf(texts[text_index], sizeof(texts[text_index]), "%s+%#llx",
		 file + sections[table->sh_link].sh_offset + best->st_name,
		 address - best->st_value);
	return texts[text_index];
}

static void handle_trap(int signal_number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	struct harness_trap trap = { regs[REG_RIP], regs[REG_RAX], regs[REG_RCX], regs[REG_RDX] };
	const struct kernel *kernel = find_kernel(trap.ip);

	if (kernel && kernel->image->trap(&trap)) {
		regs[REG_RIP] = trap.ip;
		regs[REG_RAX] = trap.ax;
		regs[REG_RDX] = trap.dx;
		return;
	}

	if (info->si_addr == (void *)trap.ip && signal_number == SIGSEGV)
		fail_case("%s calls %s, whose object is on no \"Links:\" line of the fixture",
			  format_address(*(__u64 *)regs[REG_RSP]), format_address(trap.ip));
	fail_case("signal %d for address %p at %s (%#llx in %s)", signal_number, info->si_addr,
		  format_address(trap.ip), trap.ip, kernel ? kernel->path : "the host");
}

static void *map_memory(__u64 address, size_t size, int protection, int fd, off_t offset)
{
	void *memory = mmap((void *)address, size, protection,
			    MAP_PRIVATE | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0) |
			    (fd < 0 ? MAP_ANONYMOUS : 0), fd, offset);

	if (memory == MAP_FAILED)
		err(1, "cannot map %#llx", address);
	return memory;
}

/* Map a copy of @bytes at @address, and unmap the previous call's mapping. */
static CALLED_BY_KERNEL void map_stack(__u64 address, const void *bytes, __u64 size)
{
	static size_t length;
	static __u64 start;

	if (length)
		munmap((void *)start, length);
	start = address & ~4095UL;
	length = size ? address + size - start : 0;
	if (length) {
		map_memory(start, length, PROT_READ | PROT_WRITE, -1, 0);
		memcpy((void *)address, bytes, size);
	}
}

/* Make the calling thread use the per-CPU area of @cpu. */
void select_cpu(int cpu)
{
	if (syscall(SYS_arch_prctl, ARCH_SET_GS,
		    HARNESS_PERCPU_OFFSET + cpu * HARNESS_PERCPU_STRIDE))
		err(1, "cannot set the GS base of CPU %d", cpu);
}

/* Set up the memory and the signal handlers that all images share. */
static void prepare_process(void)
{
	static char signal_stack[1 << 18];
	struct sigaction action = {
		.sa_sigaction = handle_trap,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER,
	};
	stack_t alternate_stack = { .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) };
	__u64 *stack = map_memory(USER_STACK_TOP - USER_STACK_SIZE, USER_STACK_SIZE,
				  PROT_READ | PROT_WRITE, -1, 0);

	for (size_t i = 0; i < USER_STACK_SIZE / sizeof(*stack); i++)
		stack[i] = (i + 1) * 0x9e3779b97f4a7c15;

	map_memory(USER_MEMORY, USER_MEMORY_SIZE, PROT_READ | PROT_WRITE, -1, 0);
	map_memory(HARNESS_PERCPU_OFFSET, HARNESS_PERCPU_SIZE, PROT_READ | PROT_WRITE, -1, 0);
	select_cpu(0);
	if (sigaltstack(&alternate_stack, NULL) ||
	    sigaction(SIGSEGV, &action, NULL) || sigaction(SIGILL, &action, NULL))
		err(1, "cannot install the signal handlers");
}

/* Return true if the running kernel's mitigation of @vulnerability includes @text. */
static bool has_mitigation(const char *vulnerability, const char *text)
{
	char path[128], line[256] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/vulnerabilities/%s", vulnerability);
	file = fopen(path, "r");
	if (!file)
		return false;
	fread(line, 1, sizeof(line) - 1, file);
	fclose(file);
	return strcasestr(line, text);
}

static enum harness_return_thunk get_return_thunk(void)
{
	if (has_mitigation("spec_rstack_overflow", "safe RET"))
		return RETURN_THUNK_SRSO;
	return has_mitigation("retbleed", "untrained return thunk") ? RETURN_THUNK_RETBLEED :
								      RETURN_THUNK_NONE;
}

/* Map an image from its file, so that a profiler finds its symbols, and boot it. */
void load_kernel(const char *path)
{
	static struct harness_host host = { print_message, fail_case, map_stack };
	const struct harness_image *(*boot)(const struct harness_host *host);
	struct kernel *kernel = &kernels[nr_kernels];
	int fd = open(path, O_RDONLY);
	const Elf64_Phdr *text, *data;
	__u64 bss;

	if (fd < 0)
		err(1, "%s", path);
	if (nr_kernels == MAX_KERNELS)
		errx(1, "more than MAX_KERNELS=%d images", MAX_KERNELS);
	if (!nr_kernels++)
		prepare_process();

	kernel->path = path;
	kernel->elf = map_memory(0, lseek(fd, 0, SEEK_END), PROT_READ, fd, 0);
	text = (const Elf64_Phdr *)((const char *)kernel->elf + kernel->elf->e_phoff);
	data = text + 1;
	bss = PAGE_ALIGN(data->p_vaddr + data->p_filesz);

	kernel->start = map_memory(text->p_vaddr, text->p_filesz,
				   PROT_READ | PROT_WRITE | PROT_EXEC, fd, text->p_offset);
	map_memory(data->p_vaddr, data->p_filesz, PROT_READ | PROT_WRITE, fd, data->p_offset);
	map_memory(bss, data->p_vaddr + data->p_memsz - bss, PROT_READ | PROT_WRITE, -1, 0);
	kernel->text_end = (char *)data->p_vaddr;
	kernel->end = (char *)PAGE_ALIGN(data->p_vaddr + data->p_memsz);
	close(fd);

	boot = (void *)kernel->elf->e_entry;
	kernel->image = boot(NULL);
	host.return_thunk = get_return_thunk();
	boot(&host);
	if (kernel->image->result->warning_ip)
		errx(1, "%s: WARN at %s", path, format_address(kernel->image->result->warning_ip));
}
