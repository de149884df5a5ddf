// SPDX-License-Identifier: GPL-2.0
/*
 * Patch the text as a boot on this CPU would, and emulate the instructions
 * that a user process cannot run.
 *
 * Links: arch/x86/kernel/alternative.o arch/x86/lib/insn.o arch/x86/lib/inat.o
 * Links: arch/x86/lib/insn-eval.o arch/x86/lib/retpoline.o arch/x86/lib/cpu.o
 */
#include <linux/static_call.h>
#include <asm/cpu.h>
#include <asm/extable.h>
#include <asm/text-patching.h>

#include "linked.h"

/* Called from msr.c, or from a trap, which is too slow for a benchmark case. */
u64 (*harness_read_msr)(u32 msr);
void (*harness_write_msr)(u32 msr, u64 value);

static void *resolve_offset(s32 *offset)
{
	return (void *)offset + *offset;
}

static void write_branch(u8 *code, u8 opcode, void *target)
{
	code[0] = opcode;
	*(s32 *)(code + 1) = (u8 *)target - (code + JMP32_INSN_SIZE);
}

static void patch_jump(struct jump_entry *entry)
{
	bool taken = static_key_enabled(jump_entry_key(entry)) ^ jump_entry_is_branch(entry);
	u8 *code = (u8 *)jump_entry_code(entry), *target = (u8 *)jump_entry_target(entry);
	bool is_short = *code == JMP8_INSN_OPCODE || *code == x86_nops[JMP8_INSN_SIZE][0];
	int size = is_short ? JMP8_INSN_SIZE : JMP32_INSN_SIZE;

	if (!taken) {
		memcpy(code, x86_nops[size], size);
	} else if (is_short) {
		code[0] = JMP8_INSN_OPCODE;
		code[1] = target - (code + size);
	} else {
		write_branch(code, JMP32_INSN_OPCODE, target);
	}
}

static void set_key(struct static_key *key, bool enabled)
{
	if (static_key_enabled(key) == enabled)
		return;

	atomic_set(&key->enabled, enabled);
	for (struct jump_entry *entry = __start___jump_table; entry < __stop___jump_table; entry++)
		if (jump_entry_key(entry) == key)
			patch_jump(entry);
}

/* The kernel's own interface to static keys and calls, without its locks. */
int static_key_count(struct static_key *key)
{
	return atomic_read(&key->enabled);
}

void static_key_enable(struct static_key *key)
{
	set_key(key, true);
}

void static_key_disable(struct static_key *key)
{
	set_key(key, false);
}

long __static_call_return0(void)
{
	return 0;
}

static struct static_call_key *get_site_key(struct static_call_site *site)
{
	return (void *)((long)resolve_offset(&site->key) & ~STATIC_CALL_SITE_FLAGS);
}

static void patch_call(u8 *code, void *function, bool tail)
{
	if (function == __static_call_return0 && !tail)
		memcpy(code, "\x2e\x2e\x2e\x31\xc0", CALL_INSN_SIZE);	/* xor %eax, %eax */
	else if (function)
		write_branch(code, tail ? JMP32_INSN_OPCODE : CALL_INSN_OPCODE, function);
	else if (tail)
		*code = RET_INSN_OPCODE;
	else
		memcpy(code, x86_nops[CALL_INSN_SIZE], CALL_INSN_SIZE);
}

static bool is_undefined(void *symbol)
{
	return symbol >= (void *)undefined_symbols && symbol < (void *)undefined_symbols_end;
}

static void patch_site(struct static_call_site *site)
{
	u8 *code = resolve_offset(&site->addr);

	/* A conditional tail call still goes through the trampoline. */
	if (!is_undefined(get_site_key(site)) && (code[0] != 0x0f || code[1] == 0x1f))
		patch_call(code, get_site_key(site)->func,
			   (long)resolve_offset(&site->key) & STATIC_CALL_SITE_TAIL);
}

void __static_call_update(struct static_call_key *key, void *trampoline, void *function)
{
	if (key->func == function)
		return;

	key->func = function;
	patch_call(trampoline, function, true);
	for (struct static_call_site *site = static_call_sites; site < static_call_sites_end;
	     site++)
		if (get_site_key(site) == key)
			patch_site(site);
}

/**
 * harness_redirect() - make a function jump to another one, or restore it
 * @redirection: zeroed before the first call for @function
 * @function: the function
 * @target: its replacement, or NULL
 */
void harness_redirect(struct harness_redirection *redirection, void *function, void *target)
{
	if (redirection->target == target)
		return;

	if (!redirection->target)
		memcpy(redirection->code, function, JMP32_INSN_SIZE);
	if (target)
		write_branch(function, JMP32_INSN_OPCODE, target);
	else
		memcpy(function, redirection->code, JMP32_INSN_SIZE);
	redirection->target = target;
}

