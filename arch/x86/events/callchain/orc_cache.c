// SPDX-License-Identifier: GPL-2.0
/* Convert ORC entries to the rules of orc_cache.h. All functions are NMI-safe. */
#include <asm/orc_find.h>

#include "orc_cache.h"

DEFINE_PER_CPU(u64 [ORC_CACHE_ENTRIES], orc_cache);

/* Return true if @ip replaces a return address, which unwind_recover_ret_addr() restores. */
static bool is_return_trampoline(unsigned long ip)
{
#ifdef CONFIG_RETHOOK
	if (is_rethook_trampoline(ip))
		return true;
#endif
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (ip == (unsigned long)return_to_handler)
		return true;
#endif
	return false;
}

static enum orc_rule_type get_rule_type(const struct orc_entry *orc, int bp_distance)
{
	if (orc->sp_offset < 0)
		return ORC_RULE_NONE;
	if (orc->type == ORC_TYPE_REGS && orc->sp_reg == ORC_REG_SP)
		return ORC_RULE_REGS;
	if (orc->type != ORC_TYPE_CALL || orc->signal)
		return ORC_RULE_NONE;
	if (orc->bp_reg != ORC_REG_UNDEFINED &&
	    (orc->bp_reg != ORC_REG_PREV_SP || bp_distance <= 0 || bp_distance > U8_MAX))
		return ORC_RULE_NONE;

	switch (orc->sp_reg) {
	case ORC_REG_SP:
		return ORC_RULE_SP;
	case ORC_REG_BP:
		return ORC_RULE_BP;
	default:
		return ORC_RULE_NONE;
	}
}

/**
 * orc_cache_fill() - find the rule for a return address that is not at its own index
 * @cache: the cache
 * @ip: any value from the stack
 *
 * An evicted entry moves to the adjacent index, so that two addresses of one callchain
 * that have the same index do not both need a search for each sample.
 *
 * Context: Any, including NMI.
 * Return: the word of a &union orc_rule. Unless its type is ORC_RULE_NONE, @ip is in
 * the core kernel's text.
 */
u64 orc_cache_fill(u64 *cache, unsigned long ip)
{
	size_t index = ip % ORC_CACHE_ENTRIES;
	union orc_rule rule = { READ_ONCE(cache[index ^ 1]) };
	const struct orc_entry *orc;
	int bp_distance = 0;
	u64 evicted;

	if ((long)rule.ip == ip)
		return rule.word;

	orc = orc_find_core_call(ip);
	if (!orc || is_return_trampoline(ip))
		return ORC_RULE_NONE;

	if (orc->bp_reg == ORC_REG_PREV_SP)
		bp_distance = -orc->bp_offset - (int)sizeof(long);
	rule.offset = orc->sp_offset;
	rule.bp_distance = bp_distance;
	rule.type = get_rule_type(orc, bp_distance);
	rule.ip = ip;

	evicted = READ_ONCE(cache[index]);
	if (evicted)
		WRITE_ONCE(cache[index ^ 1], evicted);
	WRITE_ONCE(cache[index], rule.word);
	return rule.word;
}