#ifdef CONFIG_MITIGATION_SRSO
/* Return the thunk that this CPU's kernel has, or NULL for a plain return. */
static void *get_return_thunk(void)
{
	if (harness_host->return_thunk == RETURN_THUNK_SRSO)
		return x86_family(cpuid_eax(1)) == 0x19 ? srso_alias_return_thunk :
							  srso_return_thunk;
	return harness_host->return_thunk == RETURN_THUNK_RETBLEED ? retbleed_return_thunk : NULL;
}

static void patch_returns(void)
{
	void *thunk = get_return_thunk();

	for (s32 *site = __return_sites; site < __return_sites_end; site++)
		patch_call(resolve_offset(site), thunk, true);
}
#else
static void patch_returns(void)
{
}
#endif

/* Copy the host CPU's features that select alternatives for copies, popcount and the clock. */
static void copy_cpu_features(void)
{
	u32 *words = boot_cpu_data.x86_capability;
	u32 ebx, ecx, edx, eax;

	words[CPUID_1_EDX] = cpuid_edx(1) & BIT(X86_FEATURE_XMM2 % 32);
	words[CPUID_1_ECX] = cpuid_ecx(1) & BIT(X86_FEATURE_POPCNT % 32);
	cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
	words[CPUID_7_0_EBX] = ebx & BIT(X86_FEATURE_ERMS % 32);
	words[CPUID_7_EDX] = edx & BIT(X86_FEATURE_FSRM % 32);
	cpuid_count(7, 1, &eax, &ebx, &ecx, &edx);
	words[CPUID_7_1_EAX] = eax & BIT(X86_FEATURE_FSRS % 32);

	__set_bit(X86_FEATURE_ALWAYS, (unsigned long *)words);
	__set_bit(X86_FEATURE_LFENCE_RDTSC, (unsigned long *)words);
	__set_bit(X86_FEATURE_REP_GOOD, (unsigned long *)words);
	if (IS_ENABLED(CONFIG_MITIGATION_RETPOLINE))
		__set_bit(X86_FEATURE_RETPOLINE, (unsigned long *)words);
}

/**
 * harness_patch_text() - apply the boot's changes to the text
 *
 * These are ftrace's NOPs, alternatives, return thunks, static keys and calls, and constants.
 */
void harness_patch_text(void)
{
	/* First, because no C function of the kernel can run before: __fentry__ is undefined. */
	for (u8 **site = fentry_sites; site < fentry_sites_end; site++)
		memcpy(*site, x86_nops[CALL_INSN_SIZE], CALL_INSN_SIZE);
	for (struct jump_entry *entry = __start___jump_table; entry < __stop___jump_table; entry++)
		patch_jump(entry);

	copy_cpu_features();
	patch_returns();
	apply_alternatives(__alt_instructions, __alt_instructions_end);

	for (struct static_call_site *site = static_call_sites; site < static_call_sites_end;
	     site++)
		patch_site(site);
	for (s32 *site = user_ptr_max_sites; site < user_ptr_max_sites_end; site++)
		*(unsigned long *)resolve_offset(site) = TASK_SIZE_MAX;
}

static bool emulate_instruction(struct harness_trap *trap, u8 *code)
{
	u64 value;

	if (code[0] != 0x0f)
		return false;

	switch (code[1]) {
	case 0x0b:	/* ud2: a WARN */
		harness_result.warning_ip = trap->ip;
		return true;
	case 0x30:	/* wrmsr */
		if (harness_write_msr)
			harness_write_msr(trap->cx, trap->dx << 32 | (u32)trap->ax);
		return harness_write_msr;
	case 0x32:	/* rdmsr */
		value = harness_read_msr ? harness_read_msr(trap->cx) : 0;
		trap->ax = lower_32_bits(value);
		trap->dx = upper_32_bits(value);
		return harness_read_msr;
	}
	return false;
}

/**
 * harness_handle_trap() - handle an instruction that raised a signal
 * @trap: its registers
 *
 * Return: true if execution can resume with @trap's registers.
 */
int harness_handle_trap(struct harness_trap *trap)
{
	u8 *code = (u8 *)trap->ip;

	if (is_undefined(code))
		return false;

	/* cli and sti become a nop, and rdpmc a xor, permanently. */
	if (code[0] == 0xfa || code[0] == 0xfb) {
		code[0] = 0x90;
		return true;
	}
	if (code[0] == 0x0f && code[1] == 0x33) {
		memcpy(code, "\x31\xc0", 2);
		return true;
	}

	for (struct exception_table_entry *entry = exception_table; entry < exception_table_end;
	     entry++) {
		if (resolve_offset(&entry->insn) == code &&
		    (entry->data & EX_DATA_TYPE_MASK) == EX_TYPE_UACCESS) {
			trap->ip = (unsigned long)resolve_offset(&entry->fixup);
			return true;
		}
	}

	if (!emulate_instruction(trap, code))
		return false;
	trap->ip += 2;
	return true;
}
